package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

// matches holds an exemplar for each kept row of a chunk, by each kind of key. Their keys are empty.
type matches [2][]sse.Match

var kinds = [2]sse.By{sse.Truncated, sse.POS}

func (s *sentence) key(by sse.By) string {
	if by == sse.POS {
		return s.pos
	}
	return s.truncated
}

func (r *run) exemplarsKey(c *chunk, dictionary cache.Key) cache.Key {
	return r.key("exemplars", c.parseKey.String(), string(c.kept), dictionary.String(), fmt.Sprint(r.Rule))
}

// chooseExemplars sees to it that the cache has the exemplars of every chunk.
func (r *run) chooseExemplars(ctx context.Context) error {
	chunks, rows := r.keptChunks()
	task := r.log.Start("exemplars", "rows", rows)
	err := each(ctx, r.workers, chunks, func(ctx context.Context, c *chunk) error {
		defer task.Add(c.keptRows)
		if r.cache.Has(r.exemplarsKey(c, r.contents)) {
			r.tally.add("exemplars", countCached)
			return nil
		}
		pairs, err := r.keptPairs(ctx, c)
		if err == nil {
			_, err = r.exemplars(c, pairs)
		}
		return err
	})
	if err == nil {
		task.Done()
	}
	return err
}

// exemplars returns the exemplars of a chunk's kept pairs: from the cache, else from the last run's
// and a search of the sentences added since, else from a search of the whole dictionary.
func (r *run) exemplars(c *chunk, pairs []parsedPair) (matches, error) {
	key := r.exemplarsKey(c, r.contents)
	if artifact, ok := r.cached(key); ok {
		return decodeMatches(artifact), nil
	}
	var earlier []byte
	if r.additions != nil && r.last.Dictionary != r.contents {
		earlier, _ = r.cached(r.exemplarsKey(c, r.last.Dictionary))
	}
	var found matches
	if earlier != nil {
		found = update(r.dictionary, r.additions, pairs, decodeMatches(earlier))
		r.tally.add("exemplars", countUpdated)
	} else {
		found = choose(r.dictionary, pairs)
		r.tally.add("exemplars", countComputed)
	}
	return found, r.cache.Put(key, found.encode())
}

// requests returns what each pair asks of the dictionary. A pair with its own exemplar asks nothing.
func requests(pairs []parsedPair) (rows [2][]sse.Row) {
	var tokens []syntax.Token
	for i := range pairs {
		p := &pairs[i]
		tokens = p.target.tokens(tokens)
		row := sse.Row{Source: p.source.text, Target: p.target.text, Tokens: syntax.Words(tokens)}
		for _, by := range kinds {
			if p.exemplar.text == "" {
				row.Key = p.target.key(by)
			}
			rows[by] = append(rows[by], row)
		}
	}
	return rows
}

func choose(dictionary *sse.Dictionary, pairs []parsedPair) (found matches) {
	for by, rows := range requests(pairs) {
		found[by] = dictionary.Choose(kinds[by], rows)
		for i := range pairs {
			if p := &pairs[i]; p.exemplar.text != "" {
				d := nearest.Between(p.target.key(kinds[by]), p.exemplar.key(kinds[by]))
				found[by][i] = sse.Match{Text: p.exemplar.text, Edits: int(d.Edits), Length: int(d.Length)}
			}
		}
	}
	return found
}

// update returns what choose would, given the answers from an earlier dictionary and the entries
// that it lacked. An earlier answer is still the best of the old entries, unless it has been removed
// or has changed: only then is the whole dictionary searched.
func update(dictionary, additions *sse.Dictionary, pairs []parsedPair, found matches) matches {
	for by, rows := range requests(pairs) {
		lost := make([]sse.Row, len(rows))
		for i, m := range found[by] {
			if rows[i].Key != "" && m.Found() && (!dictionary.Contains(m.Text) || additions.Contains(m.Text)) {
				lost[i], rows[i].Key, found[by][i] = rows[i], "", sse.Match{}
			}
		}
		found[by] = additions.Update(kinds[by], rows, found[by])
		if anyKey(lost) {
			found[by] = dictionary.Update(kinds[by], lost, found[by])
		}
	}
	return found
}

func anyKey(rows []sse.Row) bool {
	return slices.ContainsFunc(rows, func(row sse.Row) bool { return row.Key != "" })
}

func (found matches) encode() []byte {
	var e encoder
	for i := range found[0] {
		for _, by := range kinds {
			e.text(found[by][i].Text)
			e.number(found[by][i].Edits)
			e.number(found[by][i].Length)
		}
	}
	return e
}

func decodeMatches(artifact []byte) (found matches) {
	for d := decoder(artifact); d.more(); {
		for _, by := range kinds {
			found[by] = append(found[by], sse.Match{Text: d.text(), Edits: d.number(), Length: d.number()})
		}
	}
	return found
}
