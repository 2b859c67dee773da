package shard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// Rejection is a row that was left out. The file RejectedName holds one a line, as JSON.
type Rejection struct {
	File   string `json:"file"`
	Line   int    `json:"line"` // from 1
	Split  string `json:"split"`
	Reason string `json:"reason"`
	Detail string `json:"detail"` // the cause, in words
	Text   string `json:"text"`

	ID      string   `json:"id,omitempty"`      // what it would have been; only a pair that was parsed has one
	Corpus  string   `json:"corpus,omitempty"`  // as in Row
	Meaning *float32 `json:"meaning,omitempty"` // as in Row
}

// Rejections returns the rows that were left out, after checking the file's hash. There are none if
// the manifest lists no such file. An error ends the sequence.
func (b *Build) Rejections() iter.Seq2[Rejection, error] {
	i := slices.IndexFunc(b.Manifest.Files, func(f File) bool { return f.Path == RejectedName })
	if i < 0 {
		return func(func(Rejection, error) bool) {}
	}
	return decodeChecked(b.Dir, b.Manifest.Files[i],
		func(r *io.SectionReader, yield func(Rejection, error) bool) error {
			decoder := json.NewDecoder(r)
			for line := 1; ; line++ {
				var rejection Rejection
				if err := decoder.Decode(&rejection); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return fmt.Errorf("line %d: %w", line, err)
				}
				if !yield(rejection, nil) {
					return nil
				}
			}
		})
}
