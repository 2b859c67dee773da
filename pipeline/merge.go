package pipeline

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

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
		for _, s := range [2]*sentence{&pairs[i].source, &pairs[i].target} {
			tokens = s.tokens(tokens)
			c.frequencies.Add(tokens)
			c.entries = append(c.entries, sse.Entry{Text: s.text, Tokens: syntax.Words(tokens), Truncated: s.truncated, POS: s.pos})
		}
	}
	return c
}

// merge builds the dictionary, its pairs and the document frequencies from the kept training rows. A
// sentence that comes with two imported trees keeps the first.
func (r *run) merge(ctx context.Context) error {
	chunks, _ := r.keptChunks()
	chunks = slices.DeleteFunc(chunks, func(c *chunk) bool { return c.split != shard.Train })
	task := r.log.Start("merge", "rows", r.manifest.Counts.Kept)
	r.frequencies = new(keywords.Frequencies)
	m := merger{all: sse.NewBuilder(r.Rule)}
	if artifact, ok := r.cached(r.last.Dictionary); ok && r.last.Program == r.manifest.Fingerprints.Program && r.last.Rule == r.Rule && !r.manifest.IndexOnly {
		m.earlier, m.additions = decodeDigests(artifact), sse.NewBuilder(r.Rule)
	}
	err := inOrder(ctx, r.workers, chunks, func(ctx context.Context, c *chunk) (*counted, error) {
		pairs, err := r.keptPairs(ctx, c)
		return count(pairs), err
	}, func(c *chunk, part *counted) error {
		r.frequencies.Merge(&part.frequencies)
		for sides := range slices.Chunk(part.entries, 2) {
			if !r.manifest.IndexOnly {
				r.pairs.Add(sides[0], sides[1])
			}
			if r.pool == nil {
				m.add(sides[0])
				m.add(sides[1])
			}
		}
		task.Add(c.keptRows)
		return nil
	})
	if err == nil && r.pool != nil {
		err = r.drawOnPool(ctx, m.add)
	}
	if err != nil {
		return err
	}
	if r.dictionary = m.all.Build(); m.additions != nil {
		r.additions = m.additions.Build()
	}
	artifact := encodeDigests(m.digests)
	r.contents = r.key("dictionary", string(artifact))
	if err := r.cache.Put(r.contents, artifact); err != nil {
		return err
	}
	if task.Done(); r.manifest.IndexOnly {
		return nil
	}
	return r.writeFrequencies()
}

// writeFrequencies stores the document frequencies with the build, for explaining its keywords.
func (r *run) writeFrequencies() error {
	data, err := r.frequencies.MarshalBinary()
	if err != nil {
		return err
	}
	file, err := r.create(inspect.FrequenciesName)
	if err != nil {
		return err
	}
	defer file.abandon()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return r.finish(file)
}

// digest stands for a dictionary's entry: its text, tokens and keys.
type digest [16]byte

func digestOf(e sse.Entry) digest {
	return xxh3.HashString128(strings.Join(append([]string{e.Text, e.Truncated, e.POS}, e.Tokens...), "\n")).Bytes()
}

func compareDigests(a, b digest) int { return bytes.Compare(a[:], b[:]) }

type merger struct {
	all     *sse.Builder
	digests []digest

	earlier   []digest // of the last run's dictionary, in order
	additions *sse.Builder
	added     int
}

func (m *merger) add(e sse.Entry) {
	if !m.all.Add(e) {
		return
	}
	d := digestOf(e)
	m.digests = append(m.digests, d)
	if _, known := slices.BinarySearchFunc(m.earlier, d, compareDigests); known || m.additions == nil {
		return
	}
	m.additions.Add(e)
	// By now an update would save little, and the second dictionary costs memory.
	if m.added++; m.added > len(m.earlier)/2 {
		m.additions = nil
	}
}

// encodeDigests sorts the digests, so that the order of the rows does not change the result.
func encodeDigests(digests []digest) []byte {
	slices.SortFunc(digests, compareDigests)
	artifact := make([]byte, 0, len(digests)*len(digest{}))
	for _, d := range digests {
		artifact = append(artifact, d[:]...)
	}
	return artifact
}

func decodeDigests(artifact []byte) []digest {
	digests := make([]digest, 0, len(artifact)/len(digest{}))
	for d := range slices.Chunk(artifact, len(digest{})) {
		digests = append(digests, digest(d))
	}
	return digests
}
