package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Input is one corpus file, a set of line-aligned files, or the Parquet parts in a folder.
type Input struct {
	Name  string
	Files []File
}

// File is a file as it was when an Expander found it. Bytes appended since are not read, so that a
// hash of the file and its rows agree while the corpus grows.
type File struct {
	Name string // Name is the path as given, or "standard input".
	Role string // Role says what a line-aligned file holds, and is empty for any other.
	Size int64

	info  fs.FileInfo
	spool io.ReaderAt
	part  string // part is the path of a Parquet part below its folder.
}

// Open returns the file's bytes, still compressed if they are. It may be called many times, also
// for standard input and pipes.
func (f File) Open() (io.ReadCloser, error) {
	return f.open()
}

type openFile struct {
	*io.SectionReader
	close func() error
}

func (f openFile) Close() error { return f.close() }

func (f File) open() (openFile, error) {
	if f.spool != nil {
		return openFile{io.NewSectionReader(f.spool, 0, f.Size), func() error { return nil }}, nil
	}
	file, err := os.Open(f.Name)
	if err != nil {
		return openFile{}, pathError(f.Name, err)
	}
	now, err := file.Stat()
	if err != nil || !os.SameFile(now, f.info) || now.Size() < f.Size {
		_ = file.Close()
		return openFile{}, fault.Inputf("%s: the file was replaced or cut during the run; run again", f.Name)
	}
	return openFile{io.NewSectionReader(unshrunk{file}, 0, f.Size), file.Close}, nil
}

// unshrunk reads a file below its known size, where an end means that the file has shrunk.
type unshrunk struct{ file *os.File }

func (u unshrunk) ReadAt(p []byte, offset int64) (int, error) {
	n, err := u.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = errors.New("the file was cut during the run")
	}
	return n, err
}

func pathError(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fault.Inputf("%s: %w", name, err)
}

// Expander turns arguments into inputs. It copies standard input and pipes to nameless temporary
// files, which last until Close.
type Expander struct {
	Stdin   io.Reader // Stdin is what "-" reads. If it is nil, that is os.Stdin.
	TempDir string    // TempDir holds the copies, and is made if need be. If it is empty, the system's is used.

	stdinUsed bool
	copies    []*os.File
}

// Expand returns the inputs that the arguments name, in order. An argument is a file, a folder of Parquet
// parts, a glob, "-", or line-aligned files with their roles, as in "source=a.src,target=a.ref". The name of an
// existing file always means that file.
func (e *Expander) Expand(ctx context.Context, args ...string) ([]Input, error) {
	var inputs []Input
	for _, arg := range args {
		found, err := e.expand(ctx, arg)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	return inputs, nil
}

func (e *Expander) expand(ctx context.Context, arg string) ([]Input, error) {
	_, err := os.Lstat(arg)
	exists := err == nil
	if !exists && rolePrefix.MatchString(","+arg) {
		files, err := e.aligned(ctx, arg)
		return []Input{{Name: arg, Files: files}}, err
	}
	names := []string{arg}
	if !exists && strings.ContainsAny(arg, "*?[") {
		names, err = glob(arg)
		if err != nil {
			return nil, err
		}
	}
	inputs := make([]Input, len(names))
	for i, name := range names {
		inputs[i], err = e.input(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func (e *Expander) input(ctx context.Context, name string) (Input, error) {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() && name != "-" {
		return e.folder(ctx, name)
	}
	file, err := e.file(ctx, name)
	return Input{Name: file.Name, Files: []File{file}}, err
}

// Close frees the copies of standard input and pipes.
func (e *Expander) Close() error {
	var err error
	for _, file := range e.copies {
		err = errors.Join(err, file.Close())
	}
	e.copies = nil
	return err
}

// glob leaves out hidden files as a shell does: they are editors' and copiers' unfinished files.
func glob(pattern string) ([]string, error) {
	names, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fault.Inputf("%s: no such file, and not a valid glob", pattern)
	}
	if !strings.HasPrefix(filepath.Base(pattern), ".") {
		names = slices.DeleteFunc(names, func(name string) bool { return filepath.Base(name)[0] == '.' })
	}
	if len(names) == 0 {
		return nil, fault.Inputf("%s: no file matches", pattern)
	}
	slices.Sort(names)
	return names, nil
}

// Line-aligned files hold pairs, never groups.
var (
	alignedRoles = strings.Join(roleNames[:group], ", ")
	rolePrefix   = regexp.MustCompile(`,\s*(` + strings.Join(roleNames[:group], "|") + `)=`)
)

// aligned returns the files of "role=path,role=path" in the order of the roles.
func (e *Expander) aligned(ctx context.Context, arg string) ([]File, error) {
	text := "," + arg
	var paths [roles]string
	marks := rolePrefix.FindAllStringSubmatchIndex(text, -1)
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		name := text[mark[2]:mark[3]]
		r := slices.Index(roleNames[:], name)
		if paths[r] != "" || mark[1] == end {
			return nil, fault.Inputf("%s: the role %s needs exactly one file", arg, name)
		}
		paths[r] = text[mark[1]:end]
	}
	if marks[0][0] > 0 || paths[source] == "" || paths[target] == "" {
		return nil, fault.Inputf("%s: line-aligned files are written source=FILE,target=FILE; the roles are %s",
			arg, alignedRoles)
	}
	var files []File
	for r, path := range paths {
		if path == "" {
			continue
		}
		// A shell leaves a ~ alone in the middle of an argument.
		home, err := os.UserHomeDir()
		if err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		file, err := e.file(ctx, path)
		if err != nil && strings.Contains(path, "=") {
			err = fmt.Errorf("%w (the roles are %s)", err, alignedRoles)
		}
		if err != nil {
			return nil, err
		}
		file.Role = roleNames[r]
		files = append(files, file)
	}
	return files, nil
}

func (e *Expander) file(ctx context.Context, name string) (File, error) {
	if name == "-" {
		if e.stdinUsed {
			return File{}, fault.Inputf("standard input (-) is named twice, and can be read only once")
		}
		e.stdinUsed = true
		if e.Stdin == nil {
			return e.copy(ctx, "standard input", os.Stdin)
		}
		return e.copy(ctx, "standard input", e.Stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return File{}, pathError(name, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return File{}, pathError(name, err)
	case info.IsDir():
		return File{}, fault.Inputf("%s: this is a folder, not a file", name)
	case info.Mode().IsRegular():
		return File{Name: name, Size: info.Size(), info: info}, nil
	}
	return e.copy(ctx, name, file)
}

func (e *Expander) copy(ctx context.Context, name string, r io.Reader) (File, error) {
	if e.TempDir != "" {
		if err := os.MkdirAll(e.TempDir, 0o777); err != nil {
			return File{}, fmt.Errorf("copying %s: %w", name, err)
		}
	}
	spool, err := os.CreateTemp(e.TempDir, "input-")
	if err != nil {
		return File{}, fmt.Errorf("copying %s: %w", name, err)
	}
	e.copies = append(e.copies, spool)
	// Without a name, the copy is gone however the process ends.
	if err := os.Remove(spool.Name()); err != nil {
		return File{}, fmt.Errorf("copying %s: %w", name, err)
	}
	// A read from a terminal or an idle pipe cannot be interrupted, so it is left behind.
	var size int64
	done := make(chan error, 1)
	go func() {
		var err error
		size, err = io.Copy(spool, cancellable{ctx, r})
		done <- err
	}()
	select {
	case <-ctx.Done():
		return File{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return File{}, fmt.Errorf("copying %s: %w", name, err)
		}
		return File{Name: name, Size: size, spool: spool}, nil
	}
}
