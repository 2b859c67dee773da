package pipeline

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

// buildFile is a file of the draft, other than a shard, that is being written.
type buildFile struct {
	*bufio.Writer
	name string
	file *os.File
}

func (r *run) create(name string) (*buildFile, error) {
	file, err := os.Create(filepath.Join(r.draft.Path, name))
	return &buildFile{bufio.NewWriterSize(file, 64<<10), name, file}, err
}

func (f *buildFile) writeJSON(value any) error {
	encoder := json.NewEncoder(f)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// abandon closes the file, if finish has not.
func (f *buildFile) abandon() { _ = f.file.Close() }

// finish closes a file and enters it in the manifest.
func (r *run) finish(f *buildFile) error {
	if err := errors.Join(f.Flush(), f.file.Close()); err != nil {
		return err
	}
	return r.enter(f.name)
}

func (r *run) enter(name string) error {
	file, err := os.Open(filepath.Join(r.draft.Path, filepath.FromSlash(name)))
	if err != nil {
		return err
	}
	h := sha256.New()
	size, err := io.Copy(h, file)
	r.manifest.Files = append(r.manifest.Files, shard.File{Path: name, Size: size, SHA256: hex.EncodeToString(h.Sum(nil))})
	return errors.Join(err, file.Close())
}

func (r *run) writeIndex(ctx context.Context) error {
	d := r.dictionary
	contents := index.Contents{Dictionary: d, Parser: r.manifest.Fingerprints.Parser, Pairs: &r.pairs}
	if r.current != nil {
		contents.Earlier = filepath.Join(r.dir.Build(r.dir.Current()), index.Folder)
	}
	if err := contents.Write(ctx, filepath.Join(r.draft.Path, index.Folder)); err != nil {
		return err
	}
	r.manifest.Index = shard.IndexSize{
		Sentences: int64(d.Len()), TruncatedKeys: int64(d.NumKeys(sse.Truncated)), POSKeys: int64(d.NumKeys(sse.POS)),
	}
	return fs.WalkDir(os.DirFS(r.draft.Path), index.Folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return r.enter(name)
	})
}

// publish writes the manifest, checks the draft as a reader would, and makes it the current build.
func (r *run) publish(ctx context.Context) error {
	m := &r.manifest
	m.FormatVersion, m.ID, m.Previous = shard.FormatVersion, r.draft.ID, r.site.currentID()
	m.Created = time.Now().UTC().Truncate(time.Second)
	slices.SortFunc(m.Files, func(a, b shard.File) int { return strings.Compare(a.Path, b.Path) })
	data, err := m.Encode()
	if err == nil {
		err = os.WriteFile(filepath.Join(r.draft.Path, shard.ManifestName), data, 0o666)
	}
	if err != nil {
		return err
	}
	if err := r.site.publish(ctx, r.draft, m); err != nil {
		return err
	}
	r.site.forgetFailure(ctx)
	return nil
}
