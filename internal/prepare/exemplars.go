package prepare

import (
	"context"
	"fmt"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// exemplarsStage puts both exemplars of every kept row in the cache.
var exemplarsStage = Stage{
	Name:   "exemplars",
	Pieces: keptChunks,
	Work: func(ctx context.Context, w *Workspace, piece Piece) (Output, error) {
		c := w.Job.Chunks[piece.Number]
		defer piece.Progress.Add(c.KeptRows)
		m, err := w.merged(ctx, nil)
		if err != nil || c.KeptRows == 0 {
			return Output{}, err
		}
		if w.Cache.Has(exemplarsKey(c, m.key, w.Config.Rule)) {
			return Output{Cached: 1}, nil
		}
		pairs, err := w.keptPairs(ctx, c)
		if err != nil {
			return Output{}, err
		}
		_, work, err := w.exemplars(m, c, pairs)
		return work, err
	},
	skip: needsPairs,
	forecast: func(w *Workspace) (bool, string) {
		last := &w.Job.LastRun
		switch {
		case last.Program == "":
			return true, "all rows are searched: the cache has no earlier answers"
		case last.Program != Program() || last.Parser != w.Job.Fingerprints.Parser:
			return true, "all rows are searched: the program or the parser has changed"
		case last.Rule != w.Config.Rule:
			return true, "all rows are searched: --sse, --max-overlap or --seed has changed"
		}
		return true, "rows of new or changed chunks are searched, and the others are compared with the new " +
			"sentences alone"
	},
}

// matches holds an exemplar for each kept row of a chunk, by each kind of key. Their keys are empty.
type matches [2][]sse.Match

var keyKinds = [2]sse.By{sse.Truncated, sse.POS}

func exemplarsKey(c *chunk, dictionary cache.Key, rule sse.Rule) cache.Key {
	return keyOf("exemplars", c.ParseKey.String(), string(c.Kept), dictionary.String(), fmt.Sprint(rule))
}

// exemplars returns the exemplars of a chunk's kept pairs: from the cache, else from the last run's and a search of
// the sentences added since, else from a search of the whole dictionary. The output counts which it was.
func (w *Workspace) exemplars(m *merged, c *chunk, pairs []parsedPair) (matches, Output, error) {
	work := Output{Cached: 1}
	artifact, err := w.cached(exemplarsKey(c, m.key, w.Config.Rule), func() ([]byte, error) {
		if last := w.Job.LastRun.Dictionary; m.additions != nil && last != m.key {
			if earlier, ok := w.lookUp(exemplarsKey(c, last, w.Config.Rule)); ok {
				work = Output{Updated: 1}
				return updateExemplars(m.dictionary, m.additions, pairs, decodeMatches(earlier)).encode(), nil
			}
		}
		work = Output{Computed: 1}
		return chooseExemplars(m.dictionary, pairs).encode(), nil
	})
	return decodeMatches(artifact), work, err
}

// requests returns what each pair asks of the dictionary. A pair with its own exemplar asks nothing.
func requests(pairs []parsedPair) (rows [2][]sse.Row) {
	var tokens []syntax.Token
	for i := range pairs {
		p := &pairs[i]
		tokens = p.target.tokens(tokens)
		row := sse.Row{Source: p.source.text, Target: p.target.text, Tokens: syntax.Words(tokens)}
		for _, by := range keyKinds {
			if p.exemplar.text == "" {
				row.Key = p.target.key(by)
			}
			rows[by] = append(rows[by], row)
		}
	}
	return rows
}

func chooseExemplars(dictionary *sse.Dictionary, pairs []parsedPair) (found matches) {
	rows := requests(pairs)
	for _, by := range keyKinds {
		found[by] = dictionary.Choose(by, rows[by])
		for i := range pairs {
			if p := &pairs[i]; p.exemplar.text != "" {
				d := nearest.Between(p.target.key(by), p.exemplar.key(by))
				found[by][i] = sse.Match{Text: p.exemplar.text, Edits: int(d.Edits), Length: int(d.Length)}
			}
		}
	}
	return found
}

// updateExemplars returns what chooseExemplars would, given the answers from an earlier dictionary and the entries
// that it lacked. An earlier answer is still the best of the old entries, unless it has been removed or has changed.
// Only then is the whole dictionary searched.
func updateExemplars(dictionary, additions *sse.Dictionary, pairs []parsedPair, found matches) matches {
	asked := requests(pairs)
	for _, by := range keyKinds {
		rows := asked[by]
		lost := make([]sse.Row, len(rows))
		anyLost := false
		for i, m := range found[by] {
			if rows[i].Key != "" && m.Found() && (!dictionary.Contains(m.Text) || additions.Contains(m.Text)) {
				lost[i] = rows[i]
				rows[i].Key = ""
				found[by][i] = sse.Match{}
				anyLost = true
			}
		}
		found[by] = additions.Update(by, rows, found[by])
		if anyLost {
			found[by] = dictionary.Update(by, lost, found[by])
		}
	}
	return found
}

func (found matches) encode() []byte {
	var e encoder
	for i := range found[0] {
		for _, by := range keyKinds {
			e.text(found[by][i].Text)
			e.number(found[by][i].Edits)
			e.number(found[by][i].Length)
		}
	}
	return e
}

func decodeMatches(artifact []byte) (found matches) {
	for d := decoderOf(artifact); d.more(); {
		for _, by := range keyKinds {
			found[by] = append(found[by], sse.Match{Text: d.text(), Edits: d.number(), Length: d.number()})
		}
	}
	return found
}
