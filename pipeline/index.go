package pipeline

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

// Index is Prepare for plain sentences: it publishes a build that has an exemplar index and no shards. The
// inputs in Train have a sentence on each line, or with Paragraphs running text, and the manifest counts
// sentences as training rows. Dev, Test and Exemplars must be empty. The settings of columns, keywords,
// synonyms, shards and leaks are ignored.
func Index(ctx context.Context, config Config) (*Result, error) {
	if len(config.Dev)+len(config.Test) > 0 || config.Exemplars != "" {
		return nil, fault.Inputf("an index of plain sentences takes no --dev, --test or --exemplars")
	}
	r, err := newRun(config, true)
	if err != nil {
		return nil, err
	}
	return r.through(ctx,
		r.timed("ingest", r.ingest),
		r.timed("parse", r.parse),
		r.timed("screen", r.screen),
		r.timed("merge", r.merge),
		r.timed("index", r.writeIndex),
		r.saveRecord,
		r.timed("publish", r.publish),
	)
}

func commandOf(m *shard.Manifest) string {
	if m.IndexOnly {
		return "index"
	}
	return "prepare"
}

// checkKind keeps one command from replacing the other's build under its readers.
func (r *run) checkKind() error {
	if r.current != nil && r.current.IndexOnly != r.manifest.IndexOnly {
		return fault.Inputf("%s is the output of 'phrasemill %s', which 'phrasemill %s' does not replace: name another folder with -o",
			r.Output, commandOf(r.current), commandOf(&r.manifest))
	}
	return nil
}

// rows yields the rows of an input. A plain sentence is a pair without a target.
func (r *run) rows(ctx context.Context, in input) iter.Seq2[ingest.Row, error] {
	rows := in.corpus.Rows(ctx)
	if !r.manifest.IndexOnly {
		return rows
	}
	if r.Paragraphs {
		return sentencesOf(rows, r.analyser.Language, blockBytes)
	}
	return func(yield func(ingest.Row, error) bool) {
		for row, err := range rows {
			if row.Target = ""; !yield(row, err) {
				return
			}
		}
	}
}

// judgeSentence is judgePair for a plain sentence. Like the dictionary, it compares sentences as written.
func (s *judge) judgeSentence(at row, p *parsedPair) (reason, detail string) {
	if p.problem != "" {
		return shard.ReasonRejected, strings.TrimPrefix(p.problem, "source: ")
	}
	text := xxh3.HashString128(p.source.text)
	if other, ok := s.seen[text]; ok {
		return shard.ReasonDuplicate, fmt.Sprintf("the sentence repeats that at %s:%d", s.name(other.input), other.line)
	}
	s.seen[text] = at
	return "", ""
}
