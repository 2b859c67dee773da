package prepare

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// assembleStage writes the shards. A new column is filled in by rowMaker.row.
var assembleStage = Stage{
	Name: "assemble",
	Pieces: func(w *Workspace) (rows []int) {
		for _, s := range w.shards() {
			rows = append(rows, s.rows)
		}
		return rows
	},
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		plan := w.shards()[piece.Number]
		file, err := os.Create(filepath.Join(piece.Dir, plan.name))
		if err != nil {
			return Output{}, err
		}
		writer := shard.NewWriter(file)
		if err := writeRows(ctx, w, plan.parts, writer, piece.Progress); err != nil {
			return Output{}, errors.Join(err, file.Close())
		}
		written, err := writer.Finish()
		written.Path, written.Split = plan.name, plan.split
		return Output{Shards: []shard.Shard{written}}, errors.Join(err, file.Close())
	},
	skip: needsPairs,
}

// plannedShard is a shard with the rows that go into it.
type plannedShard struct {
	name, split string
	rows        int
	parts       []part
}

// part is the kept rows of a chunk from one number up to another.
type part struct {
	chunk    *chunk
	from, to int
}

func (w *Workspace) shards() []plannedShard {
	planned, _ := w.Loaded.shards.Get(func() ([]plannedShard, error) {
		return planShards(w.Job.Chunks, w.Config.ShardRows), nil
	})
	return planned
}

// planShards gives each shard a fixed number of rows, so that the shards do not depend on where chunks end.
func planShards(chunks []*chunk, shardRows int) []plannedShard {
	var all []plannedShard
	for _, split := range splits {
		var shards []plannedShard
		for _, c := range chunks {
			for from := 0; c.Split == split && from < c.KeptRows; {
				if len(shards) == 0 || shards[len(shards)-1].rows == shardRows {
					name := fmt.Sprintf("%s-%05d.arrow", split, len(shards))
					shards = append(shards, plannedShard{name: name, split: split})
				}
				last := &shards[len(shards)-1]
				n := min(shardRows-last.rows, c.KeptRows-from)
				last.parts = append(last.parts, part{c, from, from + n})
				last.rows += n
				from += n
			}
		}
		all = append(all, shards...)
	}
	return all
}

func writeRows(ctx context.Context, w *Workspace, parts []part, writer *shard.Writer, progress *progress.Task) error {
	m, err := w.merged(ctx, nil)
	if err != nil {
		return err
	}
	maker := rowMaker{
		config: &w.Config, frequencies: &m.frequencies,
		corpusNames: w.Job.CorpusNames, searchedByTree: m.dictionary.NumKeys(sse.Truncated) > 0,
	}
	load := w.candidatesWithoutPlaces
	if len(w.Config.Corpora) > 0 || w.Config.keepsColumns() {
		load = w.candidates
	}
	for _, p := range parts {
		rows, err := load(ctx, p.chunk)
		if err != nil {
			return err
		}
		rows = onlyKept(p.chunk, rows)
		pairs := make([]parsedPair, len(rows))
		for i := range rows {
			pairs[i] = *rows[i].parsedPair
		}
		found, _, err := w.exemplars(m, p.chunk, pairs)
		if err != nil {
			return err
		}
		ranked, err := w.keyBERTWords(ctx, p.chunk, pairs)
		if err != nil {
			return err
		}
		synonymsOf, err := w.synonymFinder(ctx, p.chunk, pairs)
		if err != nil {
			return err
		}
		for i := p.from; i < p.to; i++ {
			row := maker.row(&rows[i], found.by[sse.Truncated][i], found.by[sse.POS][i])
			row.KeywordsKeyBERT = ranked[i]
			synonyms := synonymsOf(i, maker.source)
			row.Synonyms, row.SynonymPositions, row.SynonymLabels = synonyms.Synonyms, synonyms.Positions, synonyms.Labels
			if err := writer.Write(&row); err != nil {
				return err
			}
		}
		progress.Add(p.to - p.from)
	}
	return nil
}

// rowMaker fills in the columns of rows. TF-IDF and TextRank are computed here and not cached, since that
// costs little more than reading them back would.
type rowMaker struct {
	config         *Config
	frequencies    *keywords.Frequencies
	corpusNames    []string
	searchedByTree bool // the dictionary has trees

	source, target []syntax.Token // memory that one row leaves to the next
}

func (m *rowMaker) row(p *candidate, byTree, byPOS sse.Match) shard.Row {
	m.source = p.source.tokens(m.source)
	m.target = p.target.tokens(m.target)
	shape, shapeTokens, from := &p.target, m.target, shard.FromTarget
	if p.exemplar.text != "" {
		shape, from = &p.exemplar, shard.FromExemplar
		shapeTokens = p.exemplar.tokens(nil)
	}
	if p.target.tree == "" || shape.tree == "" || (from == shard.FromTarget && !m.searchedByTree) {
		byTree = byPOS
	}
	row := shard.Row{
		ID:     rowID(p.parsedPair),
		Source: p.source.text, SourceTokens: syntax.Words(m.source), SourceTree: p.source.tree,
		Target: p.target.text, TargetTokens: syntax.Words(m.target), TargetTree: p.target.tree,

		POS: shape.pos, LCT: shape.lct, LCTTruncated: shape.truncated,
		Template: syntax.Template(shapeTokens), ConditionsFrom: from,

		Exemplar: byTree.Text, ExemplarDistance: float32(byTree.Distance()),
		ExemplarByPOS: byPOS.Text, ExemplarByPOSDistance: float32(byPOS.Distance()),

		Meaning: p.meaning.score, Corpus: m.corpusNames[p.input],
	}
	if m.config.keepsColumns() {
		row.Metadata = map[string]string{}
		// This fails only for the empty text of an input that has none of the columns.
		_ = json.Unmarshal([]byte(p.metadata), &row.Metadata)
	}
	candidates := keywords.Candidates(m.target, m.source)
	if m.config.uses(methodTFIDF) {
		row.KeywordsTFIDF = keywords.Words(m.frequencies.TFIDF(candidates))
	}
	if m.config.uses(methodTextRank) {
		row.KeywordsTextRank = keywords.Words(keywords.TextRank(m.target, candidates))
	}
	return row
}

// rowID is the first 80 bits of the SHA-256 of the row's own sentences, with tabs between them. Users store IDs, so
// this must not change.
func rowID(p *parsedPair) string {
	text := p.source.text + "\t" + p.target.text
	if p.exemplar.text != "" {
		text += "\t" + p.exemplar.text
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}
