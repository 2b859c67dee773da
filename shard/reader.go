package shard

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// maxMetadata bounds the header of a batch, which takes under 4 KiB for the columns of Row.
const maxMetadata = 1 << 20

// Read returns the rows of the shard at s.Path under dir. It checks the file's hash before the first
// row, so that no row of a cut or changed shard is ever returned, and the count after the last. An
// error ends the sequence.
//
// Rows may be kept, but the rows of a batch share memory: to keep a few of many, clone their fields.
func Read(dir string, s Shard) iter.Seq2[Row, error] {
	return decodeChecked(dir, s.File, func(r *io.SectionReader, yield func(Row, error) bool) error {
		stream, err := ipc.NewReader(r, ipc.WithMetadataSizeLimit(maxMetadata), ipc.WithBodySizeLimit(r.Size()))
		if err != nil {
			return err
		}
		defer stream.Release()
		count := int64(0)
		for stream.Next() {
			rows, err := columns.Decode(stream.RecordBatch())
			if err != nil {
				return err
			}
			count += int64(len(rows))
			for i := range rows {
				if !yield(rows[i], nil) {
					return nil
				}
			}
		}
		if stream.Err() == nil && count != s.Rows {
			return fmt.Errorf("it has %d rows, and the manifest says %d", count, s.Rows)
		}
		return stream.Err()
	})
}

// decodeChecked returns what decode finds in a file whose hash is right. Once yield returns false,
// decode must return nil.
func decodeChecked[T any](dir string, want File,
	decode func(r *io.SectionReader, yield func(T, error) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := withChecked(dir, want, func(r *io.SectionReader) error { return decode(r, yield) })
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

// withChecked passes the file to use, from its start, if its hash is right.
func withChecked(dir string, want File, use func(*io.SectionReader) error) error {
	if err := want.checkPath(); err != nil {
		return fault.Inputf("%s: %w", dir, err)
	}
	path := filepath.Join(dir, filepath.FromSlash(want.Path))
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return damaged(path, errors.New("it is missing"))
	} else if err != nil {
		return fault.Inputf("%w", err)
	}
	defer func() { _ = f.Close() }()
	hash := sha256.New()
	size, err := io.Copy(hash, f)
	switch {
	case err != nil:
		return fault.Inputf("%w", err)
	case hex.EncodeToString(hash.Sum(nil)) == want.SHA256:
		err = use(io.NewSectionReader(f, 0, size))
	case size != want.Size:
		err = fmt.Errorf("it has %d bytes, and the manifest says %d", size, want.Size)
	default:
		err = errors.New("its SHA-256 is not the manifest's")
	}
	if err != nil {
		return damaged(path, err)
	}
	return nil
}

func damaged(path string, cause error) error {
	return fault.Inputf("%s is damaged: %w; restore the build from a copy, or run 'phrasemill prepare' again",
		path, cause)
}
