package prepare

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/curate/strict"
	"github.com/phrasemill/phrasemill/internal/exemplar/spill"
	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// mergeStage makes the exemplar dictionary and the document frequencies from the kept training rows. Both stay in
// memory for the later stages. Another machine that needs them merges for itself, which costs about as much as to
// load a stored copy would.
var mergeStage = Stage{
	Name: "merge",
	Pieces: func(w *Workspace) []int {
		rows := 0
		for _, c := range w.Job.trainingChunks() {
			rows += c.KeptRows
		}
		return []int{rows}
	},
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		m, err := w.merged(ctx, piece.Progress)
		if err != nil {
			return Output{}, err
		}
		output := Output{Dictionary: m.key}
		if err := w.Cache.Put(m.key, m.digests); err != nil || w.Job.IndexOnly {
			return output, err
		}
		// The build keeps the frequencies, to explain its keywords.
		frequencies, err := m.frequencies.MarshalBinary()
		if err != nil {
			return Output{}, err
		}
		file, err := writeBuildFile(piece.Dir, inspect.FrequenciesName, frequencies)
		output.Files = []shard.File{file}
		return output, err
	},
}

// merged is what the later stages know of the whole corpus.
type merged struct {
	frequencies keywords.Frequencies
	dictionary  *sse.Dictionary
	sentences   *spill.File // holds the dictionary's sentences, if they are not in memory
	// additions has the entries that the last run's dictionary lacked. It is nil if that run's answers are of no use.
	additions *sse.Dictionary
	// strict is nil unless exemplars are strict.
	strict  *strict.Training
	digests []byte    // of the dictionary's entries, by which the next run finds its additions
	key     cache.Key // of the digests, and of what the strict guards depend on
}

// merged returns the result of the merge. The progress may be nil.
func (w *Workspace) merged(ctx context.Context, progress *progress.Task) (*merged, error) {
	return w.Loaded.merged.Get(func() (*merged, error) {
		m := &merger{all: sse.NewBuilder(w.Config.Rule)}
		last := &w.Job.LastRun
		if last.Program == Program() && last.Rule == w.Config.Rule && !w.Job.IndexOnly {
			if artifact, ok := w.lookUp(last.Dictionary); ok {
				m.earlier = decodeDigests(artifact)
				m.additions = sse.NewBuilder(w.Config.Rule)
			}
		}
		var strictDigest uint64
		if w.Config.StrictExemplars && !w.Job.IndexOnly {
			var err error
			m.strict, strictDigest, err = w.readStrictly(ctx)
			if err != nil {
				return nil, err
			}
		}
		if w.SpillDir != "" {
			file, err := spill.Create(w.SpillDir)
			if err != nil {
				return nil, err
			}
			m.sentences = file
			spill.Attach(m.all, file)
		}
		if err := m.addAll(ctx, w, progress); err != nil {
			m.release()
			return nil, err
		}
		return m.finish(strictDigest), nil
	})
}

func (m *merged) release() {
	if m.sentences != nil {
		_ = m.sentences.Close()
	}
}

// counted is what one chunk adds to the dictionary and to the document frequencies.
type counted struct {
	entries     []sse.Entry
	frequencies keywords.Frequencies
}

// count takes each side of each pair as one document, and as one entry.
func count(pairs []parsedPair) *counted {
	c := &counted{entries: make([]sse.Entry, 0, 2*len(pairs))}
	var tokens []syntax.Token
	for i := range pairs {
		for _, side := range pairs[i].sides() {
			tokens = side.tokens(tokens)
			c.frequencies.Add(tokens)
			entry := side.keys()
			entry.Text, entry.Tokens = side.text, syntax.Words(tokens)
			c.entries = append(c.entries, entry)
		}
	}
	return c
}

// merger builds a merged.
type merger struct {
	merged
	all, additions *sse.Builder
	added          int      // to additions
	own            []digest // of the entries so far
	earlier        []digest // of the last run's dictionary, sorted
}

// addAll adds the chunks in order, so a sentence that comes with two imported trees keeps the first.
func (m *merger) addAll(ctx context.Context, w *Workspace, progress *progress.Task) error {
	countChunk := func(ctx context.Context, c *chunk) (*counted, error) {
		pairs, err := w.keptPairs(ctx, c)
		return count(pairs), err
	}
	addChunk := func(c *chunk, part *counted) error {
		m.frequencies.Merge(&part.frequencies)
		if len(w.Job.Pool) == 0 {
			for _, entry := range part.entries {
				m.add(entry)
			}
		}
		progress.Add(c.KeptRows)
		return nil
	}
	if err := parallel.InOrder(ctx, w.Config.workers(), w.Job.trainingChunks(), countChunk, addChunk); err != nil {
		return err
	}
	if err := readPool(w.Spool, w.Job.Pool, m.add); err != nil || m.sentences == nil {
		return err
	}
	return m.sentences.Seal()
}

func (m *merger) add(entry sse.Entry) {
	if !m.all.Add(entry) {
		return
	}
	d := digestOf(entry)
	if m.strict != nil {
		d = digestOf(entry, fmt.Sprint(m.strict.Corpora(entry.Text)))
	}
	m.own = append(m.own, d)
	if _, known := slices.BinarySearchFunc(m.earlier, d, compareDigests); known || m.additions == nil {
		return
	}
	m.additions.Add(entry)
	m.added++
	// By now an update would save little, and the second dictionary costs memory.
	if m.added > len(m.earlier)/2 {
		m.additions = nil
	}
}

func (m *merger) finish(strictDigest uint64) *merged {
	done := m.merged
	done.dictionary = m.all.Build()
	if m.additions != nil {
		done.additions = m.additions.Build()
	}
	// The digests are sorted, so that the order of the rows does not change the key.
	slices.SortFunc(m.own, compareDigests)
	done.digests = make([]byte, 0, len(m.own)*len(digest{}))
	for _, d := range m.own {
		done.digests = append(done.digests, d[:]...)
	}
	done.key = keyOf("dictionary", string(done.digests), fmt.Sprint(strictDigest))
	return &done
}

// digest stands for an entry of the dictionary: its text, tokens and keys, and whatever else a search depends on.
type digest [16]byte

func digestOf(e sse.Entry, more ...string) digest {
	fields := slices.Concat([]string{e.Text, e.Truncated, e.POS}, e.Tokens, more)
	return xxh3.HashString128(strings.Join(fields, "\n")).Bytes()
}

func compareDigests(a, b digest) int { return bytes.Compare(a[:], b[:]) }

func decodeDigests(artifact []byte) []digest {
	digests := make([]digest, 0, len(artifact)/len(digest{}))
	for d := range slices.Chunk(artifact, len(digest{})) {
		digests = append(digests, digest(d))
	}
	return digests
}
