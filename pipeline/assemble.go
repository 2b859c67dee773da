package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/syntax"
)

// plannedShard is a shard with the rows that go into it. Shards have a fixed number of rows, so they
// do not depend on where chunks end.
type plannedShard struct {
	shard.Shard
	parts []part
}

// part is the kept rows of a chunk from one number up to another.
type part struct {
	chunk    *chunk
	from, to int
}

func (r *run) planShards() []*plannedShard {
	var all []*plannedShard
	for _, split := range splits {
		number, room := 0, 0
		for _, c := range r.chunks {
			for from := 0; c.split == split && from < c.keptRows; {
				if room == 0 {
					name := fmt.Sprintf("%s-%05d.arrow", split, number)
					all = append(all, &plannedShard{Shard: shard.Shard{File: shard.File{Path: name}, Split: split}})
					number, room = number+1, r.ShardRows
				}
				n, last := min(room, c.keptRows-from), all[len(all)-1]
				last.parts = append(last.parts, part{c, from, from + n})
				from, room = from+n, room-n
			}
		}
	}
	return all
}

// assemble writes the shards. TF-IDF, TextRank and the synonyms are computed here and not cached,
// since that costs little more than reading them back would.
func (r *run) assemble(ctx context.Context) error {
	planned := r.planShards()
	_, rows := r.keptChunks()
	task := r.log.Start("assemble", "rows", rows)
	err := each(ctx, r.workers, planned, func(ctx context.Context, s *plannedShard) error {
		file, err := os.Create(filepath.Join(r.draft.Path, s.Path))
		if err != nil {
			return err
		}
		return errors.Join(r.writeShard(ctx, file, s, task), file.Close())
	})
	if err != nil {
		return err
	}
	for _, s := range planned {
		r.manifest.Shards = append(r.manifest.Shards, s.Shard)
	}
	task.Done()
	return nil
}

func (r *run) writeShard(ctx context.Context, file io.Writer, s *plannedShard, task *progress.Task) error {
	w, a := shard.NewWriter(file), assembler{run: r}
	for _, p := range s.parts {
		pairs, err := r.keptPairs(ctx, p.chunk)
		if err = firstOf(ctx, err); err != nil {
			return err
		}
		found, err := r.exemplars(p.chunk, pairs)
		if err != nil {
			return err
		}
		ranked, err := r.keyBERTWords(ctx, p.chunk, pairs)
		if err != nil {
			return err
		}
		for i := p.from; i < p.to; i++ {
			row := a.row(&pairs[i], found[sse.Truncated][i], found[sse.POS][i])
			row.KeywordsKeyBERT = ranked[i]
			if err := w.Write(&row); err != nil {
				return err
			}
		}
		task.Add(p.to - p.from)
	}
	written, err := w.Finish()
	s.Size, s.SHA256, s.Rows = written.Size, written.SHA256, written.Rows
	return err
}

// assembler makes rows, and reuses its memory from one to the next.
type assembler struct {
	*run
	source, target []syntax.Token
}

func (a *assembler) row(p *parsedPair, byTree, byPOS sse.Match) shard.Row {
	a.source, a.target = p.source.tokens(a.source), p.target.tokens(a.target)
	shape, tokens, from := &p.target, a.target, shard.FromTarget
	if p.exemplar.text != "" {
		shape, tokens, from = &p.exemplar, p.exemplar.tokens(nil), shard.FromExemplar
	}
	if p.target.tree == "" || shape.tree == "" || (from == shard.FromTarget && a.dictionary.NumKeys(sse.Truncated) == 0) {
		byTree = byPOS
	}
	pairs := synonyms.Find(a.Thesaurus, a.source, a.MaxSynonyms)
	row := shard.Row{
		ID:     rowID(p),
		Source: p.source.text, SourceTokens: syntax.Words(a.source), SourceTree: p.source.tree,
		Target: p.target.text, TargetTokens: syntax.Words(a.target), TargetTree: p.target.tree,

		POS: shape.pos, LCT: shape.lct, LCTTruncated: shape.truncated, Template: syntax.Template(tokens), ConditionsFrom: from,

		Exemplar: byTree.Text, ExemplarDistance: float32(byTree.Distance()),
		ExemplarByPOS: byPOS.Text, ExemplarByPOSDistance: float32(byPOS.Distance()),

		Synonyms: pairs.Synonyms, SynonymPositions: pairs.Positions, SynonymLabels: pairs.Labels,
	}
	candidates := keywords.Candidates(a.target, a.source)
	if a.uses(methodTFIDF) {
		row.KeywordsTFIDF = keywords.Words(a.frequencies.TFIDF(candidates))
	}
	if a.uses(methodTextRank) {
		row.KeywordsTextRank = keywords.Words(keywords.TextRank(a.target, candidates))
	}
	return row
}

// rowID is the first 80 bits of the SHA-256 of the row's own sentences, with tabs between them.
// Users store IDs, so this must not change.
func rowID(p *parsedPair) string {
	text := p.source.text + "\t" + p.target.text
	if p.exemplar.text != "" {
		text += "\t" + p.exemplar.text
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}
