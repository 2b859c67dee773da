package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/internal/release"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

// run is the state of one call to Prepare, Index or Plan. Each group of fields is set by the step that it
// names.
type run struct {
	Config
	workers   int
	dir       outdir.Dir
	site      site
	cache     artifacts
	chunkRows int   // the most
	known     *memo // on a worker, else nil
	log       *progress.Log
	tally     tally
	closers   []func()

	// open
	analyser *language.Analyser
	guessed  bool // Lang was told from the text
	keyBERT  *keywords.KeyBERT
	pool     *index.Index // of Config.Exemplars, else nil
	inputs   []input
	manifest shard.Manifest  // of the new build; later stages add to it
	current  *shard.Manifest // nil if there is none that can be read
	reasons  []string        // why the current build will not do
	last     record

	// begin
	draft     *outdir.Draft
	spool     io.ReaderAt
	spoolFile *os.File // the spool, on the machine that reads the input

	// ingest
	chunks []*chunk

	// screen
	heldOut map[xxh3.Uint128]row // the sentences of the dev and test splits

	// merge
	pairs       index.Pairs
	frequencies *keywords.Frequencies
	dictionary  *sse.Dictionary
	contents    cache.Key       // of the dictionary
	additions   *sse.Dictionary // to the last run's dictionary; nil if its answers are of no use
}

// artifacts is the cache: a local folder, or a cluster's store.
type artifacts interface {
	Get(cache.Key) ([]byte, error)
	Has(cache.Key) bool
	Put(cache.Key, []byte) error
}

const maxWorkers = 1024

func newRun(config Config, indexOnly bool) (*run, error) {
	r := &run{Config: config, dir: outdir.Dir(config.Output), log: progress.New(config.Log)}
	r.workers, r.cache = min(cmp.Or(config.Workers, runtime.GOMAXPROCS(0)), maxWorkers), r.dir.Cache()
	r.site, r.chunkRows, r.manifest.IndexOnly = folderSite{r.dir}, maxChunkRows, indexOnly
	err := config.check()
	if err == nil {
		err = r.dir.Check()
	}
	return r, err
}

func (r *run) atClose(f func()) { r.closers = append(r.closers, f) }

func (r *run) close() {
	for _, f := range slices.Backward(r.closers) {
		f()
	}
}

// open finds the inputs and resources, and compares them with those of the current build. In a dry
// run it writes nothing in the output folder.
func (r *run) open(ctx context.Context, dryRun bool) error {
	expander := &ingest.Expander{Stdin: r.Stdin}
	r.atClose(func() { _ = expander.Close() })
	if !dryRun {
		// The lock comes before the inputs, since reading a pipe may take long.
		unlock, err := r.dir.Lock(commandOf(&r.manifest))
		if err != nil {
			return err
		}
		r.atClose(unlock)
		if err := r.dir.Sweep(); err != nil {
			return err
		}
		expander.TempDir = r.dir.Cache().Dir
	}
	if err := r.findInputs(ctx, expander); err != nil {
		return err
	}
	if err := r.chooseLanguage(ctx); err != nil {
		return err
	}
	if err := r.describe(ctx); err != nil {
		return err
	}
	r.last = loadRecord(r.cache, recordKey)
	var err error
	r.current, r.reasons, err = r.site.compare(ctx, &r.manifest)
	return firstOf(ctx, cmp.Or(err, r.checkKind()))
}

// describe fills in what the manifest says of how the build is made.
func (r *run) describe(ctx context.Context) (err error) {
	m := &r.manifest
	if m.Settings, err = r.settings(m.IndexOnly); err != nil {
		return err
	}
	m.Version = release.Version()
	m.Fingerprints = shard.Fingerprints{Program: program(), Parser: r.analyser.Fingerprint()}
	if m.IndexOnly {
		return nil
	}
	if r.Thesaurus != nil {
		m.Fingerprints.Thesaurus = r.Thesaurus.Fingerprint()
	}
	if r.Exemplars != "" {
		if err := r.openPool(ctx); err != nil {
			return err
		}
	}
	if !r.uses(methodKeyBERT) {
		return nil
	}
	config := r.KeyBERT
	config.Log = cmp.Or(config.Log, r.Log)
	if r.keyBERT, err = keywords.OpenKeyBERT(ctx, config); err != nil {
		return err
	}
	r.atClose(func() { _ = r.keyBERT.Close() })
	m.Fingerprints.Models = map[string]string{methodKeyBERT: r.keyBERT.Fingerprint()}
	return nil
}

// begin makes room for a new build.
func (r *run) begin() (err error) {
	for _, reason := range r.reasons {
		r.log.Printf("building, because %s", reason)
	}
	if r.spoolFile, err = r.dir.Cache().Scratch(); err != nil {
		return err
	}
	r.spool = r.spoolFile
	r.atClose(func() { _ = r.spoolFile.Close() })
	if r.draft, err = r.dir.Begin(time.Now()); err == nil {
		r.atClose(r.draft.Discard)
	}
	return err
}

// key returns the cache key of a stage's artifact.
func (r *run) key(stage string, parts ...string) cache.Key {
	return cache.KeyOf(append([]string{r.manifest.Fingerprints.Program, stage}, parts...)...)
}

// cached returns an artifact if the cache has it whole.
func (r *run) cached(key cache.Key) ([]byte, bool) {
	artifact, err := r.cache.Get(key)
	if errors.Is(err, cache.ErrDamaged) {
		r.log.Printf("warning: %v; its work is done again", err)
	}
	return artifact, err == nil
}

// tally collects the figures of the stages from many goroutines.
type tally struct {
	mu     sync.Mutex
	stages []Stage
}

func (t *tally) add(name string, change func(*Stage)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.stages, func(s Stage) bool { return s.Name == name })
	if i < 0 {
		i, t.stages = len(t.stages), append(t.stages, Stage{Name: name})
	}
	change(&t.stages[i])
}

func countComputed(s *Stage) { s.Computed++ }
func countUpdated(s *Stage)  { s.Updated++ }
func countCached(s *Stage)   { s.Cached++ }

// maxWarnings keeps the summary short where a glob names thousands of files.
const maxWarnings = 50

// warnf keeps a warning for the manifest and the summary.
func (r *run) warnf(format string, args ...any) {
	switch m := &r.manifest; {
	case len(m.Warnings) < maxWarnings:
		m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
	case len(m.Warnings) == maxWarnings:
		m.Warnings = append(m.Warnings, "more warnings are left out")
	}
}
