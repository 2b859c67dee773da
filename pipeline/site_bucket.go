package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/phrasemill/phrasemill/internal/builds/inspect"
	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
)

// transfers is how many files are copied, or asked about, at once.
const transfers = 8

// discardTime keeps a bucket that does not answer from holding up a run that has failed or was interrupted.
const discardTime = 15 * time.Second

// bucketSite checks files by their sizes: the bucket checks what it is sent, and 'pull' the hashes. Its
// draft is a local folder with the small files, while the shards and the index never leave the bucket.
type bucketSite struct {
	bucket  remote.Bucket
	scratch string
	log     *progress.Log
	pointer remote.Pointer // as it was when the run began
	offered bool           // the pointer was asked to name the new build, and may have done so whatever the answer
}

func (s *bucketSite) currentID() string      { return s.pointer.Build }
func (s *bucketSite) build(id string) string { return s.bucket.Path(remote.BuildFolder(id)) }

func (s *bucketSite) compare(ctx context.Context, wanted *shard.Manifest) (_ *shard.Manifest, _ []string, err error) {
	if s.pointer, err = s.bucket.Current(ctx); err != nil || s.pointer.Build == "" {
		return nil, []string{noBuild}, err
	}
	name := path.Join(remote.BuildFolder(s.pointer.Build), shard.ManifestName)
	// A bucket that does not answer must not pass for one without a build to compare with.
	if err = remote.Download(ctx, s.bucket, name, filepath.Join(s.scratch, shard.ManifestName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	current, err := shard.ReadManifest(s.scratch)
	if err != nil {
		return nil, []string{fmt.Sprintf(unreadable, s.bucket.Path(name)+" is missing, damaged or of a newer format")}, nil
	}
	if changes := inspect.Changes(current, wanted); len(changes) > 0 {
		return current, changes, nil
	}
	if err := s.checkSizes(ctx, current); err != nil {
		return current, []string{fmt.Sprintf(notWhole, err)}, nil
	}
	return current, nil, nil
}

func (s *bucketSite) checkSizes(ctx context.Context, m *shard.Manifest) error {
	return each(ctx, transfers, inspect.Files(m), func(ctx context.Context, file shard.File) error {
		name := path.Join(remote.BuildFolder(m.ID), file.Path)
		size, err := s.bucket.Size(ctx, name)
		if err == nil && size != file.Size {
			err = fmt.Errorf("%s has %d bytes, and the manifest says %d", s.bucket.Path(name), size, file.Size)
		}
		return err
	})
}

func (s *bucketSite) publish(ctx context.Context, draft *outdir.Draft, m *shard.Manifest) error {
	if err := s.complete(ctx, draft, m); err != nil {
		return err
	}
	// The runs that are writing these have read the old pointer, so once it has moved they cannot publish.
	abandoned, sweepErr := s.unfinished(ctx, m.ID)
	if s.overtaken(ctx) {
		return remote.ErrOvertaken
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// An interruption must not leave it open whether the build was published.
	steady := context.WithoutCancel(ctx)
	err := remote.Upload(steady, s.bucket, filepath.Join(draft.Path, shard.ManifestName), path.Join(remote.BuildFolder(m.ID), shard.ManifestName))
	if s.offered = err == nil; s.offered {
		err = s.bucket.Point(steady, s.pointer, m.ID)
	}
	if err != nil {
		return err
	}
	for _, folder := range abandoned {
		sweepErr = errors.Join(sweepErr, s.bucket.RemoveAll(ctx, folder))
	}
	if sweepErr != nil {
		s.log.Printf("warning: clearing up after earlier runs: %v", sweepErr)
	}
	return nil
}

// overtaken tells that another run is known to have published since this one began.
func (s *bucketSite) overtaken(ctx context.Context) bool {
	now, err := s.bucket.Current(ctx)
	return err == nil && now != s.pointer
}

// explain gives the true cause of a failure that another run may have brought about: once that has published,
// it removes this one's job and build.
func (s *bucketSite) explain(ctx context.Context, err error) error {
	if fault.Status(err) != fault.StatusFailed || errors.Is(err, remote.ErrOvertaken) || s.offered || ctx.Err() != nil || !s.overtaken(ctx) {
		return err
	}
	return fmt.Errorf("%w; this run ended with: %w", remote.ErrOvertaken, err)
}

// discard removes the run's build unless someone may have pulled it. The next run that publishes removes what
// there is no time for, so the manifest goes first.
func (s *bucketSite) discard(ctx context.Context, folder string) {
	if s.offered {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), discardTime)
	defer cancel()
	if err := cmp.Or(s.bucket.Remove(ctx, path.Join(folder, shard.ManifestName)), s.bucket.RemoveAll(ctx, folder)); err != nil {
		s.log.Printf("warning: clearing up the unfinished build: %v", err)
	}
}

// unfinished returns the folders of the other builds that have no manifest.
func (s *bucketSite) unfinished(ctx context.Context, own string) (folders []string, err error) {
	ids, err := s.bucket.Folders(ctx, remote.BuildsFolder)
	if err != nil {
		return nil, err
	}
	err = inOrder(ctx, transfers, ids, func(ctx context.Context, id string) (bool, error) {
		_, err := s.bucket.Size(ctx, path.Join(remote.BuildFolder(id), shard.ManifestName))
		if errors.Is(err, fs.ErrNotExist) {
			return id != own && outdir.IsID(id), nil
		}
		return false, err
	}, func(id string, unfinished bool) error {
		if unfinished {
			folders = append(folders, remote.BuildFolder(id))
		}
		return nil
	})
	return folders, err
}

// complete adds the draft's files to those that are in the bucket already, and checks them all. It leaves out the
// manifest, which marks a build as whole.
func (s *bucketSite) complete(ctx context.Context, draft *outdir.Draft, m *shard.Manifest) error {
	files, err := os.ReadDir(draft.Path)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool { return file.Name() == shard.ManifestName })
	err = each(ctx, transfers, files, func(ctx context.Context, file fs.DirEntry) error {
		return remote.Upload(ctx, s.bucket, filepath.Join(draft.Path, file.Name()), path.Join(remote.BuildFolder(m.ID), file.Name()))
	})
	if err != nil {
		return err
	}
	if err := errors.Join(append(inspect.CheckCounts(m), s.checkSizes(ctx, m))...); err != nil {
		return firstOf(ctx, errFailedCheck(err))
	}
	return nil
}

const failedRows = "failed/" + shard.RejectedName

func (s *bucketSite) saveFailure(ctx context.Context, file string) (string, error) {
	return s.bucket.Path(failedRows), remote.Upload(ctx, s.bucket, file, failedRows)
}

func (s *bucketSite) forgetFailure(ctx context.Context) { _ = s.bucket.Remove(ctx, failedRows) }
