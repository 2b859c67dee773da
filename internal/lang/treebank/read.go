package treebank

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/treefile"
	"github.com/phrasemill/phrasemill/syntax"
)

// Entry is a normalised tree with at least one word, and where it starts, as "file:line".
type Entry struct {
	Place string
	Tree  *syntax.Tree
}

// Read yields the trees of files, plain or gzip, and of all files below folders but hidden ones. It
// leaves out trees that hold nothing but traces. An error ends the sequence.
func Read(paths ...string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		files, err := list(paths)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for _, name := range files {
			more, err := readFile(name, yield)
			if err != nil {
				yield(Entry{}, err)
			}
			if !more {
				return
			}
		}
	}
}

func list(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fault.Inputf("%w", err)
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".":
			case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
				return fs.SkipDir
			case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir():
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fault.Inputf("%s: %w", path, err)
		}
	}
	return files, nil
}

// readFile yields the trees of one file, and reports whether more are wanted.
func readFile(name string, yield func(Entry, error) bool) (more bool, err error) {
	file, err := os.Open(name)
	if err != nil {
		return false, fault.Inputf("%w", err)
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	var text io.Reader = buffered
	if head, _ := buffered.Peek(2); string(head) == "\x1f\x8b" {
		text, err = gzip.NewReader(buffered)
	}
	if err != nil {
		return false, fault.Inputf("%s: %w", name, err)
	}
	for entry, err := range treefile.Read(name, text) {
		if err != nil {
			return false, err
		}
		place := fmt.Sprintf("%s:%d", name, entry.Line)
		if len(entry.Tree.Leaves()) == 0 {
			return false, fault.Inputf("%s: the tree has no words", place)
		}
		if tree := entry.Tree.Normalize(); tree != nil && !yield(Entry{place, tree}, nil) {
			return false, nil
		}
	}
	return true, nil
}
