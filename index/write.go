package index

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/phrasemill/phrasemill/internal/ring"
	"github.com/phrasemill/phrasemill/sse"
)

// Write stores the dictionary in dir, a build's Folder, which must be absent or empty. parser is the
// fingerprint of the parser that made the keys. Every sentence needs a POS key.
//
// The same sentences, added in the same order, give the same bytes. The files get the modes that the umask
// allows. The caller syncs them, and removes the folder after an error.
func Write(ctx context.Context, dir string, d *sse.Dictionary, parser string) error {
	if err := write(ctx, dir, d, parser); err != nil {
		return fmt.Errorf("writing the index in %s: %w", dir, err)
	}
	return nil
}

func write(ctx context.Context, dir string, d *sse.Dictionary, parser string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if files, err := os.ReadDir(dir); err != nil {
		return err
	} else if len(files) > 0 {
		return errors.New("the folder is not empty")
	}
	w := &storeWriter{dir: dir, sums: map[string]uint32{}}
	defer w.release()
	for _, by := range []sse.By{sse.Truncated, sse.POS} {
		if err := writeList(ctx, w, d, by); err != nil {
			return err
		}
	}
	info := Info{Parser: parser, Rule: d.Rule(), Sentences: d.Len(), TruncatedKeys: d.NumKeys(sse.Truncated), POSKeys: d.NumKeys(sse.POS)}
	record, err := json.Marshal(info)
	if err != nil {
		return err
	}
	if err := w.put([]byte(infoRecord), record); err != nil {
		return err
	}
	if err := w.finish(); err != nil {
		return err
	}
	return header{Version: FormatVersion, Info: info, Files: w.sums}.write(dir)
}

// keyNumbers returns one more than the number of each key of a kind.
func keyNumbers(d *sse.Dictionary, by sse.By) map[string]int {
	numbers, last := make(map[string]int, d.NumKeys(by)), ""
	for e := range d.Entries(by) {
		if key := keyOf(&e, by); key != last {
			numbers[key], last = len(numbers)+1, key
		}
	}
	return numbers
}

// writeList writes the pages and the directory for one kind of key.
func writeList(ctx context.Context, w *storeWriter, d *sse.Dictionary, by sse.By) error {
	others := keyNumbers(d, otherKind(by))
	v := view{starts: []int{0}}
	var page, tokens []byte
	endPage := func() error {
		if len(page) == 0 {
			return nil
		}
		err := errors.Join(ctx.Err(), w.put(recordKey(by, pageRecord, (v.size()-1)/pageSize), page))
		page = page[:0]
		return err
	}
	for e := range d.Entries(by) {
		if v.size()%pageSize == 0 {
			if err := endPage(); err != nil {
				return err
			}
		}
		v.hashes = append(v.hashes, ring.Hash(e.Text, d.Rule().Seed))
		if key := keyOf(&e, by); len(v.keys) == 0 || key != v.keys[len(v.keys)-1] {
			v.starts, v.keys = append(v.starts, v.size()), append(v.keys, key)
		}
		v.starts[len(v.keys)]++
		tokens = appendTokens(tokens[:0], e.Text, e.Tokens)
		page = appendString(page, e.Text)
		page = binary.AppendUvarint(page, uint64(others[keyOf(&e, otherKind(by))]))
		page = appendString(page, tokens)
	}
	if err := endPage(); err != nil {
		return err
	}
	if by == sse.POS && v.size() < d.Len() {
		return fmt.Errorf("%d sentences have no POS key", d.Len()-v.size())
	}
	directory := v.encode()
	for at := 0; at <= len(directory); at += partSize {
		if err := w.put(recordKey(by, partRecord, at/partSize), directory[at:min(at+partSize, len(directory))]); err != nil {
			return err
		}
	}
	return nil
}
