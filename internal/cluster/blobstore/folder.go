package blobstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// folder renames and removes by itself, where gocloud.dev would copy files and leave empty folders.
type folder struct {
	blobs
}

func openFolder(location string) (*folder, error) {
	dir, err := filepath.Abs(location)
	// The folder may be made later, by the run that takes its lock.
	open := func() (*blob.Bucket, error) {
		return fileblob.OpenBucket(dir, &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	}
	return &folder{blobs{open: open, location: dir, root: dir}}, err
}

func (f *folder) Move(_ context.Context, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(f.Path(to)), 0o777); err != nil {
		return err
	}
	return os.Rename(f.Path(from), f.Path(to))
}

func (f *folder) Folders(_ context.Context, name string) (names []string, err error) {
	entries, err := os.ReadDir(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (f *folder) RemoveAll(_ context.Context, name string) error { return os.RemoveAll(f.Path(name)) }
