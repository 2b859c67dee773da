package prepare

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/shard"
)

// buildFile is a file of the build, other than a shard, that is being written.
type buildFile struct {
	*bufio.Writer
	dir, name string
	file      *os.File
}

func createBuildFile(dir, name string) (*buildFile, error) {
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	return &buildFile{bufio.NewWriterSize(file, 64<<10), dir, name, file}, nil
}

// finish closes the file, and returns its entry for the manifest.
func (f *buildFile) finish() (shard.File, error) {
	if err := errors.Join(f.Flush(), f.file.Close()); err != nil {
		return shard.File{}, err
	}
	return describeFile(f.dir, f.name)
}

// abandon closes the file, if finish has not.
func (f *buildFile) abandon() { _ = f.file.Close() }

// writeBuildFile writes a whole file, and returns its entry for the manifest.
func writeBuildFile(dir, name string, content []byte) (shard.File, error) {
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
		return shard.File{}, err
	}
	return describeFile(dir, name)
}

func describeFile(dir, name string) (shard.File, error) {
	file, err := os.Open(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil {
		return shard.File{}, err
	}
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	return shard.File{Path: name, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, errors.Join(err, file.Close())
}
