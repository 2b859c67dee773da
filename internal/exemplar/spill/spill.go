// Package spill keeps records in a scratch file, so that the system decides how many of them stay in memory.
package spill

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// File is written once, then sealed, and then read by any number of goroutines.
type File struct {
	file   *os.File
	writer *bufio.Writer
	ends   []int64
	size   int64
	mapped []byte
}

// Attach makes an empty *sse.Builder keep its sentences in a file, which must be sealed before Build. Package sse
// sets it, so that it need not export a function that only this module can call.
var Attach func(builder any, file *File)

// Create makes a file without a name in a folder, or for "" in the system's.
func Create(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, "phrasemill-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{file: file, writer: bufio.NewWriterSize(file, 1<<20)}, nil
}

// Len returns the number of records.
func (f *File) Len() int { return len(f.ends) }

// Append adds a record. Seal reports whether that failed.
func (f *File) Append(record []byte) {
	_, _ = f.writer.Write(record)
	f.size += int64(len(record))
	f.ends = append(f.ends, f.size)
}

// Seal ends the writing.
func (f *File) Seal() error {
	err := f.writer.Flush()
	if err == nil && f.size > 0 {
		f.mapped, err = unix.Mmap(int(f.file.Fd()), 0, int(f.size), unix.PROT_READ, unix.MAP_SHARED)
	}
	if err != nil {
		return fmt.Errorf("writing to the scratch folder: %w", err)
	}
	return nil
}

// At returns a record, which is valid until Close.
func (f *File) At(i int) []byte {
	if i == 0 {
		return f.mapped[:f.ends[0]]
	}
	return f.mapped[f.ends[i-1]:f.ends[i]]
}

// Close frees the file's space.
func (f *File) Close() (err error) {
	if f.mapped != nil {
		err = unix.Munmap(f.mapped)
		f.mapped = nil
	}
	return errors.Join(err, f.file.Close())
}
