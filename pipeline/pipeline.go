// Package pipeline turns paraphrase corpora into a published build: Arrow shards, an exemplar index
// and their manifest. From plain sentences it makes a build with the index alone.
//
// The input is cut into chunks at boundaries that depend on its content. A chunk's stages are pure
// functions of artifacts, and the costly ones are cached under all that they depend on. So clean,
// resumed and incremental runs give byte-identical shards, at any number of workers.
package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/phrasemill/phrasemill/shard"
)

// ErrGate is wrapped by the error of a run that a quality gate stopped.
var ErrGate = errors.New("a quality gate failed")

// Result says what Prepare or Index did.
type Result struct {
	Dir       string // the current build's folder
	Manifest  *shard.Manifest
	Unchanged bool // the current build was whole and up to date, so no new one was made
	Stages    []Stage
}

// Stage is the work of one stage. Their times may overlap.
type Stage struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	// For the cached stages: how many chunks were computed, brought up to date, or found in the cache.
	Computed int `json:"computed,omitempty"`
	Updated  int `json:"updated,omitempty"`
	Cached   int `json:"cached,omitempty"`
}

// Prepare makes a build and publishes it as the output folder's current one. After an error, or if
// the process dies, the build that was current still is, and the next call reuses finished work.
func Prepare(ctx context.Context, config Config) (*Result, error) {
	r, err := newRun(config, false)
	if err != nil {
		return nil, err
	}
	return r.through(ctx,
		r.timed("ingest", r.ingest),
		r.timed("parse", r.parse),
		r.timed("screen", r.screen),
		r.timed("merge", r.merge),
		r.timed(methodKeyBERT, r.rankByKeyBERT),
		together(r.workers, r.timed("index", r.writeIndex), r.timed("exemplars", r.chooseExemplars)),
		r.saveRecord,
		r.timed("assemble", r.assemble),
		r.storeThesaurus,
		r.timed("publish", r.publish),
	)
}

// through takes a new build through the stages, unless the current one will do.
func (r *run) through(ctx context.Context, stages ...func(context.Context) error) (*Result, error) {
	defer r.close()
	if err := r.open(ctx, false); err != nil {
		return nil, err
	}
	if len(r.reasons) == 0 {
		return r.keepCurrent(ctx)
	}
	if err := r.begin(); err != nil {
		return nil, err
	}
	if err := inTurn(ctx, stages...); err != nil {
		return nil, err
	}
	return &Result{Dir: r.site.build(r.manifest.ID), Manifest: &r.manifest, Stages: r.tally.stages}, nil
}

// keepCurrent ends a run that has nothing to do. The gates may have been tightened since.
func (r *run) keepCurrent(ctx context.Context) (*Result, error) {
	if err := r.checkRejected(r.current, r.site.build(r.current.ID)); err != nil {
		return nil, pointTo(err, r.site.build(r.current.ID)+"/"+shard.RejectedName)
	}
	r.log.Printf("build %s is whole and up to date", r.current.ID)
	r.site.forgetFailure(ctx)
	return &Result{Dir: r.site.build(r.current.ID), Manifest: r.current, Unchanged: true}, nil
}

func (r *run) timed(name string, stage func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if name == methodKeyBERT && r.keyBERT == nil {
			return nil
		}
		start := time.Now()
		defer r.tally.add(name, func(s *Stage) { s.Seconds = time.Since(start).Seconds() })
		return stage(ctx)
	}
}
