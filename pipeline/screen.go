package pipeline

import (
	"context"
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/shard"
)

// screen decides which rows are kept, accounts for all others, and applies the gates.
func (r *run) screen(ctx context.Context) error {
	j := r.newJudge()
	r.heldOut = j.heldOut
	return r.account(ctx, func(enter func(*chunk, verdict) error) error {
		return inOrder(ctx, r.workers, r.chunks, r.parsed, func(c *chunk, parsed []parsedPair) error {
			v, err := j.judgeChunk(c, parsed)
			if err != nil {
				return err
			}
			return enter(c, v)
		})
	})
}

// row is the place of a row in the inputs.
type row struct {
	input, line int
}

// verdict is what the screening makes of a chunk.
type verdict struct {
	Places []byte // of all its rows, each with a reason unless it is kept
	Kept   []byte
	Leaks  int
}

// judge compares sentences by 128-bit hashes of their folds, so it holds no text.
type judge struct {
	*run
	heldOut map[xxh3.Uint128]row // the sentences of the dev and test splits
	seen    map[xxh3.Uint128]row // the kept training pairs
	leaks   int
}

func (r *run) newJudge() *judge {
	return &judge{run: r, heldOut: map[xxh3.Uint128]row{}, seen: map[xxh3.Uint128]row{}}
}

func (r *run) name(input int) string { return r.manifest.Inputs[input].Files[0].Path }

func (s *judge) judgeChunk(c *chunk, parsed []parsedPair) (verdict, error) {
	places, err := c.places.read(s.spool)
	if err != nil {
		return verdict{}, err
	}
	text, err := c.pairs.read(s.spool)
	if err != nil {
		return verdict{}, err
	}
	pairs, judged := decodePairs(text), make(encoder, 0, len(places))
	kept := make([]byte, len(pairs))
	s.leaks = 0
	for d, i := decoder(places), 0; d.more(); {
		at := d.place()
		if at.reason == "" {
			if at.reason, at.detail = s.judgePair(c.split, row{at.input, at.line}, &parsed[i]); at.reason == "" {
				kept[i] = 1
			} else {
				at.text = strings.TrimSuffix(pairs[i].source+"\t"+pairs[i].target, "\t")
			}
			i++
		}
		at.encode(&judged)
	}
	return verdict{judged, kept, s.leaks}, nil
}

// judgePair returns the reason to leave a pair out and its cause in words, or "" to keep it.
func (s *judge) judgePair(split string, at row, p *parsedPair) (reason, detail string) {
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
				[...]string{"source", "target"}[i], s.manifest.Inputs[other.input].Split, s.name(other.input), other.line)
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
