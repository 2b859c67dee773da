package pipeline

import (
	"bytes"
	"encoding/gob"

	"github.com/phrasemill/phrasemill/internal/cache"
	"github.com/phrasemill/phrasemill/sse"
)

// record lists the artifacts of the last run that got as far as its exemplars. The next run starts
// from them, and Prune keeps them. It only points to work that may be reused: whether an artifact
// applies is decided by its key.
type record struct {
	Program, Parser string
	Rule            sse.Rule
	Dictionary      cache.Key
	Parses, Others  []cache.Key
}

var recordKey = cache.KeyOf("the last run")

// loadRecord returns the zero record if there is none that can be read.
func loadRecord(store cache.Store) (last record) {
	artifact, err := store.Get(recordKey)
	if err != nil || gob.NewDecoder(bytes.NewReader(artifact)).Decode(&last) != nil {
		return record{}
	}
	return last
}

func (r *run) saveRecord() error {
	fingerprints := r.manifest.Fingerprints
	this := record{Program: fingerprints.Program, Parser: fingerprints.Parser, Rule: r.Rule, Dictionary: r.contents}
	for _, c := range r.chunks {
		this.Parses, this.Others = append(this.Parses, c.parseKey), append(this.Others, r.exemplarsKey(c, r.contents))
		if r.keyBERT != nil {
			this.Others = append(this.Others, r.keyBERTKey(c))
		}
	}
	var artifact bytes.Buffer
	if err := gob.NewEncoder(&artifact).Encode(this); err != nil {
		return err
	}
	return r.cache.Put(recordKey, artifact.Bytes())
}
