package pipeline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/shard"
)

// site is where builds are published: a folder, or a bucket.
type site interface {
	// compare returns the current build's manifest, if it can be read, and why that build will not do
	// for the wanted one: version, settings, content or damage.
	compare(ctx context.Context, wanted *shard.Manifest) (current *shard.Manifest, reasons []string, err error)
	currentID() string
	// build returns where a build is.
	build(id string) string
	// publish checks a draft and makes it the current build.
	publish(ctx context.Context, draft *outdir.Draft, m *shard.Manifest) error
	// saveFailure takes the file of the rows that a failed run left out, and returns where it now is.
	saveFailure(ctx context.Context, path string) (string, error)
	// forgetFailure removes that list, which a good run makes misleading.
	forgetFailure(ctx context.Context)
}

// The reasons for a new build that are not changes.
const (
	noBuild    = "there is no build yet"
	unreadable = "the current build cannot be read: %v"
	notWhole   = "the current build is not whole: %v"
)

// errFailedCheck has the exit status of a failure, whatever the check's error says.
func errFailedCheck(problem error) error {
	return fmt.Errorf("the new build failed its check, and was not published: %v", problem.Error())
}

type folderSite struct {
	dir outdir.Dir
}

func (s folderSite) currentID() string      { return s.dir.Current() }
func (s folderSite) build(id string) string { return s.dir.Build(id) }

func (s folderSite) compare(ctx context.Context, wanted *shard.Manifest) (*shard.Manifest, []string, error) {
	id := s.dir.Current()
	if id == "" {
		return nil, []string{noBuild}, nil
	}
	build, err := shard.Open(s.dir.Build(id))
	if err != nil {
		return nil, []string{fmt.Sprintf(unreadable, err)}, nil
	}
	defer func() { _ = build.Close() }()
	if changes := inspect.Changes(build.Manifest, wanted); len(changes) > 0 {
		return build.Manifest, changes, nil
	}
	if problems := inspect.Check(ctx, build); len(problems) > 0 {
		return build.Manifest, []string{fmt.Sprintf(notWhole, problems[0])}, nil
	}
	return build.Manifest, nil, nil
}

func (s folderSite) publish(ctx context.Context, draft *outdir.Draft, m *shard.Manifest) error {
	build := &shard.Build{Dir: draft.Path, Manifest: m}
	problems := append(inspect.Check(ctx, build), inspect.CheckIndex(ctx, build)...)
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(problems) > 0 {
		return errFailedCheck(problems[0])
	}
	return draft.Publish()
}

func (s folderSite) saveFailure(_ context.Context, path string) (string, error) {
	saved := s.dir.FailedRows()
	if err := os.MkdirAll(filepath.Dir(saved), 0o777); err != nil {
		return "", err
	}
	return saved, os.Rename(path, saved)
}

func (s folderSite) forgetFailure(context.Context) {
	if os.Remove(s.dir.FailedRows()) == nil {
		_ = os.Remove(filepath.Dir(s.dir.FailedRows()))
	}
}
