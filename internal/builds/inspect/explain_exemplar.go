package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/curate/strict"
	"github.com/phrasemill/phrasemill/internal/exemplar/nearest"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

const maxRefusals = 5

// ExemplarChoice is how a row's exemplar by one kind of key was chosen.
type ExemplarChoice struct {
	By        string   `json:"by"`
	TargetKey string   `json:"target_key"`
	Exemplar  string   `json:"exemplar"` // empty if none is eligible
	Key       string   `json:"key,omitempty"`
	Distance  float32  `json:"distance"`
	Overlap   *float64 `json:"overlap,omitempty"` // of its tokens with the target's
	Why       string   `json:"why"`

	Eligible int       `json:"eligible"` // the sentences at the exemplar's distance that the guards allow
	Refused  int       `json:"refused"`  // the sentences at that distance or nearer that they do not
	Refusals []Refusal `json:"refusals"` // the nearest of those
}

// Refusal is a sentence that a guard kept from being the exemplar.
type Refusal struct {
	Sentence string  `json:"sentence"`
	Distance float64 `json:"distance"`
	Why      string  `json:"why"`
}

func explainExemplars(ctx context.Context, build *shard.Build, split string, row *shard.Row) ([]ExemplarChoice, error) {
	target, err := reanalyse(language.SettingsOf(build.Manifest).Language, row.Target, row.TargetTokens, row.TargetTree)
	if err != nil {
		return nil, fmt.Errorf("row %s: %w", row.ID, err)
	}
	var choices []ExemplarChoice
	// Without trees both columns hold the exemplar by POS.
	if row.LCTTruncated != "" && target.Tree != nil && build.Manifest.Index.TruncatedKeys > 0 {
		choices = append(choices, ExemplarChoice{By: sse.Truncated.String(), TargetKey: target.Tree.Truncated(),
			Exemplar: row.Exemplar, Distance: row.ExemplarDistance, Key: row.LCTTruncated, Refusals: []Refusal{}})
	}
	choices = append(choices, ExemplarChoice{By: sse.POS.String(), TargetKey: syntax.POS(target.Tokens),
		Exemplar: row.ExemplarByPOS, Distance: row.ExemplarByPOSDistance, Key: row.POS, Refusals: []Refusal{}})
	if row.ConditionsFrom == shard.FromExemplar {
		for i := range choices {
			choices[i].Why = "the row brought its own exemplar"
		}
		return choices, nil
	}
	x, err := index.Open(build.Dir, index.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = x.Close() }()
	guard, err := strictGuard(ctx, build, split, row)
	if err != nil {
		return nil, err
	}
	for i := range choices {
		if err := choices[i].survey(ctx, x, row, guard); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

// survey goes through the whole dictionary, so it sees what the search was able to skip.
func (c *ExemplarChoice) survey(ctx context.Context, x *index.Index, row *shard.Row, guard *strict.Guard) error {
	rule := x.Info().Rule
	distances := map[string]float64{}
	c.Key = ""
	for entry, err := range x.Entries() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		key := entry.POS
		if c.By == sse.Truncated.String() {
			key = entry.Truncated
		}
		if key == "" {
			continue
		}
		distance, ok := distances[key]
		if !ok {
			d := nearest.Between(c.TargetKey, key)
			distance = float64(d.Edits) / float64(d.Length)
			distances[strings.Clone(key)] = distance
		}
		if c.Exemplar != "" && float32(distance) > c.Distance {
			continue
		}
		overlap := Overlap(row.TargetTokens, entry.Tokens)
		if entry.Text == c.Exemplar {
			c.Key = strings.Clone(key)
			c.Overlap = &overlap
		}
		why := refusal(rule, row, entry.Text, overlap)
		if why == "" && guard != nil {
			why = guard.Refusal(entry)
		}
		if why == "" {
			c.Eligible++
		} else {
			c.refuse(Refusal{strings.Clone(entry.Text), distance, why})
		}
	}
	c.Why = c.reason(rule)
	return nil
}

func (c *ExemplarChoice) refuse(r Refusal) {
	c.Refused++
	at, _ := slices.BinarySearchFunc(c.Refusals, r, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), strings.Compare(a.Sentence, b.Sentence))
	})
	c.Refusals = slices.Insert(c.Refusals, at, r)
	c.Refusals = c.Refusals[:min(len(c.Refusals), maxRefusals)]
}

func (c *ExemplarChoice) reason(rule sse.Rule) string {
	switch {
	case c.Exemplar == "":
		return "the guards refuse every sentence of the dictionary"
	case rule.Paper:
		return fmt.Sprintf("--sse paper has no guards, and keeps one of the %d sentences at the least distance, "+
			"picked by seed %d", c.Eligible, rule.Seed)
	case c.Eligible == 1:
		return "it is the only eligible sentence at the least distance"
	}
	return fmt.Sprintf("of the %d eligible sentences at the least distance, "+
		"it is the first after the target on the ring of seed %d", c.Eligible, rule.Seed)
}

// refusal returns why a guard refuses a sentence as the row's exemplar, or "" if none does.
func refusal(rule sse.Rule, row *shard.Row, text string, overlap float64) string {
	switch fold := syntax.Fold(text); {
	case rule.Paper:
	case fold == syntax.Fold(row.Target):
		return "it is the target"
	case fold == syntax.Fold(row.Source):
		return "it is the source"
	case overlap > rule.MaxOverlap:
		return fmt.Sprintf("its overlap with the target, %.2f, is over %g", overlap, rule.MaxOverlap)
	}
	return ""
}

// Overlap returns the Jaccard overlap of two sentences' tokens, in any letter case.
func Overlap(a, b []string) float64 {
	const inA, inB = 1, 2
	sides := map[string]int{}
	for _, token := range a {
		sides[strings.ToLower(token)] |= inA
	}
	shared := 0
	for _, token := range b {
		word := strings.ToLower(token)
		if sides[word] == inA {
			shared++
		}
		sides[word] |= inB
	}
	return float64(shared) / float64(max(len(sides), 1))
}
