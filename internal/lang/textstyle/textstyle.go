// Package textstyle tells whether a corpus is in lower case or tokenised, as the benchmarks of
// paraphrasing are, and carries ordinary text into that style and back.
package textstyle

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/language"
)

// Style is how a corpus is written. The zero value is ordinary text.
type Style struct {
	Lower     bool `json:"lower"`
	Tokenised bool `json:"tokenised"` // punctuation and clitics stand apart, and so do Chinese words
}

// Detect returns the style of a sample of a corpus; a few hundred sentences are enough. A trait needs
// 19 in 20 of the sentences that could show it.
func Detect(sample []string) Style {
	var mixed, lower, spaced, attached int
	for _, text := range sample {
		switch small := strings.ToLower(text); small {
		case strings.ToUpper(text): // The text has no letters with a case.
		case text:
			lower++
		default:
			mixed++
		}
		if tokenise(text) != text {
			attached++
		} else if detokenise(text, "") != text || joinChinese(text) != text {
			spaced++
		}
	}
	return Style{Lower: lower > 19*mixed, Tokenised: spaced > 19*attached}
}

var plainApostrophes = strings.NewReplacer("’", "'", "\u02bc", "'", "\uff07", "'")

// Fit returns a cleaned text as the corpus would have it.
func (s Style) Fit(text string) string {
	if s.Tokenised {
		if language.Guess(text) == language.English {
			text = plainApostrophes.Replace(text)
		}
		text = tokenise(text)
	}
	if s.Lower {
		text = strings.ToLower(text)
	}
	return text
}

// Restore returns a model's output in the style of the source: it undoes what Fit did to that, and no
// more. A word takes the capitals that it has in the keywords or the source. In any style, the words of
// a Chinese output are joined unless the source is segmented.
func (s Style) Restore(output, source string, keywords []string) string {
	if language.Guess(source) == language.Chinese || language.Guess(output) == language.Chinese {
		return s.restoreChinese(output, source, keywords)
	}
	if written := source + strings.Join(keywords, ""); s.Lower && strings.ToLower(written) != written {
		output = recase(output, source, keywords)
	}
	if s.Tokenised && (Style{Tokenised: true}).Fit(source) != source {
		output = detokenise(output, source)
	}
	return output
}

func tokenise(text string) string { return strings.Join(language.Guess(text).Words(text), " ") }

func recase(output, source string, keywords []string) string {
	forms := map[string]string{}
	eachWord(source, func(word string, _ int, opens bool) {
		// The capital that opens a sentence says nothing of the word.
		if _, size := utf8.DecodeRuneInString(word); !opens || strings.ToLower(word[size:]) != word[size:] {
			forms[strings.ToLower(word)] = word
		}
	})
	eachWord(strings.Join(keywords, " "), func(word string, _ int, _ bool) { forms[strings.ToLower(word)] = word })
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(source, func(r rune) bool { return !unicode.IsLetter(r) }))
	capitals := unicode.IsUpper(first)
	if capitals {
		forms["i"] = "I"
	}
	var out strings.Builder
	done := 0
	eachWord(output, func(word string, start int, opens bool) {
		out.WriteString(output[done:start])
		done = start + len(word)
		if form, ok := forms[word]; ok {
			word = form
		}
		if r, size := utf8.DecodeRuneInString(word); opens && capitals && strings.ToLower(word) == word {
			word = string(unicode.ToTitle(r)) + word[size:]
		}
		out.WriteString(word)
	})
	return out.String() + output[done:]
}

// eachWord visits the tokens that have a letter or digit, and says which of them open a sentence.
func eachWord(text string, visit func(word string, start int, opens bool)) {
	opens := true
	for _, token := range language.English.Tokenize(text) {
		if isWord(token.Text) {
			visit(token.Text, token.Start, opens)
			opens = false
		} else if strings.Trim(token.Text, ".?!") == "" {
			opens = true
		}
	}
}
