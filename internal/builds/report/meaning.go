package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/shard"
)

const samplePairs = 8 // on each side of the threshold

// Meaning describes the scores of a split's rows, with those of the rows that were left out of it as unfaithful.
type Meaning struct {
	Threshold float64   `json:"threshold"`
	Scores    Histogram `json:"scores"`
	// These are the pairs nearest to the threshold, by falling score.
	Above []ScoredPair `json:"just_above"`
	Below []ScoredPair `json:"just_below"`
}

// ScoredPair is a pair with its meaning.
type ScoredPair struct {
	Score  float32 `json:"meaning"`
	Source string  `json:"source"`
	Target string  `json:"target"`
}

// newMeaning returns nil for a build that has no scores.
func newMeaning(m *shard.Manifest) *Meaning {
	var settings struct {
		MinMeaning *float64 `json:"min_meaning"`
	}
	if json.Unmarshal(m.Settings, &settings) != nil || settings.MinMeaning == nil {
		return nil
	}
	return &Meaning{Threshold: *settings.MinMeaning, Scores: fractions(), Above: []ScoredPair{}, Below: []ScoredPair{}}
}

// add takes a pair whose score may be nil. So may m.
func (m *Meaning) add(score *float32, source, target string) {
	if m == nil || score == nil {
		return
	}
	m.Scores.add(float64(*score))
	// A row's text shares the memory of its batch.
	pair := ScoredPair{*score, strings.Clone(source), strings.Clone(target)}
	if float64(*score) >= m.Threshold {
		m.Above = insertByScore(m.Above, pair)
		m.Above = m.Above[max(0, len(m.Above)-samplePairs):]
	} else {
		m.Below = insertByScore(m.Below, pair)
		m.Below = m.Below[:min(len(m.Below), samplePairs)]
	}
}

func insertByScore(pairs []ScoredPair, pair ScoredPair) []ScoredPair {
	at, _ := slices.BinarySearchFunc(pairs, pair, func(a, b ScoredPair) int { return cmp.Compare(b.Score, a.Score) })
	return slices.Insert(pairs, at, pair)
}

// Plot lays the scores out, with a mark at the threshold.
func (m *Meaning) Plot() plot {
	p := newPlot("Meaning", "score", m.Scores)
	// The bar of a value's bin ends at the value, and the first bar holds only the zeros.
	slot := plotWidth / float64(len(m.Scores.Bins))
	p.Mark = tenths(plotLeft + (1+m.Threshold/m.Scores.Width)*slot)
	return p
}
