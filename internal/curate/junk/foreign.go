package junk

import (
	_ "embed" // for the list
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

//go:embed foreign.txt
var foreignWordList string

var foreignWords = func() map[string]bool {
	var words strings.Builder
	for line := range strings.Lines(foreignWordList) {
		if !strings.HasPrefix(line, "#") {
			words.WriteString(line)
		}
	}
	return setOf(words.String())
}()

// sharedStopWords are English stop words that are common in other languages too, and so prove nothing.
var sharedStopWords = setOf("a am an as at be d do for her i in is ll m me no of on per re s so t to u ur ve via was " +
	"we will also im till all ai ca na")

// leastEvidence is by how much foreign words must outweigh English ones, so that a few loan words pass.
const leastEvidence = 4

// IsNotEnglish weighs the words that speak for English against those that speak for another language. English may
// quote a long foreign phrase, so the latter must weigh over twice as much.
func IsNotEnglish(s syntax.Sentence) bool {
	stopWords := 0
	for i := range s.Tokens {
		if s.Tokens[i].Stop && !sharedStopWords[strings.ToLower(s.Tokens[i].Text)] {
			stopWords++
		}
	}
	// Dutch has "is" too, but a question about a name may have no other sign of English.
	if strings.HasPrefix(s.Text, "is ") || strings.HasPrefix(s.Text, "Is ") {
		stopWords++
	}
	if stopWords >= 2 && 10*stopWords >= len(s.Tokens) {
		return false
	}
	scripts := scriptsOf(s.Text)
	if others := scripts.otherWords + (scripts.han+scripts.kana+1)/2; others > scripts.latinWords {
		return stopWords == 0 || others > 4*scripts.latinWords
	}
	english, foreign := 2*stopWords, 0
	for i := range s.Tokens {
		weight := foreignness(&s.Tokens[i], i == 0)
		foreign += max(weight, 0)
		english += max(-weight, 0)
	}
	return foreign >= english+leastEvidence && foreign > 2*english
}

// foreignness is above 0 for a word that speaks for another language, and below 0 for an English content word.
func foreignness(t *syntax.Token, first bool) int {
	word := strings.ToLower(t.Text)
	if t.Stop || t.Class == syntax.Punctuation || strings.ContainsFunc(word, unicode.IsDigit) {
		return 0
	}
	// A capital within a sentence is most often that of a name, which may be from anywhere.
	name := !first && word != t.Text
	switch {
	case foreignWords[word] && !name:
		return 2
	case len(word) < 3, word == "die": // English, but far commoner in German
		return 0
	case isInWordNet(word):
		return -1
	case name:
		return 0
	case utf8.RuneCountInString(word) < len(word) && !isInWordNet(withoutAccents(word)):
		return 2
	}
	return 1
}

// withoutAccents spells a loan word, such as "café", as WordNet does.
func withoutAccents(word string) string {
	return string(slices.DeleteFunc([]rune(norm.NFD.String(word)), unicode.IsMark))
}

// isInWordNet reports whether WordNet has a lower-cased word in any inflection. It does not go by the word's tag,
// which in foreign text is a guess.
func isInWordNet(word string) bool {
	table := wordnet.Embedded()
	for _, tag := range [...]string{"NN", "NNS", "VBZ", "VBD", "VBG", "JJR", "JJS"} {
		for range table.Senses(table.Lemma(word, tag)) {
			return true
		}
	}
	return false
}

// scripts counts a text's characters of Chinese and Japanese, and its words in Latin and in other letters.
type scripts struct{ han, kana, latinWords, otherWords int }

func scriptsOf(text string) scripts {
	var s scripts
	var last *int // the count that the character before went to
	for _, r := range text {
		var count *int
		switch {
		case unicode.IsMark(r):
			continue
		case !unicode.IsLetter(r):
		case isHan(r):
			s.han++
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			s.kana++
		case unicode.Is(unicode.Latin, r):
			count = &s.latinWords
		default:
			count = &s.otherWords
		}
		if count != nil && count != last {
			*count++
		}
		last = count
	}
	return s
}

// onlyChinese are common characters that Japanese rarely or never uses. A sentence with one is Chinese, even if it
// quotes a long phrase of another language.
const onlyChinese = "是么吗呢吧啊啥哪谁这们个为请怎译语说词汉歌麼嗎這們"

func isNotChinese(text string) bool {
	if strings.ContainsAny(text, onlyChinese) {
		return false
	}
	s := scriptsOf(text)
	if s.han == 0 || s.latinWords+s.otherWords > 3*s.han {
		return true
	}
	return 2*s.kana > s.han && japanese.MatchString(text)
}

// japanese matches the particles and endings that a Japanese sentence has between its words or at its end. A title
// that a Chinese sentence quotes seldom has them.
var japanese = regexp.MustCompile(`[はがをにのでと]\P{Hiragana}+\p{Hiragana}+\PL*$|です|ます|ません|ました|ください`)
