package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
)

// Artifacts that outlive a job are where a local run has them. The spool and what else a job's machines pass to one
// another is in a folder of the job's own, which is removed once the build is published.
const (
	cacheFolder = "cache/v1"
	jobsFolder  = "cache/jobs"
)

// transfers is how many files are copied, or asked about, at once.
const transfers = 8

var jobName = regexp.MustCompile(`^[0-9a-f]{32}$`)

func newJobName() string { return cache.KeyOf(rand.Text()).String()[:32] }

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
	}
	if err != nil {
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

func (f sealedFiles) get(name string) ([]byte, error) {
	return f.read(name, cache.KeyOf(f.folder, name))
}

func (f sealedFiles) put(name string, artifact []byte) error {
	return f.write(name, cache.KeyOf(f.folder, name), artifact)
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
	return gob.NewDecoder(bytes.NewReader(artifact)).Decode(value)
}

// storedCache is the prepare.Cache in a store.
type storedCache struct {
	files sealedFiles
}

func cacheIn(ctx context.Context, store remote.Store) storedCache {
	return storedCache{sealedFiles{ctx, store, cacheFolder}}
}

func (c storedCache) Get(key cache.Key) ([]byte, error) { return c.files.read(key.String(), key) }

func (c storedCache) Has(key cache.Key) bool {
	_, err := c.files.store.Size(c.files.ctx, path.Join(cacheFolder, key.String()))
	return err == nil
}

func (c storedCache) Put(key cache.Key, artifact []byte) error {
	return c.files.write(key.String(), key, artifact)
}
