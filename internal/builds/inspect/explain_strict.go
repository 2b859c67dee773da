package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/phrasemill/phrasemill/internal/curate/strict"
	"github.com/phrasemill/phrasemill/shard"
)

// strictGuard returns the further guard that a row had, or nil if the build's exemplars are not strict.
func strictGuard(ctx context.Context, build *shard.Build, split string, row *shard.Row) (*strict.Guard, error) {
	var settings struct {
		Rule        string  `json:"sse"`
		NearOverlap float64 `json:"near_overlap"`
	}
	if err := json.Unmarshal(build.Manifest.Settings, &settings); err != nil || settings.Rule != "strict" {
		return nil, err
	}
	corpora := build.Manifest.Corpora
	if build.Manifest.Fingerprints.Exemplars != "" {
		corpora = nil // The sentences of another index are in none of them.
	}
	// A row that was split off tells its corpus only by the name.
	own := strict.Pair{Source: row.Source, Target: row.Target, Corpus: strict.AnyCorpus}
	if i := slices.IndexFunc(corpora, func(c shard.Corpus) bool { return c.Name != "" && c.Name == row.Corpus }); i >= 0 {
		own.Corpus = i
	}
	training := strict.New(settings.NearOverlap)
	var number int64
	for other, err := range build.Rows(shard.Train) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		pair := strict.Pair{Source: other.Source, Target: other.Target, Corpus: corpusOf(corpora, number)}
		training.Add(pair)
		if split == shard.Train && other.ID == row.ID {
			own = pair
		}
		number++
	}
	return training.Guard(own, row.SourceTokens), nil
}

// corpusOf returns the corpus of a training row by its number. The shards hold the corpora one after another.
func corpusOf(corpora []shard.Corpus, row int64) int {
	for i, c := range corpora {
		if row -= c.Counts.Kept; row < 0 {
			return i
		}
	}
	return strict.AnyCorpus
}
