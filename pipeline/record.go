package pipeline

import (
	"bytes"
	"context"
	"encoding/gob"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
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

var (
	recordKey = cache.KeyOf("the last run")
	// The latest run's chunks are recorded as soon as they are known, so that Prune can tell the work
	// of a failed run from that of the failed runs before it.
	attemptKey = cache.KeyOf("the latest attempt")
)

// loadRecord returns the zero record if there is none that can be read.
func loadRecord(store artifacts, key cache.Key) (last record) {
	artifact, err := store.Get(key)
	if err != nil || decodeValue(artifact, &last) != nil {
		return record{}
	}
	return last
}

func (r *run) saveRecord(context.Context) error {
	fingerprints := r.manifest.Fingerprints
	this := record{Program: fingerprints.Program, Parser: fingerprints.Parser, Rule: r.Rule, Dictionary: r.contents}
	for _, c := range r.chunks {
		this.Parses, this.Others = append(this.Parses, c.parseKey), append(this.Others, r.exemplarsKey(c, r.contents))
		if r.keyBERT != nil {
			this.Others = append(this.Others, r.keyBERTKey(c))
		}
	}
	return r.store(recordKey, this)
}

func (r *run) saveAttempt() error {
	var this record
	for _, c := range r.chunks {
		this.Parses = append(this.Parses, c.parseKey)
	}
	return r.store(attemptKey, this)
}

func (r *run) store(key cache.Key, this record) error {
	var artifact bytes.Buffer
	if err := gob.NewEncoder(&artifact).Encode(this); err != nil {
		return err
	}
	return r.cache.Put(key, artifact.Bytes())
}
