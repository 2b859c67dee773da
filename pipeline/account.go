package pipeline

import (
	"context"
	"errors"

	"github.com/phrasemill/phrasemill/internal/builds/origins"
	"github.com/phrasemill/phrasemill/shard"
)

// ledger counts the screened rows, and writes where each came from or why it was left out.
type ledger struct {
	*run
	leaks    int
	byInput  []shard.Counts
	rejected *buildFile
	origins  *origins.Writer
}

// account takes the verdicts that screen enters, in the order of the chunks, and then applies the gates.
func (r *run) account(ctx context.Context, screen func(enter func(*chunk, verdict) error) error) (err error) {
	s := ledger{run: r, byInput: make([]shard.Counts, len(r.inputs))}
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

	if err := screen(s.enterChunk); err != nil {
		return err
	}
	if err := errors.Join(s.origins.Flush(), r.finish(kept), r.finish(s.rejected)); err != nil {
		return err
	}
	if s.leaks > 0 && r.Leaks == leaksKeep {
		r.warnf("--leaks keep left in training pairs that share a sentence with the dev or test split: %d", s.leaks)
	}
	s.warnOfLostInputs()
	return r.checkGates(ctx)
}

func (s *ledger) enterChunk(c *chunk, v verdict) (err error) {
	c.kept, s.leaks = v.Kept, s.leaks+v.Leaks
	counts := countsOf(&s.manifest, c.split)
	for d := decoder(v.Places); d.more() && err == nil; {
		at := d.place()
		for _, tally := range [2]*shard.Counts{counts, &s.byInput[at.input]} {
			tally.Read++
			*countOf(tally, at.reason)++
		}
		if at.reason == "" {
			c.keptRows++
			err = s.origins.Add(c.split, s.name(at.input), at.line)
		} else {
			err = s.rejected.writeJSON(shard.Rejection{
				File: s.name(at.input), Line: at.line, Split: c.split, Reason: at.reason, Detail: at.detail, Text: at.text,
			})
		}
	}
	return err
}

// warnOfLostInputs finds one day's bad file, which is too small a part of the corpus to fail a gate.
func (s *ledger) warnOfLostInputs() {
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
