package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/shard"
)

// A chunk ends after a pair whose hash is a multiple of chunkModulus, so an inserted, edited or
// removed row moves few boundaries. Chunks average minChunkRows + chunkModulus rows.
const (
	minChunkRows  = 128
	chunkModulus  = 512
	maxChunkRows  = 2048
	maxChunkBytes = 8 << 20
)

// ingest reads all inputs into the spool. Whatever makes an input unreadable shows here, before any
// costly work.
func (r *run) ingest(ctx context.Context) error {
	if err := r.detect(ctx); err != nil {
		return err
	}
	for _, in := range r.manifest.Inputs {
		r.log.Printf("%s: %s", in.Files[0].Path, summarize(in.Detected))
	}
	if r.guessed && r.analyser.Language == language.Chinese {
		r.log.Printf("the text is Chinese, so it is read as with --lang zh")
	}
	if err := r.cut(ctx, r.spoolFile); err != nil {
		return err
	}
	if err := r.recheckInputs(); err != nil {
		return err
	}
	return r.saveAttempt()
}

func summarize(detected map[string]string) string {
	var parts []string
	for _, name := range []string{"format", "compression", "encoding", "columns", "notes"} {
		if detected[name] != "" {
			parts = append(parts, detected[name])
		}
	}
	return strings.Join(parts, "; ")
}

// cut writes the inputs' rows to spool as chunks.
func (r *run) cut(ctx context.Context, spool io.Writer) error {
	task := r.log.Start("ingest", "rows", 0)
	c := cutter{run: r, spool: spool}
	for i, in := range r.inputs {
		if err := c.begin(ctx, i); err != nil {
			return err
		}
		var usable, foreign int
		for row, err := range r.rows(ctx, in) {
			if err == nil {
				err = c.add(i, &row)
			}
			if err != nil {
				return err
			}
			if row.Status == ingest.Usable && r.guessed {
				if usable++; language.Guess(row.Source) != r.analyser.Language {
					foreign++
				}
			}
			task.Add(1)
		}
		if 2*foreign > usable {
			return r.errOtherLanguage(in)
		} else if 20*foreign > usable {
			r.warnf("%d of the %d rows of %s seem to be in another language, and are read as with --lang %s: prepare each language on its own",
				foreign, usable, validName(in.Name), r.Lang)
		}
	}
	if err := c.endChunk(); err != nil {
		return err
	}
	task.Done()
	return nil
}

type cutter struct {
	run           *run
	spool         io.Writer
	written       int64
	split         string
	segmented     bool
	rows          int
	pairs, places encoder
}

// begin starts an input. Its rows join the open chunk if they are of the same split and kind.
func (c *cutter) begin(ctx context.Context, input int) error {
	split := c.run.inputs[input].split
	segmented, err := c.run.isSegmented(ctx, input)
	if err == nil && (split != c.split || segmented != c.segmented) {
		err = c.endChunk()
	}
	c.split, c.segmented = split, segmented
	return err
}

func (c *cutter) add(input int, row *ingest.Row) error {
	at, boundary := place{input: input, line: row.Line}, false
	switch row.Status {
	case ingest.Rejected:
		at.reason, at.detail, at.text = shard.ReasonRejected, row.Reason, row.Text
	case ingest.NotParaphrase:
		at.reason, at.detail, at.text = shard.ReasonNotParaphrase, row.Reason, row.Source+"\t"+row.Target
		// Such a row is not parsed, but one that could not be counts as rejected all the same.
		if problem := cmp.Or(c.tooLong("source", row.Source), c.tooLong("target", row.Target)); problem != "" {
			at.reason, at.detail = shard.ReasonRejected, problem
		}
	case ingest.Usable:
		start := len(c.pairs)
		pair{row.Source, row.Target, row.Exemplar, row.SourceTree, row.TargetTree}.encode(&c.pairs)
		c.rows++
		boundary = c.rows == c.run.chunkRows || (c.rows >= minChunkRows && xxh3.Hash(c.pairs[start:])%chunkModulus == 0)
	}
	at.encode(&c.places)
	if boundary || max(len(c.pairs), len(c.places)) >= maxChunkBytes {
		return c.endChunk()
	}
	return nil
}

func (c *cutter) tooLong(side, text string) string {
	if len(text) > parse.MaxTokens {
		if err := parse.CheckLength(len(c.run.analyser.Tokenize(text))); err != nil {
			return fmt.Sprintf("%s: %v", side, err)
		}
	}
	return ""
}

func (c *cutter) endChunk() error {
	if len(c.places) == 0 {
		return nil
	}
	r, digest := c.run, cache.KeyOf(string(c.pairs))
	done := &chunk{split: c.split, segmented: c.segmented, rows: c.rows}
	done.parseKey = r.key("parse", r.manifest.Fingerprints.Parser, fmt.Sprint(c.segmented), digest.String())
	done.pairs = extent{c.written, int64(len(c.pairs))}
	done.places = extent{c.written + done.pairs.size, int64(len(c.places))}
	n, err := c.spool.Write(append(c.pairs, c.places...))
	if err != nil {
		return fmt.Errorf("copying the input to the cache's disk: %w", err)
	}
	r.chunks = append(r.chunks, done)
	c.written, c.rows, c.pairs, c.places = c.written+int64(n), 0, c.pairs[:0], c.places[:0]
	return nil
}
