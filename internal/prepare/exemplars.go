package prepare

import (
	"context"
	"fmt"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/curate/strict"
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
		case last.Rule != w.Config.Rule || last.Strict != w.Config.StrictExemplars:
			return true, "all rows are searched: --sse, --max-overlap or --seed has changed"
		}
		return true, "rows of new or changed chunks are searched, and the others are compared with the new " +
			"sentences alone"
	},
}

// matches holds what was found for each kept row of a chunk.
type matches struct {
	by     [2][]sse.Match // an exemplar by each kind of key, whose Key is empty
	guards []uint64       // as in requests
}

var keyKinds = [2]sse.By{sse.Truncated, sse.POS}

func exemplarsKey(c *chunk, dictionary cache.Key, rule sse.Rule) cache.Key {
	return keyOf("exemplars", c.ParseKey.String(), string(c.Kept), dictionary.String(), fmt.Sprint(rule))
}

// exemplars returns the exemplars of a chunk's kept pairs: from the cache, else from the last run's and a search of
// the sentences added since, else from a search of the whole dictionary. The output counts which it was.
func (w *Workspace) exemplars(m *merged, c *chunk, pairs []parsedPair) (matches, Output, error) {
	work := Output{Cached: 1}
	artifact, err := w.cached(exemplarsKey(c, m.key, w.Config.Rule), func() ([]byte, error) {
		asked, err := w.requests(m, c, pairs)
		if err != nil {
			return nil, err
		}
		if last := w.Job.LastRun.Dictionary; m.additions != nil && last != m.key {
			if earlier, ok := w.lookUp(exemplarsKey(c, last, w.Config.Rule)); ok {
				work = Output{Updated: 1}
				return updateExemplars(m.dictionary, m.additions, asked, decodeMatches(earlier)).encode(), nil
			}
		}
		work = Output{Computed: 1}
		return chooseExemplars(m.dictionary, asked, pairs).encode(), nil
	})
	return decodeMatches(artifact), work, err
}

// requests is what each pair asks of the dictionary. A pair with its own exemplar asks nothing.
type requests struct {
	by     [2][]sse.Row
	guards []uint64 // the digest of each row's strict guard, or 0
}

func (w *Workspace) requests(m *merged, c *chunk, pairs []parsedPair) (asked requests, err error) {
	var strictPairs []strict.Pair
	if m.strict != nil {
		if strictPairs, err = w.strictPairs(c, pairs); err != nil {
			return asked, err
		}
	}
	asked.guards = make([]uint64, len(pairs))
	var tokens []syntax.Token
	for i := range pairs {
		p := &pairs[i]
		tokens = p.target.tokens(tokens)
		row := sse.Row{Source: p.source.text, Target: p.target.text, Tokens: syntax.Words(tokens)}
		if m.strict != nil {
			tokens = p.source.tokens(tokens)
			guard := m.strict.Guard(strictPairs[i], syntax.Words(tokens))
			row.Refuses = func(e sse.Entry) bool { return guard.Refusal(e) != "" }
			asked.guards[i] = guard.Digest()
		}
		for _, by := range keyKinds {
			if p.exemplar.text == "" {
				row.Key = p.target.key(by)
			}
			asked.by[by] = append(asked.by[by], row)
		}
	}
	return asked, nil
}

func chooseExemplars(dictionary *sse.Dictionary, asked requests, pairs []parsedPair) matches {
	found := matches{guards: asked.guards}
	for _, by := range keyKinds {
		found.by[by] = dictionary.Choose(by, asked.by[by])
		for i := range pairs {
			if p := &pairs[i]; p.exemplar.text != "" {
				d := nearest.Between(p.target.key(by), p.exemplar.key(by))
				found.by[by][i] = sse.Match{Text: p.exemplar.text, Edits: int(d.Edits), Length: int(d.Length)}
			}
		}
	}
	return found
}

// updateExemplars returns what chooseExemplars would, given the answers from an earlier dictionary and the entries
// that it lacked. An earlier answer is still the best of the old entries, unless it has been removed or has changed, or
// the row's guard has. Only then is the whole dictionary searched.
func updateExemplars(dictionary, additions *sse.Dictionary, asked requests, earlier matches) matches {
	found := matches{guards: asked.guards}
	for _, by := range keyKinds {
		rows, best := asked.by[by], earlier.by[by]
		lost := make([]sse.Row, len(rows))
		anyLost := false
		for i, m := range best {
			gone := m.Found() && (!dictionary.Contains(m.Text) || additions.Contains(m.Text))
			if rows[i].Key != "" && (gone || earlier.guards[i] != asked.guards[i]) {
				lost[i] = rows[i]
				rows[i].Key = ""
				best[i] = sse.Match{}
				anyLost = true
			}
		}
		found.by[by] = additions.Update(by, rows, best)
		if anyLost {
			found.by[by] = dictionary.Update(by, lost, found.by[by])
		}
	}
	return found
}

func (found matches) encode() []byte {
	var e encoder
	for i, guard := range found.guards {
		e.number(int(guard))
		for _, by := range keyKinds {
			e.text(found.by[by][i].Text)
			e.number(found.by[by][i].Edits)
			e.number(found.by[by][i].Length)
		}
	}
	return e
}

func decodeMatches(artifact []byte) (found matches) {
	for d := decoderOf(artifact); d.more(); {
		found.guards = append(found.guards, uint64(d.number()))
		for _, by := range keyKinds {
			found.by[by] = append(found.by[by], sse.Match{Text: d.text(), Edits: d.number(), Length: d.number()})
		}
	}
	return found
}
