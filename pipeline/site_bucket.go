package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/inspect"
	"github.com/phrasemill/phrasemill/internal/outdir"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/internal/remote"
	"github.com/phrasemill/phrasemill/shard"
)

// transfers is how many files are copied, or asked about, at once.
const transfers = 8

// bucketSite checks files by their sizes: the bucket checks what it is sent, and 'pull' the hashes. Its
// draft is a local folder with the small files, while the shards and the index never leave the bucket.
type bucketSite struct {
	bucket  remote.Bucket
	scratch string
	log     *progress.Log
	pointer remote.Pointer // as it was when the run began
	pointed bool           // it names the new build, or may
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
	abandoned, sweepErr := s.unfinished(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	// An interruption must not leave it open whether the build was published.
	err := s.bucket.Point(context.WithoutCancel(ctx), s.pointer, m.ID)
	if s.pointed = !errors.Is(err, remote.ErrOvertaken); err != nil {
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

// unfinished returns the folders of the builds that have no manifest.
func (s *bucketSite) unfinished(ctx context.Context) (folders []string, err error) {
	ids, err := s.bucket.Folders(ctx, remote.BuildsFolder)
	if err != nil {
		return nil, err
	}
	err = inOrder(ctx, transfers, ids, func(ctx context.Context, id string) (bool, error) {
		_, err := s.bucket.Size(ctx, path.Join(remote.BuildFolder(id), shard.ManifestName))
		if errors.Is(err, fs.ErrNotExist) {
			return outdir.IsID(id), nil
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

// complete adds the draft's files to those that are in the bucket already, and checks them all.
func (s *bucketSite) complete(ctx context.Context, draft *outdir.Draft, m *shard.Manifest) error {
	files, err := os.ReadDir(draft.Path)
	if err != nil {
		return err
	}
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
