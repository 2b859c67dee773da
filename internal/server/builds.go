package server

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

// A refused build is tried again, since it may have been half copied. The pause doubles from the first
// to the longest.
const (
	firstPause   = 10 * time.Second
	longestPause = 10 * time.Minute
)

// build is an open index, which is closed once it has been replaced and has no users.
type build struct {
	index   *index.Index
	folder  string
	created time.Time
	users   sync.WaitGroup
}

// builds keeps the newest sound build of a folder open. It polls, since change notices do not cross
// network file systems.
type builds struct {
	dir     string
	parser  parse.Parser
	poll    time.Duration
	log     *slog.Logger
	message func(error) string // see Config.Message

	mu      sync.RWMutex
	current *build // written under mu, by refresh alone while the server runs

	refused            atomic.Pointer[refusal] // nil while the published build is the one in use
	switches, refusals atomic.Int64
}

// refusal says why the published build is not in use.
type refusal struct {
	folder string // empty if not even its manifest could be read
	reason string
	pause  time.Duration
	retry  time.Time
}

// acquire returns the build in use, or nil if there is none. The caller calls users.Done.
func (bs *builds) acquire() *build {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	if bs.current != nil {
		bs.current.users.Add(1)
	}
	return bs.current
}

// replace puts next in use, and closes the old build when its last user is done. So no more than two
// are ever open.
func (bs *builds) replace(next *build) error {
	bs.mu.Lock()
	old := bs.current
	bs.current = next
	bs.mu.Unlock()
	if old == nil {
		return nil
	}
	old.users.Wait()
	return old.index.Close()
}

func (bs *builds) watch(ctx context.Context) {
	ticks := time.Tick(bs.poll)
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks:
			if err := bs.refresh(ctx, now); err != nil && ctx.Err() == nil {
				bs.log.Error("staying on the old build", "build", bs.current.index.Build(), "error", bs.message(err))
			}
		}
	}
}

// refresh switches to the published build if it is another, and sound. It returns an error once for each
// time that it refuses one.
func (bs *builds) refresh(ctx context.Context, now time.Time) error {
	last := bs.refused.Load()
	published, err := shard.Open(bs.dir)
	if err != nil {
		if last != nil && last.reason == bs.message(err) {
			return nil
		}
		bs.refuse(&refusal{reason: bs.message(err)})
		return err
	}
	defer func() { _ = published.Close() }()
	if b := bs.current; b != nil && b.folder == published.Dir && b.created.Equal(published.Manifest.Created) {
		bs.refused.Store(nil)
		return nil
	}
	pause := firstPause
	if last != nil && last.folder == published.Dir {
		if now.Before(last.retry) {
			return nil
		}
		pause = min(2*last.pause, longestPause)
	}
	x, err := recovering(bs.log, func() (*index.Index, error) { return bs.open(ctx, published.Dir) })
	if err != nil {
		bs.refuse(&refusal{published.Dir, bs.message(err), pause, now.Add(pause)})
		return err
	}
	bs.refused.Store(nil)
	if bs.current != nil {
		bs.switches.Add(1)
	}
	bs.log.Info("serving a build", "build", x.Build(), "sentences", x.Info().Sentences)
	if err := bs.replace(&build{index: x, folder: published.Dir, created: published.Manifest.Created}); err != nil {
		bs.log.Warn("closing the old build", "error", err.Error())
	}
	return nil
}

func (bs *builds) refuse(r *refusal) {
	bs.refused.Store(r)
	bs.refusals.Add(1)
}

// open returns the index of a build, if it is sound.
func (bs *builds) open(ctx context.Context, folder string) (*index.Index, error) {
	x, err := index.Open(folder, index.Options{Parser: bs.parser})
	if err != nil {
		return nil, err
	}
	if err := bs.warmUp(ctx, x); err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

// warmUp asks an index one query of each kind, and tries the parser. That loads what is loaded on first use, so no
// client waits for it or meets its errors.
func (bs *builds) warmUp(ctx context.Context, x *index.Index) error {
	for _, probe := range []index.Query{{By: sse.Truncated}, {By: sse.POS}, {By: sse.POS, Match: "probe"}} {
		probe.Tree = "(ROOT (S (NP (PRP)) (VP (VBZ))))"
		// An index without trees, or from before the word index, refuses a kind of query and is sound.
		if _, err := x.Query(ctx, probe); err != nil && !errors.Is(err, index.ErrQuery) {
			return err
		}
	}
	analyser, err := language.Language(x.Language()).AnalyserFor(x.Info().Parser, bs.parser)
	if err != nil {
		return err
	}
	if x.Info().Parser != analyser.Fingerprint() {
		bs.log.Warn("the index has trees from another parser, so a sentence may get another key than it has there",
			"index", x.Info().Parser, "server", analyser.Fingerprint())
	}
	analyser.Tokenize("中文") // This loads the dictionary, if the language has one.
	return analyser.CheckParser(ctx)
}
