package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// FrequenciesName is the file of a build that holds its keywords.Frequencies.
const FrequenciesName = "frequencies.bin"

// MethodScores is a row's keywords by one method. Shards hold no scores, so they are computed again.
type MethodScores struct {
	Method string      `json:"method"`
	Words  []WordScore `json:"words"`
	Note   string      `json:"note,omitempty"` // why scores are missing
}

// WordScore is a keyword of the row, or a candidate that lost.
type WordScore struct {
	Word   string   `json:"word"`
	Score  *float64 `json:"score"`
	Chosen bool     `json:"chosen"`
}

func scoreKeywords(ctx context.Context, build *shard.Build, row *shard.Row) ([]MethodScores, error) {
	lang := language.SettingsOf(build.Manifest).Language
	source, sourceErr := reanalyse(lang, row.Source, row.SourceTokens, row.SourceTree)
	target, targetErr := reanalyse(lang, row.Target, row.TargetTokens, row.TargetTree)
	data, err := readChecked(build, FrequenciesName)
	if err := errors.Join(sourceErr, targetErr, err); err != nil {
		return nil, err
	}
	var frequencies keywords.Frequencies
	if err := frequencies.UnmarshalBinary(data); err != nil {
		return nil, err
	}
	// A candidate's score by these two methods does not depend on the other candidates.
	var byTFIDF, byTextRank []keywords.Keyword
	for one := range slices.Chunk(keywords.Candidates(target.Tokens, source.Tokens), 1) {
		byTFIDF = append(byTFIDF, frequencies.TFIDF(one)...)
		byTextRank = append(byTextRank, keywords.TextRank(target.Tokens, one)...)
	}
	all := []MethodScores{}
	if row.KeywordsTFIDF != nil {
		all = append(all, withScores("tfidf", row.KeywordsTFIDF, byTFIDF))
	}
	if row.KeywordsTextRank != nil {
		all = append(all, withScores("textrank", row.KeywordsTextRank, byTextRank))
	}
	if row.KeywordsKeyBERT != nil {
		scored, err := rankByKeyBERT(ctx, build.Manifest, keywords.Pair{Source: source, Target: target})
		all = append(all, withScores("keybert", row.KeywordsKeyBERT, scored))
		if err != nil {
			all[len(all)-1].Note = "no scores: " + err.Error()
		}
	}
	return all, ctx.Err()
}

// reanalyse makes one side of a row a sentence again, with the tags, lemmas and classes that shards do not hold.
func reanalyse(lang language.Language, text string, words []string, brackets string) (syntax.Sentence, error) {
	tree, err := syntax.ParseTree(brackets)
	// A language without trees has no brackets, and its tree stays nil.
	if err != nil && brackets != "" {
		return syntax.Sentence{}, fmt.Errorf("the tree of %q: %w", text, err)
	}
	tokens := make([]syntax.Token, len(words))
	for i, word := range words {
		tokens[i].Text = word
	}
	return lang.Annotate(text, tokens, tree), nil
}

// withScores lists the row's keywords, and then the other candidates, best first.
func withScores(method string, chosen []string, scored []keywords.Keyword) MethodScores {
	m := MethodScores{Method: method, Words: []WordScore{}}
	for _, word := range chosen {
		m.Words = append(m.Words, WordScore{Word: word, Chosen: true})
	}
	slices.SortStableFunc(scored, func(a, b keywords.Keyword) int { return cmp.Compare(b.Score, a.Score) })
	for _, keyword := range scored {
		if i := slices.Index(chosen, keyword.Word); i >= 0 {
			m.Words[i].Score = &keyword.Score
		} else {
			m.Words = append(m.Words, WordScore{Word: keyword.Word, Score: &keyword.Score})
		}
	}
	return m
}

// rankByKeyBERT scores a pair with the model and diversity of the build's settings.
func rankByKeyBERT(ctx context.Context, m *shard.Manifest, pair keywords.Pair) ([]keywords.Keyword, error) {
	var settings struct {
		Model     string  `json:"keybert_model"`
		Diversity float64 `json:"keybert_mmr"`
	}
	if err := json.Unmarshal(m.Settings, &settings); err != nil {
		return nil, err
	}
	config := keywords.KeyBERTConfig{Model: settings.Model, Diversity: settings.Diversity}
	model, err := keywords.OpenKeyBERT(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { _ = model.Close() }()
	ranked, err := model.Rank(ctx, []keywords.Pair{pair})
	if err != nil {
		return nil, err
	}
	return ranked[0], nil
}
