package prepare

import (
	"fmt"
	"io"
)

// The spool is a scratch file that holds the input once it has been read, so that later stages need neither the
// input files nor memory for all rows. The coordinator only appends to it.

// extent is a part of the spool.
type extent struct {
	Offset, Size int64
}

func (e extent) read(spool io.ReaderAt) (decoder, error) {
	data := make([]byte, e.Size)
	if _, err := spool.ReadAt(data, e.Offset); err != nil && e.Size > 0 {
		return "", fmt.Errorf("reading the input back from the cache: %w", err)
	}
	return decoderOf(data), nil
}

type spoolWriter struct {
	file io.Writer
	size *int64
}

func (s spoolWriter) add(data []byte) (extent, error) {
	if _, err := s.file.Write(data); err != nil {
		return extent{}, fmt.Errorf("copying the input to the cache's disk: %w", err)
	}
	added := extent{*s.size, int64(len(data))}
	*s.size += added.Size
	return added, nil
}
