package pipeline

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sort"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
)

// Artifacts that outlive a job are where a local run has them. What a job's tasks pass to one another is in a folder
// that is named after its input, and is removed once the build is published.
const (
	cacheFolder = "cache/v1"
	jobsFolder  = "cache/jobs"
)

// sealedFiles is a folder of a store, whose files have the cache's checksum.
type sealedFiles struct {
	ctx    context.Context
	store  remote.Store
	folder string
}

func (f sealedFiles) read(name string, key cache.Key) ([]byte, error) {
	name = path.Join(f.folder, name)
	file, err := remote.ReadFile(f.ctx, f.store, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is %w", f.store.Path(name), cache.ErrMissing)
	} else if err != nil {
		return nil, err
	}
	if artifact, ok := cache.Unseal(key, file); ok {
		return artifact, nil
	}
	return nil, fmt.Errorf("the cache file %s is %w", f.store.Path(name), cache.ErrDamaged)
}

func (f sealedFiles) write(name string, key cache.Key, artifact []byte) error {
	return remote.WriteFile(f.ctx, f.store, path.Join(f.folder, name), cache.Seal(key, artifact))
}

func (f sealedFiles) has(name string) bool {
	_, err := f.store.Size(f.ctx, path.Join(f.folder, name))
	return err == nil
}

func (f sealedFiles) get(name string) ([]byte, error) {
	return f.read(name, cache.KeyOf(f.folder, name))
}

func (f sealedFiles) put(name string, artifact []byte) error {
	return f.write(name, cache.KeyOf(f.folder, name), artifact)
}

// need returns a file, which it has made again if it is lost or damaged.
func (f sealedFiles) need(name string, create func() error) ([]byte, error) {
	artifact, err := f.get(name)
	if !errors.Is(err, cache.ErrMissing) && !errors.Is(err, cache.ErrDamaged) {
		return artifact, err
	}
	if err := create(); err != nil {
		return nil, err
	}
	return f.get(name)
}

func (f sealedFiles) putValue(name string, value any) error {
	var artifact bytes.Buffer
	if err := gob.NewEncoder(&artifact).Encode(value); err != nil {
		return err
	}
	return f.put(name, artifact.Bytes())
}

func (f sealedFiles) getValue(name string, value any) error {
	artifact, err := f.get(name)
	if err != nil {
		return err
	}
	return decodeValue(artifact, value)
}

func decodeValue(artifact []byte, value any) error {
	return gob.NewDecoder(bytes.NewReader(artifact)).Decode(value)
}

// storedCache is the cache in a store.
type storedCache struct {
	files sealedFiles
}

func cacheIn(ctx context.Context, store remote.Store) storedCache {
	return storedCache{sealedFiles{ctx, store, cacheFolder}}
}

func (c storedCache) Get(key cache.Key) ([]byte, error) { return c.files.read(key.String(), key) }
func (c storedCache) Has(key cache.Key) bool            { return c.files.has(key.String()) }

func (c storedCache) Put(key cache.Key, artifact []byte) error {
	return c.files.write(key.String(), key, artifact)
}

func inputName(batch int) string { return fmt.Sprintf("input-%d", batch) }

// storedSpool reads the spool from a job's files, one for each batch. It is for one goroutine.
type storedSpool struct {
	files   sealedFiles
	batches []batchOfChunks
	batch   int
	data    []byte
}

func (s *storedSpool) ReadAt(p []byte, offset int64) (n int, err error) {
	batch := sort.Search(len(s.batches), func(i int) bool { return s.batches[i].Offset > offset }) - 1
	if s.data == nil || s.batch != batch {
		s.batch = batch
		if s.data, err = s.files.get(inputName(batch)); err != nil {
			return 0, err
		}
	}
	if n = copy(p, s.data[offset-s.batches[batch].Offset:]); n < len(p) {
		return n, io.ErrUnexpectedEOF
	}
	return n, nil
}
