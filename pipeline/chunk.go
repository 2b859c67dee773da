package pipeline

import (
	"fmt"
	"io"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
)

// chunk is a run of rows of one split.
type chunk struct {
	split     string
	segmented bool   // its text is Chinese with spaces between the words
	rows      int    // the usable ones, which are its pairs
	pairs     extent // in the spool
	places    extent // in the spool: where each row is from, and the rows that are not usable
	parseKey  cache.Key

	kept     []byte // 1 for each pair that passed the screening, else 0
	keptRows int
}

// pair is the text of a usable row. All but the source and target may be empty.
type pair struct {
	source, target, exemplar string
	sourceTree, targetTree   string
}

func (p pair) encode(e *encoder) {
	for _, field := range [...]string{p.source, p.target, p.exemplar, p.sourceTree, p.targetTree} {
		e.text(field)
	}
}

func decodePairs(artifact []byte) []pair {
	var pairs []pair
	for d := decoder(artifact); d.more(); {
		pairs = append(pairs, pair{d.text(), d.text(), d.text(), d.text(), d.text()})
	}
	return pairs
}

// place is where a row is from. Paths and lines are kept apart from the pairs, so that a row which
// only moves leaves the cache keys alone.
type place struct {
	input, line int
	// For a row that ingest left out:
	reason, detail, text string
}

func (p place) encode(e *encoder) {
	e.number(p.input)
	e.number(p.line)
	if e.text(p.reason); p.reason != "" {
		e.text(p.detail)
		e.text(p.text)
	}
}

func (d *decoder) place() place {
	p := place{input: d.number(), line: d.number(), reason: d.text()}
	if p.reason != "" {
		p.detail, p.text = d.text(), d.text()
	}
	return p
}

// extent is a part of the spool, the scratch file that holds the input once it has been read.
type extent struct {
	offset, size int64
}

func (e extent) read(spool io.ReaderAt) ([]byte, error) {
	data := make([]byte, e.size)
	if _, err := spool.ReadAt(data, e.offset); err != nil && e.size > 0 {
		return nil, fmt.Errorf("reading the input back from the cache: %w", err)
	}
	return data, nil
}

// keptOf returns the items that belong to a chunk's kept pairs, in the memory of items.
func keptOf[T any](c *chunk, items []T) []T {
	kept := items[:0]
	for i, item := range items {
		if c.kept[i] == 1 {
			kept = append(kept, item)
		}
	}
	return kept
}

// keptChunks returns the chunks that have kept rows, and the number of those rows.
func (r *run) keptChunks() (chunks []*chunk, rows int64) {
	for _, c := range r.chunks {
		if c.keptRows > 0 {
			chunks, rows = append(chunks, c), rows+int64(c.keptRows)
		}
	}
	return chunks, rows
}
