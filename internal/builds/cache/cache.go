// Package cache stores the artifacts of a run's stages, under keys made from all that they depend on.
package cache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"
)

// Key names an artifact.
type Key [sha256.Size]byte

// KeyOf returns the key of a list of parts. No other list has the same.
func KeyOf(parts ...string) Key {
	h := sha256.New()
	for _, part := range parts {
		h.Write(append(binary.AppendUvarint(nil, uint64(len(part))), part...))
	}
	return Key(h.Sum(nil))
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// The errors of Get.
var (
	ErrMissing = errors.New("not in the cache")
	ErrDamaged = errors.New("damaged")
)

// A file is the magic line, the key, a 128-bit XXH3 of the rest, and the artifact as a Snappy block.
// Files are not synced: one that a power cut has spoilt fails its checksum and is made again.
const (
	magic      = "phrasemill cache 1\n"
	headerSize = len(magic) + sha256.Size + 16
	unfinished = "unfinished-"
)

// Store is a folder of artifacts. It is safe for concurrent use, and the folder may be deleted at
// any time.
type Store struct {
	Dir string
}

// Path returns the file of a key.
func (s Store) Path(key Key) string { return filepath.Join(s.Dir, key.String()) }

func header(key Key, body []byte) []byte {
	sum := xxh3.Hash128(body).Bytes()
	return append(append([]byte(magic), key[:]...), sum[:]...)
}

// Seal returns the content of an artifact's file.
func Seal(key Key, artifact []byte) []byte {
	body := s2.EncodeSnappy(nil, artifact)
	return append(header(key, body), body...)
}

// Unseal returns the artifact in a file, if that is whole and has the key.
func Unseal(key Key, file []byte) ([]byte, bool) {
	if len(file) < headerSize || !bytes.Equal(file[:headerSize], header(key, file[headerSize:])) {
		return nil, false
	}
	artifact, err := s2.Decode(nil, file[headerSize:])
	return artifact, err == nil
}

// Get returns an artifact, or an error that wraps ErrMissing or ErrDamaged.
func (s Store) Get(key Key) ([]byte, error) {
	file, err := os.ReadFile(s.Path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrMissing
	}
	if artifact, ok := Unseal(key, file); ok && err == nil {
		return artifact, nil
	}
	return nil, fmt.Errorf("the cache file %s is %w", s.Path(key), ErrDamaged)
}

// Has reports whether there is an artifact. It may be damaged.
func (s Store) Has(key Key) bool {
	_, ok := s.Written(key)
	return ok
}

// Written returns when an artifact was stored, and whether there is one. It may be damaged.
func (s Store) Written(key Key) (time.Time, bool) {
	info, err := os.Stat(s.Path(key))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// Put stores an artifact, in place of any other under the key.
func (s Store) Put(key Key, artifact []byte) error {
	file := Seal(key, artifact)
	err := s.write(key, file)
	if errors.Is(err, fs.ErrNotExist) {
		// The folder was deleted meanwhile.
		err = s.write(key, file)
	}
	if err != nil {
		return fmt.Errorf("writing to the cache: %w", err)
	}
	return nil
}

func (s Store) write(key Key, data []byte) error {
	file, err := s.create()
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		if info, statErr := os.Lstat(s.Path(key)); statErr == nil && info.IsDir() {
			_ = os.Remove(s.Path(key)) // The rename reports it if this fails.
		}
		err = os.Rename(file.Name(), s.Path(key))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (s Store) create() (*os.File, error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, err
	}
	// Unlike os.CreateTemp, this leaves the file's mode to the umask.
	return os.OpenFile(filepath.Join(s.Dir, unfinished+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

// Scratch returns a file without a name on the cache's disk. It is gone once closed.
func (s Store) Scratch() (*os.File, error) {
	file, err := s.create()
	if err != nil {
		return nil, fmt.Errorf("writing to the cache: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// File is an artifact's file, or what a killed Put left.
type File struct {
	Path       string
	Key        Key
	Unfinished bool
	Size       int64
	Written    time.Time
}

// Files lists the files that the store has made, and no others.
func (s Store) Files() ([]File, error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []File
	for _, entry := range entries {
		f := File{Path: filepath.Join(s.Dir, entry.Name()), Unfinished: strings.HasPrefix(entry.Name(), unfinished)}
		// A cluster's worker writes to the key's name with a suffix.
		name, suffix, _ := strings.Cut(entry.Name(), ".")
		key, err := hex.DecodeString(name)
		isKey := err == nil && len(key) == len(f.Key)
		if isKey && strings.HasSuffix(suffix, ".tmp") {
			f.Unfinished = true
		} else if isKey && name == entry.Name() {
			f.Key = Key(key)
		} else if !f.Unfinished {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			f.Size, f.Written = info.Size(), info.ModTime()
			files = append(files, f)
		}
	}
	return files, err
}
