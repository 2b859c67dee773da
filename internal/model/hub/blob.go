package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/internal/progress"
)

// quietSize is the size below which a download gets no progress bar.
const quietSize = 1 << 20

// store downloads a file to blob, which appears only when it is complete and checked. What an
// interrupted attempt or process received is kept beside it, and the next one goes on from there.
func (c *client) store(ctx context.Context, file remoteFile, blob, lockPath string) error {
	if err := os.MkdirAll(filepath.Dir(lockPath), 0o755); err != nil {
		return err
	}
	lock := flock.New(lockPath, flock.SetPermissions(0o664))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // The lock ends with the process in any case.
	if _, err := os.Stat(blob); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(blob), 0o755); err != nil {
		return err
	}
	partial, err := os.OpenFile(blob+".incomplete", os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	err = c.retry(ctx, func() error {
		if err := c.resume(ctx, file, partial); err != nil {
			return err
		}
		if err := file.verify(partial); err != nil {
			return transientError{error: errors.Join(err, partial.Truncate(0))}
		}
		return partial.Sync()
	})
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), blob)
}

// resume appends what partial still lacks.
func (c *client) resume(ctx context.Context, file remoteFile, partial *os.File) error {
	offset, err := partial.Seek(0, io.SeekEnd)
	if err != nil || (file.size >= 0 && offset >= file.size) {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %s", c.stallTimeout)) })
	defer stall.Stop()
	if file.size < 0 {
		offset = 0
	}
	response, err := c.send(ctx, http.MethodGet, file.address, offset)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		if err := partial.Truncate(0); err != nil {
			return err
		}
	default:
		return fmt.Errorf("the hub answers %s", response.Status)
	}

	var task *progress.Task
	if file.size >= quietSize {
		task = c.log.Start("downloading "+file.name, "bytes", response.ContentLength)
		defer task.Done()
	}
	buffer := make([]byte, 1<<18)
	for {
		n, err := response.Body.Read(buffer)
		stall.Reset(c.stallTimeout)
		if _, err := partial.Write(buffer[:n]); err != nil {
			return err
		}
		task.Add(n)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return transientError{error: fmt.Errorf("the download of %s broke off: %w", file.name, err)}
		}
	}
}

// verify checks the size and the hash. The hub's ETag is the SHA-256 of a large file, and Git's
// object id of a small one.
func (r remoteFile) verify(f *os.File) error {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if r.size >= 0 && size != r.size {
		return fmt.Errorf("%s has %d bytes instead of %d", r.name, size, r.size)
	}
	var digest hash.Hash
	switch len(r.etag) {
	case 2 * sha256.Size:
		digest = sha256.New()
	case 2 * sha1.Size:
		digest = sha1.New()
		digest.Write(fmt.Appendf(nil, "blob %d\x00", size))
	default:
		return nil
	}
	if _, err := io.Copy(digest, io.NewSectionReader(f, 0, size)); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != r.etag {
		return fmt.Errorf("%s arrived damaged: its hash is not the one that the hub gives", r.name)
	}
	return nil
}
