package pipeline

import (
	"context"
	"fmt"

	"github.com/phrasemill/phrasemill/internal/inspect"
	"github.com/phrasemill/phrasemill/shard"
)

// compareWithCurrent reads the current build's manifest, and returns why that build will not do:
// version, settings, content or damage.
func (r *run) compareWithCurrent(ctx context.Context) []string {
	id := r.dir.Current()
	if id == "" {
		return []string{"there is no build yet"}
	}
	build, err := shard.Open(r.dir.Build(id))
	if err != nil {
		return []string{fmt.Sprintf("the current build cannot be read: %v", err)}
	}
	defer func() { _ = build.Close() }()
	r.current = build.Manifest
	if changes := inspect.Changes(r.current, &r.manifest); len(changes) > 0 {
		return changes
	}
	if problems := inspect.Check(ctx, build); len(problems) > 0 {
		return []string{fmt.Sprintf("the current build is not whole: %v", problems[0])}
	}
	return nil
}
