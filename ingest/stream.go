package ingest

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	headBytes     = 64 << 10
	maxZstdWindow = 128 << 20 // what zstd --long uses
	zipMagic      = "PK\x03\x04"
)

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

// stream is a file's content after decompression.
type stream struct {
	io.Reader
	compression string
	close       func()
}

var (
	bzip2Magic = regexp.MustCompile(`^BZh[1-9]1AY&SY`)
	// pzstd starts a file with a skippable frame.
	zstdSkippable = regexp.MustCompile(`^[P-_]\*M\x18`)
)

func openStream(ctx context.Context, file File) (*stream, error) {
	raw, err := file.open()
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(raw, headBytes)
	s := &stream{Reader: buffered, close: func() { _ = raw.Close() }}
	// An error here comes again with the first read.
	magic, _ := buffered.Peek(10)
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		s.compression = "gzip"
		s.Reader, err = gzip.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")), zstdSkippable.Match(magic):
		s.compression = "zstd"
		window := zstd.WithDecoderMaxWindow(maxZstdWindow)
		s.Reader, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), window)
	case bzip2Magic.Match(magic):
		s.compression = "bzip2"
		s.Reader = bzip2.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte(zipMagic)):
		member := onlyMember(raw)
		if member != nil {
			s.compression = "zip"
			s.Reader, err = member.Open()
		}
	case len(magic) < 4 && binaryName.MatchString(file.Name):
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		s.close()
		return nil, readError(file, err)
	}
	s.Reader = cancellable{ctx, s.Reader}
	return s, nil
}

// onlyMember returns the file of a zip archive that holds just one, as downloads often do.
func onlyMember(raw openFile) *zip.File {
	archive, err := zip.NewReader(raw, raw.Size())
	if err != nil {
		return nil
	}
	members := slices.DeleteFunc(archive.File, func(f *zip.File) bool {
		return strings.HasSuffix(f.Name, "/") || strings.HasPrefix(path.Base(f.Name), ".")
	})
	if len(members) != 1 {
		return nil
	}
	return members[0]
}

// readError words a failure to read or unpack a file. It returns nil for nil.
func readError(file File, err error) error {
	switch {
	case err == nil, fault.Status(err) == fault.StatusInput:
		return err
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.Inputf("%s: the file is cut off (unexpected EOF); copy or write it again", file.Name)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fault.Inputf("%s: the zstd window is over the limit of %d MiB; decompress the file first",
			file.Name, maxZstdWindow>>20)
	}
	return fault.Inputf("%s: the file is cut off or damaged: %w", file.Name, err)
}

// readHead returns the start of a file's content, and how the file is compressed.
func readHead(ctx context.Context, file File) (head []byte, compression string, err error) {
	s, err := openStream(ctx, file)
	if err != nil {
		return nil, "", err
	}
	defer s.close()
	head, err = io.ReadAll(io.LimitReader(s, headBytes))
	return head, s.compression, readError(file, err)
}

// parquetStart wants a binary byte after the magic, since a text may start with the same letters.
var parquetStart = regexp.MustCompile(`(?s)^PAR1($|[\x00-\x08\x15]|.*\x00)`)

func containerOf(head []byte) string {
	switch {
	case parquetStart.Match(head):
		return "parquet"
	case bytes.HasPrefix(head, []byte(zipMagic)):
		return "zip"
	}
	return ""
}

// foreignFormats are files that get passed for a corpus, with what to do about each.
var foreignFormats = []struct {
	offset        int
	magic, advice string
}{
	{0, "\xfd7zXZ\x00", "an xz file; pipe it through xz -dc"},
	{0, "\x04\x22\x4d\x18", "an LZ4 file; pipe it through lz4 -dc"},
	{0, "\x1f\x8b", "compressed twice; decompress it first"},
	{0, "7z\xbc\xaf", "a 7z archive; unpack it first"},
	{257, "ustar\x00", "a tar archive; unpack it first"},
	{257, "ustar  \x00", "a tar archive; unpack it first"},
	{0, "\xd0\xcf\x11\xe0", "an old or password-protected Excel file; save it as xlsx without a password"},
	{0, "ARROW1\x00", "an Arrow file; save it as Parquet"},
	{0, "\xff\xff\xff\xff", "an Arrow stream or other binary data; save it as Parquet or text"},
	{0, "%PDF-", "a PDF file, not a corpus"},
	{0, "version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
	{0, "<!DOCTYPE ", "a web page, not a corpus"},
	{0, "<!doctype ", "a web page, not a corpus"},
	{0, "<html", "a web page, not a corpus"},
	{0, "<?xml ", "an XML file; save it as a table or as JSON Lines"},
}

func refuseForeign(file File, head []byte) error {
	container := containerOf(head)
	if container != "" {
		return fault.Inputf("%s: this is a %s file, not lines of text", file.Name, container)
	}
	for _, format := range foreignFormats {
		if len(head) > format.offset && bytes.HasPrefix(head[format.offset:], []byte(format.magic)) {
			return fault.Inputf("%s: this is %s", file.Name, format.advice)
		}
	}
	return nil
}

var (
	compressedName = regexp.MustCompile(`(?i)\.(gz|gzip|zst|zstd|bz2|zip)$`)
	binaryName     = regexp.MustCompile(compressedName.String() + `|\.(parquet|xlsx)$`)
)

// extension returns a file's extension in lower case, under that of its compression.
func (f File) extension() string {
	return strings.ToLower(filepath.Ext(compressedName.ReplaceAllString(f.Name, "")))
}
