package index

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/exemplar/ring"
	"github.com/phrasemill/phrasemill/sse"
)

// Contents is what an index is made from.
type Contents struct {
	Dictionary *sse.Dictionary // every sentence needs a POS key
	Parser     string          // the fingerprint of the parser that made the keys
	Pairs      *Pairs          // may be nil
	// Earlier, if set, is the Folder of an earlier build. The parts of its word index that are whole and
	// still apply are copied, which changes only the cost.
	Earlier string
}

// Write stores the contents in dir, a build's Folder, which must be absent or empty.
//
// The same sentences, added in the same order, give the same files. They have the same bytes too, but for the
// word index's and so their checksums in index.json. The files get the modes that the umask allows. The
// caller syncs them, and removes the folder after an error.
func (c Contents) Write(ctx context.Context, dir string) error {
	if err := c.write(ctx, dir); err != nil {
		return fmt.Errorf("writing the index in %s: %w", dir, err)
	}
	return nil
}

func (c Contents) write(ctx context.Context, dir string) error {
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
	d := c.Dictionary
	info := Info{Parser: c.Parser, Rule: d.Rule(), Sentences: d.Len(), TruncatedKeys: d.NumKeys(sse.Truncated),
		POSKeys: d.NumKeys(sse.POS)}
	if c.Pairs != nil {
		info.Pairs = c.Pairs.count
	}
	segments, err := writeWords(ctx, w, d, c.Earlier)
	if err != nil {
		return err
	}
	n := number(d)
	for _, by := range kinds {
		if err := writeList(ctx, w, d, n, by); err != nil {
			return err
		}
		if info.Pairs > 0 {
			w.putParts(by, pairsRecord, c.Pairs.encode(by, n.keys[by]))
		}
	}
	if err := errors.Join(w.putJSON(infoRecord, info), w.putJSON(wordsRecord, segments), w.finish()); err != nil {
		return err
	}
	return header{Version: formatVersion, Info: info, Files: w.sums}.write(dir)
}

// numbering holds the numbers by which an index's records refer to one another.
type numbering struct {
	keys      [2]map[string]int       // one more than the number of each key
	documents map[xxh3.Uint128]uint32 // of the word index, by their sentences' hashes, which spares holding the text
}

func number(d *sse.Dictionary) *numbering {
	n := &numbering{documents: make(map[xxh3.Uint128]uint32, d.Len())}
	for _, by := range kinds {
		n.keys[by] = make(map[string]int, d.NumKeys(by))
	}
	// A dictionary lists its keys in the order in which they were added.
	for e := range d.Added() {
		n.documents[xxh3.HashString128(e.Text)] = uint32(len(n.documents))
		for _, by := range kinds {
			if key := keyOf(&e, by); key != "" && n.keys[by][key] == 0 {
				n.keys[by][key] = len(n.keys[by]) + 1
			}
		}
	}
	return n
}

// writeList writes the pages, the directory and the positions for one kind of key.
func writeList(ctx context.Context, w *storeWriter, d *sse.Dictionary, n *numbering, by sse.By) error {
	others := n.keys[otherKind(by)]
	positions := bytes.Repeat(binary.BigEndian.AppendUint32(nil, unlisted), d.Len())
	v := view{starts: []int{0}}
	var page, tokens []byte
	for e := range d.Entries(by) {
		binary.BigEndian.PutUint32(positions[4*int(n.documents[xxh3.HashString128(e.Text)]):], uint32(v.size()))
		v.hashes = append(v.hashes, ring.Hash(e.Text, d.Rule().Seed))
		if key := keyOf(&e, by); len(v.keys) == 0 || key != v.keys[len(v.keys)-1] {
			v.starts = append(v.starts, v.size())
			v.keys = append(v.keys, key)
		}
		v.starts[len(v.keys)]++
		tokens = appendTokens(tokens[:0], e.Text, e.Tokens)
		page = appendString(page, e.Text)
		page = binary.AppendUvarint(page, uint64(others[keyOf(&e, otherKind(by))]))
		page = appendString(page, tokens)
		if v.size()%pageSize == 0 {
			w.put(recordKey(by, pageRecord, v.size()/pageSize-1), page)
			page = page[:0]
			if err := errors.Join(ctx.Err(), w.err); err != nil {
				return err
			}
		}
	}
	if len(page) > 0 {
		w.put(recordKey(by, pageRecord, v.size()/pageSize), page)
	}
	if by == sse.POS && v.size() < d.Len() {
		return fmt.Errorf("%d sentences have no POS key", d.Len()-v.size())
	}
	w.putParts(by, directoryRecord, v.encode())
	w.putParts(by, positionsRecord, positions)
	return errors.Join(ctx.Err(), w.err)
}
