package modeldir

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
	"github.com/phrasemill/phrasemill/shard"
)

// Open reads a model folder. It checks each file that it reads against the recipe, and does not need
// those that only other programs read. It writes nothing, and while the model is being replaced it
// gives the old one or the new one.
func Open(dir string) (*Model, error) {
	// The limit is for file systems on which a file has no lasting identity.
	for attempt := 1; ; attempt++ {
		m, replaced, err := tryOpen(dir)
		if !replaced || attempt == 20 {
			return m, err
		}
	}
}

// TypeOf returns the type of a model folder's architecture, or "" if dir has none that is supported.
func TypeOf(dir string) string {
	config, _ := os.ReadFile(filepath.Join(dir, configName))
	if a, err := seq2seq.Parse(config); err == nil {
		return a.Type
	}
	return ""
}

// tryOpen also reports whether it failed because another model came meanwhile.
func tryOpen(dir string) (m *Model, replaced bool, err error) {
	file, err := openCurrent(dir, recipeName)
	if err != nil {
		return nil, false, notAModel(dir, err)
	}
	// While it is open, no later recipe can have its inode.
	defer func() { _ = file.Close() }()
	recipe, err := parseRecipe(dir, file)
	if err != nil {
		return nil, false, err
	}
	m, err = folder{dir, recipe}.load()
	if err == nil {
		return m, false, nil
	}
	latest, absent := openCurrent(dir, recipeName)
	if absent != nil {
		return nil, false, err
	}
	defer func() { _ = latest.Close() }()
	before, errBefore := file.Stat()
	now, errNow := latest.Stat()
	return nil, errBefore == nil && errNow == nil && !os.SameFile(before, now), err
}

// folder is a model folder with the recipe that its files must match.
type folder struct {
	dir    string
	recipe *Recipe
}

func (f folder) load() (*Model, error) {
	m, err := checkpoint{f.dir, f.readAll}.withoutWeights()
	if err != nil {
		return nil, err
	}
	m.Recipe = *f.recipe
	return m, f.read(weightsName, func(content *io.SectionReader) error {
		file, err := safetensors.Open(content, content.Size())
		if err != nil {
			return err
		}
		m.Weights, err = m.Architecture.Load(file)
		return err
	})
}

func (f folder) readAll(name string) (data []byte, err error) {
	err = f.read(name, func(content *io.SectionReader) error {
		data, err = io.ReadAll(content)
		return err
	})
	return data, err
}

// read hands a file to parse once it is known to be the one that the recipe lists.
func (f folder) read(name string, parse func(*io.SectionReader) error) error {
	at := slices.IndexFunc(f.recipe.Files, func(file shard.File) bool { return file.Path == name })
	if at < 0 {
		return damaged(f.dir, fmt.Errorf("%s does not list %s", recipeName, name))
	}
	want := f.recipe.Files[at]
	file, err := openCurrent(f.dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(f.dir, fmt.Errorf("%s is missing", name))
	} else if err != nil {
		return fault.Inputf("%w", err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	got, err := identify(name, file)
	switch {
	case err != nil:
		return fault.Inputf("%w", err)
	case got.Size != want.Size:
		return damaged(f.dir, fmt.Errorf("%s has %d bytes where %s lists %d", name, got.Size, recipeName, want.Size))
	case got != want:
		return damaged(f.dir, fmt.Errorf("%s does not have the hash that %s lists", name, recipeName))
	}
	if err := parse(io.NewSectionReader(file, 0, want.Size)); err != nil {
		return unusable(f.dir, fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

// identify returns a file's entry in the recipe.
func identify(name string, file io.Reader) (shard.File, error) {
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	return shard.File{Path: name, Size: size, SHA256: hex.EncodeToString(digest.Sum(nil))}, err
}

func unusable(name string, cause error) error {
	return fault.Inputf("cannot use the model %s: %v", name, cause)
}
