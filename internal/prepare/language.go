package prepare

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// sampleTexts is how many sentences tell a corpus's language, and whether an input is segmented.
const sampleTexts = 500

// guessLanguage tells the language from the first training rows.
func guessLanguage(ctx context.Context, inputs []*input) (_ language.Language, err error) {
	var texts []string
	for _, in := range inputs {
		if in.split != shard.Train || len(texts) >= sampleTexts {
			continue
		}
		texts, err = appendSample(ctx, texts, in)
		if err != nil {
			return "", err
		}
	}
	return language.GuessAll(texts), nil
}

// appendSample adds the sentences of an input's first rows to texts, up to sampleTexts.
func appendSample(ctx context.Context, texts []string, in *input) ([]string, error) {
	if err := in.open(ctx); err != nil {
		return nil, err
	}
	for row, err := range in.corpus.Rows(ctx) {
		if err != nil || len(texts) >= sampleTexts {
			return texts, err
		}
		if row.Status != ingest.Rejected {
			texts = append(texts, row.Source, row.Target)
		}
	}
	return texts, nil
}

// checkLanguage refuses an input if most of its rows are not in the language that the first training rows
// suggested, and warns if over one in twenty are not.
func checkLanguage(in *input, lang language.Language, foreign, rows int, warn warner) error {
	if 2*foreign > rows {
		is, others := "mostly Chinese", "are not"
		if lang == language.Chinese {
			is, others = "mostly not Chinese", "are"
		}
		return fault.Inputf("%s is %s, and the first training rows %s: prepare each language on its own, or choose "+
			"one for all with %[4]s en or %[4]s zh", validName(in.Name), is, others, settingLang)
	}
	if 20*foreign > rows {
		warn("%d of the %d rows of %s seem to be in another language, and are read as with --lang %s: prepare each "+
			"language on its own", foreign, rows, validName(in.Name), lang)
	}
	return nil
}

// isSegmented reports whether an input is Chinese with spaces between its words. Nine in ten of its sentences
// must show it; the rest may have words that are too long for a sentence alone to tell.
func isSegmented(ctx context.Context, in *input, lang language.Language) (bool, error) {
	if lang != language.Chinese {
		return false, nil
	}
	texts, err := appendSample(ctx, nil, in)
	var segmented, unsegmented int
	for _, text := range texts {
		if !slices.Equal(lang.Words(text), strings.Fields(text)) {
			unsegmented++
		} else if strings.Contains(text, " ") {
			segmented++
		}
	}
	return segmented > 9*unsegmented, err
}

// longestWord is the most characters that a line without a space may have and still be one word.
const longestWord = 8

// givenWords returns the words of a text of a segmented input, or nil where they are the tokenizer's.
func givenWords(lang language.Language, text string) []syntax.Token {
	words := syntax.Fields(text)
	unsegmented := len(words) == 1 && utf8.RuneCountInString(text) > longestWord
	if unsegmented || slices.Equal(words, lang.Tokenize(text)) {
		return nil
	}
	return words
}
