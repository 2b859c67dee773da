package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/term"

	"github.com/phrasemill/phrasemill/internal/disk"
	"github.com/phrasemill/phrasemill/internal/fault"
)

// namesFile reports whether the value of -o stands for a file, and not for standard output.
func namesFile(path string) bool { return path != "" && path != "-" }

func stdoutIsTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

// untilPipeCloses runs write. It is no failure if a reader that has seen enough, such as head, closes the pipe.
func untilPipeCloses(write func() error) error {
	signal.Ignore(syscall.SIGPIPE)
	if err := write(); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// writeFile writes data as writeOutput does.
func writeFile(path string, data []byte) error {
	return writeOutput(io.Discard, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// writeOutput passes write the file that -o names, or stdout if path is empty or "-". A regular file
// appears whole or not at all.
func writeOutput(stdout io.Writer, path string, write func(io.Writer) error) error {
	if !namesFile(path) {
		return write(stdout)
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fault.Inputf("-o %s is a folder: name a file", path)
	case err == nil && isStdout(info):
		// Replacing the file behind /dev/stdout would lose what the shell had put there.
		return write(stdout)
	case err == nil && !info.Mode().IsRegular():
		// A pipe or a device such as /dev/null must be written, not replaced.
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return fault.Inputf("-o: %w", err)
		}
		return errors.Join(write(f), f.Close())
	}
	target, err := outputTarget(path)
	if err != nil {
		return err
	}
	f, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return fault.Inputf("cannot write %s: %w", path, err)
	}
	defer func() { _ = f.Cleanup() }()
	if err := write(f); err != nil {
		return err
	}
	if err := f.CloseAtomicallyReplace(); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func isStdout(info os.FileInfo) bool {
	stdout, err := os.Stdout.Stat()
	return err == nil && os.SameFile(info, stdout)
}

// outputTarget returns the file that path leads to through any links, unless that is in a build.
func outputTarget(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		// The file does not exist yet, but its folder must.
		dir, name := filepath.Split(path)
		dir, err = filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", fault.Inputf("cannot write %s: %w", path, err)
		}
		target = filepath.Join(dir, name)
	}
	if build := disk.BuildAround(filepath.Dir(target)); build != "" {
		return "", fault.Inputf("-o %s is inside the build %s, and a build never changes: name a file elsewhere",
			path, build)
	}
	return target, nil
}
