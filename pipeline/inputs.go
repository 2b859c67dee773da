package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

// input is a corpus of one split. Its place among a run's inputs is its place in the manifest.
type input struct {
	ingest.Input
	split  string
	corpus *ingest.Corpus // once it is detected
}

// findInputs expands the inputs and hashes their files. The held-out splits come first, since the
// training rows are screened against them.
func (r *run) findInputs(ctx context.Context, expander *ingest.Expander) error {
	for _, split := range []struct {
		name string
		args []string
	}{{shard.Dev, r.Dev}, {shard.Test, r.Test}, {shard.Train, r.Train}} {
		found, err := expander.Expand(ctx, split.args...)
		if err != nil {
			return err
		}
		for _, in := range found {
			entry := shard.Input{Split: split.name}
			for _, file := range in.Files {
				sum, err := hashInput(file)
				if err = firstOf(ctx, err); err != nil {
					return err
				}
				entry.Files = append(entry.Files, shard.File{Path: validName(file.Name), Size: file.Size, SHA256: sum})
			}
			r.inputs, r.manifest.Inputs = append(r.inputs, input{Input: in, split: split.name}), append(r.manifest.Inputs, entry)
		}
	}
	return nil
}

// recheckInputs makes sure that the rows which were read are those of the hashes in the manifest. A
// file that is written over in place keeps its identity, and may keep its size.
func (r *run) recheckInputs() error {
	for i, in := range r.inputs {
		for j, file := range in.Files {
			sum, err := hashInput(file)
			if err != nil {
				return err
			}
			if sum != r.manifest.Inputs[i].Files[j].SHA256 {
				return fault.Inputf("%s: the file was written over during the run; run again", file.Name)
			}
			if endsMidLine(file) {
				r.warnf("%s was being written during the run, and its last row may be cut off", validName(file.Name))
			}
		}
	}
	return nil
}

// endsMidLine reports whether a file has grown since it was found, and was then in the middle of a line.
func endsMidLine(file ingest.File) bool {
	if info, err := os.Stat(file.Name); err != nil || !info.Mode().IsRegular() || info.Size() <= file.Size || file.Size == 0 {
		return false
	}
	now, err := os.Open(file.Name)
	if err != nil {
		return false
	}
	defer func() { _ = now.Close() }()
	var around [2]byte
	_, err = now.ReadAt(around[:], file.Size-1)
	return err == nil && !bytes.ContainsAny(around[:], "\r\n")
}

// validName returns a file's name as JSON can hold it.
func validName(name string) string { return strings.ToValidUTF8(name, "\ufffd") }

// firstOf prefers an interruption to the error that it may have caused.
func firstOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func hashInput(file ingest.File) (string, error) {
	content, err := file.Open()
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	h := sha256.New()
	if _, err := io.Copy(h, content); err != nil {
		return "", fault.Inputf("%s: %w", file.Name, err)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// detect finds out how each input is written, so that a wrong column stops the run before any work.
func (r *run) detect(ctx context.Context) (err error) {
	for i := 0; i < len(r.inputs) && err == nil; i++ {
		err = r.detectInput(ctx, i)
	}
	return err
}

func (r *run) detectInput(ctx context.Context, i int) (err error) {
	in, options := &r.inputs[i], r.Reading
	options.HeldOut = in.split != shard.Train
	switch {
	case in.corpus != nil:
	case r.manifest.IndexOnly:
		in.corpus, err = ingest.OpenLines(ctx, in.Input, options.Encoding)
	default:
		in.corpus, err = ingest.Open(ctx, in.Input, options)
	}
	if err == nil {
		r.manifest.Inputs[i].Detected = detected(in.corpus.Description())
	}
	return err
}

func detected(about ingest.Description) map[string]string {
	var columns []string
	for _, c := range about.Columns {
		if c.Name == "" {
			c.Name = fmt.Sprint(c.Number)
		}
		columns = append(columns, c.Role+"="+c.Name)
	}
	all := map[string]string{
		"format": about.Format, "compression": about.Compression, "encoding": about.Encoding, "delimiter": about.Delimiter,
		"quoting": about.Quoting, "sheet": about.Sheet, "columns": strings.Join(columns, ","), "notes": strings.Join(about.Notes, "; "),
	}
	for name, value := range all {
		if value == "" {
			delete(all, name)
		}
	}
	return all
}
