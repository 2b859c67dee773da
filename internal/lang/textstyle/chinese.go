package textstyle

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/lang/language"
)

func (s Style) restoreChinese(output, source string, keywords []string) string {
	written := language.Chinese.Words(source)
	words := strings.Fields(output)
	forms := slices.Concat(keywords, written)
	for i, word := range words {
		at := slices.IndexFunc(forms, func(form string) bool { return strings.ToLower(form) == word })
		if s.Lower && at >= 0 {
			words[i] = forms[at]
		}
	}
	output = strings.Join(words, " ")
	if segmented := len(written) == len(strings.Fields(source)) && joinChinese(source) != source; segmented {
		return output
	}
	return joinChinese(output)
}

// joinChinese keeps only the spaces of a Chinese text that part two words of other scripts, or numbers.
func joinChinese(text string) string {
	if !strings.ContainsFunc(text, isHan) {
		return text
	}
	var out strings.Builder
	last := ' '
	for word := range strings.FieldsSeq(text) {
		if first, _ := utf8.DecodeRuneInString(word); needsSpace(last) && needsSpace(first) {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	return out.String()
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func needsSpace(r rune) bool { return !isHan(r) && (unicode.IsLetter(r) || unicode.IsNumber(r)) }
