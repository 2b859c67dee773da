package metrics

import (
	"regexp"
	"strings"
	"unicode"
)

// scoredRow is a row while it is being scored, with what several metrics derive from it.
type scoredRow struct {
	*Row
	config     *Config
	references []Reference // the usable ones, of which there is at least one
	// These tokenize each of the row's texts only once.
	bleuTokens, rougeTokens func(text string) []string
	bertScore               float64
}

func newScoredRow(row *Row, c *Config) *scoredRow {
	return &scoredRow{
		Row: row, config: c, references: row.usableReferences(),
		bleuTokens: memoize(c.bleuTokens), rougeTokens: memoize(c.rougeTokens),
	}
}

func memoize(tokenize func(string) []string) func(string) []string {
	tokens := map[string][]string{}
	return func(text string) []string {
		if tokens[text] == nil {
			tokens[text] = tokenize(text)
		}
		return tokens[text]
	}
}

// Length returns the number of a text's tokens between white space, with each Chinese character
// as one.
func (c *Config) Length(text string) int { return len(strings.Fields(c.spaceChinese(text))) }

// chineseMarks is what sacrebleu's tokenizer for Chinese sets apart, besides ideographs.
var chineseMarks = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x2001, Hi: 0x2a6d, Stride: 1},
	{Lo: 0x2e80, Hi: 0x2fdf, Stride: 1},
	{Lo: 0x2ff0, Hi: 0x303f, Stride: 1},
	{Lo: 0x3100, Hi: 0x312f, Stride: 1},
	{Lo: 0x31a0, Hi: 0x31ef, Stride: 1},
	{Lo: 0x3200, Hi: 0x33ff, Stride: 1},
	{Lo: 0xfe10, Hi: 0xfe1f, Stride: 1},
	{Lo: 0xfe30, Hi: 0xfe4f, Stride: 1},
	{Lo: 0xff00, Hi: 0xffef, Stride: 1},
}}

// spaceChinese makes a token of each Chinese character.
func (c *Config) spaceChinese(text string) string {
	return setApart(text, func(r rune) bool {
		return r > 0x2000 && (unicode.Is(unicode.Han, r) || (c.Chinese && unicode.Is(chineseMarks, r)))
	})
}

// setApart puts a space on both sides of each character that stands alone.
func setApart(text string, alone func(rune) bool) string {
	if !strings.ContainsFunc(text, alone) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if alone(r) {
			b.WriteString(" " + string(r) + " ")
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// separatesWords reports whether r is no letter or digit. Marks are letters here, since many scripts write vowels
// with them.
func separatesWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

// rule is a replacement of all matches of a pattern.
type rule struct {
	trigger     string // The pattern cannot match without one of these characters, which saves time.
	pattern     *regexp.Regexp
	replacement string
}

func rewrite(text string, rules []rule) string {
	for _, r := range rules {
		if strings.ContainsAny(text, r.trigger) {
			text = r.pattern.ReplaceAllString(text, r.replacement)
		}
	}
	return text
}

// numberRules set stops, commas and hyphens apart, except inside numbers, as NIST's mteval-v13a does.
var numberRules = []rule{
	{".,", regexp.MustCompile(`(\D)([.,])`), "$1 $2 "},
	{".,", regexp.MustCompile(`([.,])(\D)`), " $1 $2"},
	{"-", regexp.MustCompile(`(\d)-`), "$1 - "},
}

// entities are replaced one after another, as mteval-v13a does, so "&amp;lt;" becomes "<".
var entities = [][2]string{{"<skipped>", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}}

// bleuTokens cuts text at white space in the paper profile, and else as sacrebleu's tokenizers 13a and zh do.
func (c *Config) bleuTokens(text string) []string {
	switch {
	case !c.Standard:
		return strings.Fields(c.spaceChinese(strings.ToLower(text)))
	case c.Chinese:
		text = strings.TrimSpace(text)
	default:
		for _, entity := range entities {
			text = strings.ReplaceAll(text, entity[0], entity[1])
		}
		text = " " + text + " "
	}
	text = setApart(c.spaceChinese(text), func(r rune) bool {
		return r <= '~' && (unicode.IsPunct(r) || unicode.IsSymbol(r)) && !strings.ContainsRune("',-.", r)
	})
	return strings.Fields(rewrite(text, numberRules))
}

// ngram holds up to four tokens. None is empty, so n-grams of different orders never coincide.
type ngram [4]string

// ngrams counts each n-gram of the tokens.
func ngrams(tokens []string, n int) map[ngram]int {
	counts := make(map[ngram]int, len(tokens))
	for ; len(tokens) >= n; tokens = tokens[1:] {
		var gram ngram
		copy(gram[:], tokens[:n])
		counts[gram]++
	}
	return counts
}

// overlap counts the n-grams of tokens that the others have, each no more often than any one of them has it.
func overlap(n int, tokens []string, others ...[]string) (shared int) {
	most := ngrams(others[0], n)
	for _, other := range others[1:] {
		for gram, count := range ngrams(other, n) {
			most[gram] = max(most[gram], count)
		}
	}
	for gram, count := range ngrams(tokens, n) {
		shared += min(count, most[gram])
	}
	return shared
}
