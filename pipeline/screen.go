package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/origins"
	"github.com/phrasemill/phrasemill/shard"
)

// screen decides which rows are kept, accounts for all others, and applies the gates.
func (r *run) screen(ctx context.Context) error {
	r.heldOut = map[xxh3.Uint128]row{}
	s := screener{run: r, seen: map[xxh3.Uint128]row{}}
	s.byInput = make([]shard.Counts, len(r.inputs))
	var err error
	if s.rejected, err = r.create(shard.RejectedName); err != nil {
		return err
	}
	defer s.rejected.abandon()
	kept, err := r.create(origins.Name)
	if err != nil {
		return err
	}
	defer kept.abandon()
	s.origins = origins.NewWriter(kept)

	if err := inOrder(ctx, r.workers, r.chunks, r.parsed, s.screenChunk); err != nil {
		return err
	}
	if err := errors.Join(s.origins.Flush(), r.finish(kept), r.finish(s.rejected)); err != nil {
		return err
	}
	if s.leaks > 0 && r.Leaks == leaksKeep {
		r.warnf("--leaks keep left in training pairs that share a sentence with the dev or test split: %d", s.leaks)
	}
	s.warnOfLostInputs()
	return r.checkGates()
}

// warnOfLostInputs finds one day's bad file, which is too small a part of the corpus to fail a gate.
func (s *screener) warnOfLostInputs() {
	for i, c := range s.byInput {
		switch {
		case c.Read == 0:
			s.warnf("%s has no rows", s.name(i))
		case 2*c.Rejected > c.Read:
			s.warnf("%d of the %d rows of %s were rejected", c.Rejected, c.Read, s.name(i))
		case c.Kept == 0:
			s.warnf("none of the %d rows of %s was kept", c.Read, s.name(i))
		}
	}
}

// row is the place of a row in the inputs.
type row struct {
	input, line int
}

// screener compares sentences by 128-bit hashes of their folds, so it holds no text.
type screener struct {
	*run
	seen     map[xxh3.Uint128]row // the kept training pairs
	leaks    int
	byInput  []shard.Counts
	rejected *buildFile
	origins  *origins.Writer
}

func (s *screener) name(input int) string { return s.manifest.Inputs[input].Files[0].Path }

func (s *screener) screenChunk(c *chunk, parsed []parsedPair) error {
	places, err := c.places.read(s.spool)
	if err != nil {
		return err
	}
	text, err := c.pairs.read(s.spool)
	if err != nil {
		return err
	}
	pairs, counts := decodePairs(text), countsOf(&s.manifest, c.split)
	c.kept = make([]byte, len(pairs))
	for d, i := decoder(places), 0; d.more() && err == nil; {
		at := d.place()
		if at.reason == "" {
			if at.reason, at.detail = s.judge(c.split, row{at.input, at.line}, &parsed[i]); at.reason == "" {
				c.kept[i], c.keptRows = 1, c.keptRows+1
			} else {
				at.text = strings.TrimSuffix(pairs[i].source+"\t"+pairs[i].target, "\t")
			}
			i++
		}
		for _, tally := range [2]*shard.Counts{counts, &s.byInput[at.input]} {
			tally.Read++
			*countOf(tally, at.reason)++
		}
		if at.reason == "" {
			err = s.origins.Add(c.split, s.name(at.input), at.line)
		} else {
			err = s.rejected.writeJSON(shard.Rejection{
				File: s.name(at.input), Line: at.line, Split: c.split, Reason: at.reason, Detail: at.detail, Text: at.text,
			})
		}
	}
	return err
}

// judge returns the reason to leave a pair out and its cause in words, or "" to keep it.
func (s *screener) judge(split string, at row, p *parsedPair) (reason, detail string) {
	if s.manifest.IndexOnly {
		return s.judgeSentence(at, p)
	}
	if p.problem != "" {
		return shard.ReasonRejected, p.problem
	}
	source, target := p.source.identity, p.target.identity
	if split != shard.Train {
		for _, side := range [2]xxh3.Uint128{source, target} {
			if _, ok := s.heldOut[side]; !ok {
				s.heldOut[side] = at
			}
		}
		return "", ""
	}
	for i, side := range [2]xxh3.Uint128{source, target} {
		if other, ok := s.heldOut[side]; ok {
			if s.leaks++; s.Leaks == leaksKeep {
				break
			}
			return shard.ReasonLeaked, fmt.Sprintf("the %s is the same as a sentence of the %s split, at %s:%d",
				[...]string{"source", "target"}[i], s.inputs[other.input].split, s.name(other.input), other.line)
		}
	}
	if source == target {
		return shard.ReasonIdentical, "the source and the target are the same sentence"
	}
	a, b := source.Bytes(), target.Bytes()
	both := xxh3.Hash128(append(a[:], b[:]...))
	if other, ok := s.seen[both]; ok {
		return shard.ReasonDuplicate, fmt.Sprintf("the pair is the same as that at %s:%d", s.name(other.input), other.line)
	}
	s.seen[both] = at
	return "", ""
}

func countsOf(m *shard.Manifest, split string) *shard.Counts {
	switch split {
	case shard.Dev:
		return &m.DevCounts
	case shard.Test:
		return &m.TestCounts
	}
	return &m.Counts
}

func countOf(c *shard.Counts, reason string) *int64 {
	switch reason {
	case shard.ReasonRejected:
		return &c.Rejected
	case shard.ReasonNotParaphrase:
		return &c.NotParaphrase
	case shard.ReasonLeaked:
		return &c.Leaked
	case shard.ReasonIdentical:
		return &c.Identical
	case shard.ReasonDuplicate:
		return &c.Duplicate
	}
	return &c.Kept
}
