package remote

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// ReadFile returns the content of a file.
func ReadFile(ctx context.Context, store Store, name string) ([]byte, error) {
	file, err := store.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	return data, errors.Join(err, file.Close())
}

// WriteFile stores data as a file.
func WriteFile(ctx context.Context, store Store, name string, data []byte) error {
	return store.Write(ctx, name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Upload copies a local file to a store.
func Upload(ctx context.Context, store Store, path, name string) error {
	return store.Write(ctx, name, Copy(path))
}

// Copy returns a function that writes the content of a local file.
func Copy(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		return errors.Join(err, file.Close())
	}
}

// Download copies a file of a store to a local one, and makes its folder if need be.
func Download(ctx context.Context, store Store, name, path string) error {
	from, err := store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
