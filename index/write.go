package index

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/ristretto/v2/z"

	"github.com/phrasemill/phrasemill/internal/ring"
	"github.com/phrasemill/phrasemill/sse"
)

// Write stores the dictionary in dir, a build's Folder, which must be absent or empty. parser is the
// fingerprint of the parser that made the keys. Every sentence needs a POS key. The files get the
// modes that the umask allows. The caller syncs them, and removes the folder after an error.
func Write(ctx context.Context, dir string, d *sse.Dictionary, parser string) error {
	info := Info{Parser: parser, Rule: d.Rule(), Sentences: d.Len(), TruncatedKeys: d.NumKeys(sse.Truncated), POSKeys: d.NumKeys(sse.POS)}
	err := writeStore(ctx, dir, d)
	if err == nil {
		err = seal(dir, info)
	}
	if err != nil {
		return fmt.Errorf("writing the index in %s: %w", dir, err)
	}
	return nil
}

func writeStore(ctx context.Context, dir string, d *sse.Dictionary) (err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if files, err := os.ReadDir(dir); err != nil {
		return err
	} else if len(files) > 0 {
		return errors.New("the folder is not empty")
	}
	db, err := badger.Open(storeOptions(dir))
	if err != nil {
		return err
	}
	w := &writer{stream: db.NewStreamWriter(), buffer: z.NewBuffer(2*partSize, "index")}
	defer func() { err = errors.Join(err, w.buffer.Release(), db.Close()) }()
	if err := w.stream.Prepare(); err != nil {
		w.stream.Cancel()
		return err
	}
	for _, by := range []sse.By{sse.Truncated, sse.POS} {
		if err := w.writeView(ctx, d, by); err != nil {
			w.stream.Cancel()
			return err
		}
	}
	return w.stream.Flush()
}

type writer struct {
	stream *badger.StreamWriter
	buffer *z.Buffer
}

// put adds a record. Keys must come in order.
func (w *writer) put(key, value []byte) error {
	badger.KVToBuffer(&pb.KV{Key: key, Value: value, Version: 1}, w.buffer)
	if w.buffer.LenNoPadding() < partSize {
		return nil
	}
	return w.flush()
}

func (w *writer) flush() error {
	defer w.buffer.Reset()
	return w.stream.Write(w.buffer)
}

func keyOf(e *sse.Entry, by sse.By) string {
	if by == sse.POS {
		return e.POS
	}
	return e.Truncated
}

func otherKind(by sse.By) sse.By { return sse.POS - by }

func (w *writer) writeView(ctx context.Context, d *sse.Dictionary, by sse.By) error {
	others := make(map[string]int, d.NumKeys(otherKind(by)))
	last := ""
	for e := range d.Entries(otherKind(by)) {
		if key := keyOf(&e, otherKind(by)); key != last {
			others[key], last = len(others)+1, key
		}
	}

	var keys []string
	var counts []int
	var page, tokens, hashes []byte
	n := 0
	endPage := func() error {
		err := errors.Join(ctx.Err(), w.put(recordKey(by, pageRecord, (n-1)/pageSize), page))
		page = page[:0]
		return err
	}
	for e := range d.Entries(by) {
		if key := keyOf(&e, by); len(keys) == 0 || key != keys[len(keys)-1] {
			keys, counts = append(keys, key), append(counts, 0)
		}
		counts[len(keys)-1]++
		if n%pageSize == 0 {
			hashes = binary.BigEndian.AppendUint64(hashes, ring.Hash(e.Text, d.Rule().Seed))
		}
		tokens = appendTokens(tokens[:0], e.Text, e.Tokens)
		page = appendString(page, e.Text)
		page = binary.AppendUvarint(page, uint64(others[keyOf(&e, otherKind(by))]))
		page = appendString(page, tokens)
		if n++; n%pageSize == 0 {
			if err := endPage(); err != nil {
				return err
			}
		}
	}
	if len(page) > 0 {
		if err := endPage(); err != nil {
			return err
		}
	}
	if by == sse.POS && n < d.Len() {
		return fmt.Errorf("%d sentences have no POS key", d.Len()-n)
	}

	directory := binary.AppendUvarint(nil, uint64(len(keys)))
	for i, key := range keys {
		directory = binary.AppendUvarint(appendString(directory, key), uint64(counts[i]))
	}
	directory = append(directory, hashes...)
	for at := 0; at <= len(directory); at += partSize {
		if err := w.put(recordKey(by, partRecord, at/partSize), directory[at:min(at+partSize, len(directory))]); err != nil {
			return err
		}
	}
	return w.flush()
}
