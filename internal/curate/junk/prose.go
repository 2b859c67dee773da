package junk

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markup matches the tags and entities of HTML, XML and BBCode, wiki templates, and the links of Markdown. A tag may
// have spaces in it, since some corpora are tokenised.
var markup = regexp.MustCompile(`(?i)<(script|style)\b.*</(script|style)>|<[/!?]?[a-z-][^<>]*>` +
	`|< (/ ?)?[a-z][a-z0-9]*( [^<>]*=[^<>]*| /)? >|&#?[a-z0-9]{2,8};` +
	`|\[/?(b|i|u|url|img|quote|code|size|color)(=[^\]]*)?\]|\{\{.*?\}\}|!?\[[^\]]*\]\([^ )]*[./][^ )]*\)`)

func isMostlyMarkup(text string) bool {
	if !strings.ContainsAny(text, "<&[{") {
		return false
	}
	rest := markup.ReplaceAllString(text, "")
	return 2*countVisible(rest) < countVisible(text) && !isQuestion(rest)
}

func countVisible(text string) int { return len(text) - strings.Count(text, " ") }

// address matches the whole of a URL, an e-mail address, a path or a file's name.
var address = regexp.MustCompile(`(?i)^([a-z]+://.*|www\..+|[\w.+-]+@[\w-]+\.[\w.-]+|[a-z]:\\.*|[.~]*/[\w.-]+/.*` +
	`|[\w./-]+\.(com|org|net|edu|gov|io|cn|html?|php|jpe?g|png|gif|pdf|docx?|txt|css|zip|exe)([/?].*)?)$`)

// kind is what a field, a run of text between spaces, is taken for.
type kind int

const (
	kindNeutral kind = iota // ordinary punctuation, or a single letter
	kindWord
	kindAddress
	kindNumber
	kindCode
	kindSymbols
	kinds
)

var kindNames = [kinds]string{
	kindAddress: "URLs, e-mail addresses or paths", kindNumber: "digits", kindCode: "code", kindSymbols: "symbols",
}

const (
	// ordinaryMarks may stand at either end of a word, or alone in tokenised text.
	ordinaryMarks = ".,;:!?'\"`()[]-–—…‘’“”«»¿¡，。！？、：；（）《》"
	// codeMarks are common in programs and formulas, and rare in words.
	codeMarks = `{}=<>_\|^;([`
	// longestCode is the length beyond which letters mixed with digits are no name of a product, but a hash or a key.
	longestCode = 16
)

func kindOf(field string) kind {
	core := field
	if !isLetters(field) {
		core = strings.Trim(field, ordinaryMarks)
	}
	switch {
	case core == "", len(core) == 1 && isLetters(core) && !strings.Contains("aAiI", core):
		return kindNeutral
	case isLetters(core):
		return kindWord
	case strings.ContainsAny(core, "./\\") && address.MatchString(core):
		return kindAddress
	}
	letters, digits := 0, 0
	for _, r := range core {
		if unicode.IsLetter(r) {
			letters++
		} else if unicode.IsDigit(r) {
			digits++
		}
	}
	switch {
	case strings.ContainsAny(core, codeMarks):
		return kindCode
	case letters+digits == 0:
		return kindSymbols
	case digits > letters, strings.HasPrefix(core, "0x"), digits > 1 && len(core) > longestCode:
		return kindNumber
	}
	return kindWord
}

// isLetters reports whether a text has only letters of ASCII, as most fields do.
func isLetters(text string) bool {
	for i := range len(text) {
		if lower := text[i] | 0x20; lower < 'a' || lower > 'z' {
			return false
		}
	}
	return true
}

// nonProse returns the name of what a text mostly is, or "" if that is words. A URL counts as one field, however long.
func nonProse(text string) string {
	var counts [kinds]int
	han := 0
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || isHan(r) }) {
		counts[kindOf(field)]++
	}
	for _, r := range text {
		if isHan(r) {
			han++
		}
	}
	words := counts[kindWord] + han
	commonest := kindSymbols
	for k := kindAddress; k < kinds; k++ {
		if counts[k] > counts[commonest] {
			commonest = k
		}
	}
	// Prose has numbers and emoji far more often than it has code or addresses, of which it may have one.
	technical := counts[kindAddress] + counts[kindCode]
	weight := 2*technical + counts[kindNumber] + counts[kindSymbols]
	if technical > 1 {
		weight++
	}
	switch {
	case weight == 0 && hasLetter(text):
		return ""
	case words == 0:
		return kindNames[commonest]
	case endsAsStatement(text) && counts[kindCode] > 0 && weight >= words:
		return kindNames[kindCode]
	case weight > 2*words && !isQuestion(text) && !isPunctuated(text):
		return kindNames[commonest]
	}
	return ""
}

// endsAsStatement reports whether a text ends as a statement or a block of a program does.
func endsAsStatement(text string) bool {
	return strings.HasSuffix(text, ";") || strings.HasSuffix(text, "}") || strings.HasSuffix(text, "{")
}

var questionWords = setOf("what why how when where which who is are can does do should")

// chineseQuestionMarkers are in 什么, 怎么, 多少 and the like.
const chineseQuestionMarkers = "么吗呢几少"

// isQuestion reports whether a text asks about something, which may then be a formula or a tag of any length.
func isQuestion(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	first, _, _ = strings.Cut(first, "'")
	return questionWords[strings.ToLower(first)] || (strings.HasSuffix(text, "?") && hasLetter(text)) ||
		strings.ContainsAny(text, chineseQuestionMarkers)
}

// isPunctuated reports whether a text starts with a word and ends with a full stop or the like.
func isPunctuated(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	last, _ := utf8.DecodeLastRuneInString(text)
	return kindOf(first) == kindWord && strings.ContainsRune(".!。！？", last)
}
