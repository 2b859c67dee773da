package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

func gateError(format string, args ...any) error {
	return fault.Gatef("%w, so nothing was published: %s", ErrGate, fmt.Sprintf(format, args...))
}

// checkGates applies the gates to the screened rows. If one fails, the list of the rows that were
// left out is saved where the user can read it.
func (r *run) checkGates(ctx context.Context) error {
	err := cmp.Or(r.checkLeaks(), r.checkRejected(&r.manifest, r.draft.Path), r.checkKept(), r.checkShrinking())
	if err == nil {
		return nil
	}
	saved, saveErr := r.site.saveFailure(ctx, filepath.Join(r.draft.Path, shard.RejectedName))
	if saveErr != nil {
		return errors.Join(err, saveErr)
	}
	return pointTo(err, saved)
}

func pointTo(err error, leftOut string) error {
	return fmt.Errorf("%w\nThe rows that were left out are in %s", err, leftOut)
}

func (r *run) checkLeaks() error {
	if n := r.manifest.Counts.Leaked; n > 0 && r.Leaks == leaksFail {
		return gateError("%d training pairs leak: they share a sentence with the dev or test split (--leaks fail)%s",
			n, firstLeftOut(&r.manifest, r.draft.Path, shard.Train, shard.ReasonLeaked))
	}
	return nil
}

// rowNoun returns what the rows of a split are called.
func rowNoun(m *shard.Manifest, split string) string {
	if m.IndexOnly {
		return "sentence"
	}
	return split + " row"
}

var splits = []string{shard.Train, shard.Dev, shard.Test}

func (r *run) checkRejected(m *shard.Manifest, dir string) error {
	for _, split := range splits {
		c := countsOf(m, split)
		if share := float64(c.Rejected) / float64(c.Read); c.Rejected > int64(r.MaxRejectedRows) && share > r.MaxRejectedShare {
			return gateError("%d of %d %ss (%.1f%%) were rejected, which is over both --max-rejected %g and --max-rejected-rows %d%s",
				c.Rejected, c.Read, rowNoun(m, split), 100*share, r.MaxRejectedShare, r.MaxRejectedRows, firstLeftOut(m, dir, split, shard.ReasonRejected))
		}
	}
	return nil
}

// checkKept covers the held-out splits too: an empty one would switch off the screening for leaks.
func (r *run) checkKept() error {
	for _, split := range splits {
		c := countsOf(&r.manifest, split)
		if c.Kept == 0 && slices.ContainsFunc(r.inputs, func(in input) bool { return in.split == split }) {
			return gateError("no %s was kept, of %d read%s", rowNoun(&r.manifest, split), c.Read, firstLeftOut(&r.manifest, r.draft.Path, split, ""))
		}
	}
	return nil
}

// checkShrinking covers each split that both runs have.
func (r *run) checkShrinking() error {
	baseline := r.baseline()
	if baseline == nil {
		return nil
	}
	for _, split := range splits {
		check := func(what string, before, now int64) error {
			if share := float64(before-now) / float64(before); now > 0 && share > r.MaxShrink {
				return gateError("the corpus shrank: the %ss %s fell from %d in build %s to %d, by %.1f%%, which is over --max-shrink %g",
					rowNoun(baseline, split), what, before, baseline.ID, now, 100*share, r.MaxShrink)
			}
			return nil
		}
		before, now := countsOf(baseline, split), countsOf(&r.manifest, split)
		if err := cmp.Or(check("read", before.Read, now.Read), check("kept", before.Kept, now.Kept)); err != nil {
			return err
		}
	}
	return nil
}

// baseline returns the current build's manifest, else the newest that can be read, else nil.
func (r *run) baseline() *shard.Manifest {
	if r.current != nil || r.MaxShrink == 1 {
		return r.current
	}
	ids, _ := r.dir.Builds()
	for _, id := range slices.Backward(ids) {
		if m, err := shard.ReadManifest(r.dir.Build(id)); err == nil {
			return m
		}
	}
	if len(ids) > 0 {
		r.warnf("--max-shrink was not applied, because no earlier manifest can be read")
	}
	return nil
}

// firstLeftOut describes a split's first row that was left out for a reason, or for any if that is "".
func firstLeftOut(m *shard.Manifest, dir, split, reason string) string {
	for row, err := range (&shard.Build{Dir: dir, Manifest: m}).Rejections() {
		if err == nil && row.Split == split && (reason == "" || row.Reason == reason) {
			return fmt.Sprintf("; the first is %s:%d: %s", row.File, row.Line, row.Detail)
		}
	}
	return ""
}
