package cluster

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/phrasemill/phrasemill/internal/prepare/parallel"
)

// spoolBlockBytes is the size of the files in which a store holds the spool. One has about 8,000 rows.
const spoolBlockBytes = 1 << 20

func spoolBlockName(block int64) string { return fmt.Sprintf("input-%d", block) }

// uploadSpool stores the blocks that hold the spool's bytes from one offset up to its size.
func uploadSpool(ctx context.Context, files sealedFiles, spool io.ReaderAt, from, size int64) error {
	var blocks []int64
	for block := from / spoolBlockBytes; from < size && block*spoolBlockBytes < size; block++ {
		blocks = append(blocks, block)
	}
	return parallel.Each(ctx, transfers, blocks, func(_ context.Context, block int64) error {
		data, err := io.ReadAll(io.NewSectionReader(spool, block*spoolBlockBytes, spoolBlockBytes))
		if err != nil {
			return err
		}
		return files.put(spoolBlockName(block), data)
	})
}

// storedSpool reads the spool from a job's files. It keeps the last block, since a task reads its chunks in order.
type storedSpool struct {
	files sealedFiles

	mu    sync.Mutex
	block int64
	data  []byte
}

func (s *storedSpool) ReadAt(p []byte, offset int64) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n < len(p) {
		block, within := offset/spoolBlockBytes, offset%spoolBlockBytes
		if s.data == nil || s.block != block {
			s.block = block
			s.data, err = s.files.get(spoolBlockName(block))
			if err != nil {
				return n, err
			}
		}
		if within >= int64(len(s.data)) {
			return n, io.ErrUnexpectedEOF
		}
		copied := copy(p[n:], s.data[within:])
		n += copied
		offset += int64(copied)
	}
	return n, nil
}
