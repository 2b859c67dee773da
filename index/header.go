package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// formatVersion is the version of the indexes that this package writes and reads.
const formatVersion = 1

const headerName = "index.json"

// header is the content of index.json. It is written last, so a folder without it is no index.
type header struct {
	Version int `json:"format_version"`
	Info        // a copy of the store's record, for people and scripts
	// Badger panics on some damaged tables, on goroutines of its own, so each file is checked before
	// Badger sees it. CRC-32C runs at the speed of reading.
	Files map[string]uint32 `json:"crc32c"`
}

// damaged returns the error for an index that is not whole. The cause is formatted as by fmt.Errorf.
func damaged(dir, format string, args ...any) error {
	return fault.Inputf("the index in %s is damaged: %w; run 'phrasemill prepare' or 'phrasemill index' again",
		dir, fmt.Errorf(format, args...))
}

func parseHeader(dir string) (*header, error) {
	data, err := os.ReadFile(filepath.Join(dir, headerName))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fault.Inputf("there is no index in %s: it has no %s; make one with 'phrasemill prepare'",
			dir, headerName)
	} else if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	var h header
	switch err := json.Unmarshal(data, &h); {
	case h.Version > formatVersion:
		return nil, fault.Inputf("the index in %s has format version %d, "+
			"and the newest that this phrasemill reads is %d: upgrade phrasemill", dir, h.Version, formatVersion)
	case err != nil:
		return nil, damaged(dir, "%s: %w", headerName, err)
	case h.Version < 1 || len(h.Files) == 0:
		return nil, damaged(dir, "%s has no version or lists no files", headerName)
	}
	return &h, nil
}

// readHeader reads the header, and checks the files that it lists.
func readHeader(dir string) (*header, error) {
	h, err := parseHeader(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(h.Files)) {
		if name != filepath.Base(name) {
			return nil, damaged(dir, "the file %q is not in its folder", name)
		}
		switch sum, err := checksum(filepath.Join(dir, name)); {
		case errors.Is(err, os.ErrNotExist):
			return nil, damaged(dir, "%s is missing", name)
		case err != nil:
			return nil, fault.Inputf("%w", err)
		case sum != h.Files[name]:
			return nil, damaged(dir, "%s does not match its checksum", name)
		}
	}
	return h, nil
}

func checksum(path string) (uint32, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	sum := crc32.New(castagnoli)
	_, err = io.Copy(sum, f)
	return sum.Sum32(), errors.Join(err, f.Close())
}

func (h header) write(dir string) error {
	data, err := json.MarshalIndent(h, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, headerName), append(data, '\n'), 0o666)
}
