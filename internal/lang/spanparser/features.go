package spanparser

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A feature is the hash of a kind and a text. A word's input to the network is the sum of the
// vectors of its features.
type feature uint64

// The places of a word's features. The place is also the kind.
const (
	wordFeature   = iota // the word itself
	vectorFeature        // the word again, for a pretrained vector that training leaves alone
	suffix2Feature
	suffix3Feature
	suffix4Feature
	prefixFeature
	shapeFeature
	edgeFeature
	featureKinds
)

// features holds one feature of each kind, or 0 where a word has none.
type features [featureKinds]feature

// hash is FNV-1a. Model files store its values, so it is part of their format.
func hash(kind int, text []byte) feature {
	const prime = 1099511628211
	h := (14695981039346656037 ^ uint64(kind)) * prime
	for _, c := range text {
		h = (h ^ uint64(c)) * prime
	}
	return feature(h)
}

// spellings maps the ways in which corpora write a mark to one of them.
var spellings = map[string]string{
	"-lrb-": "(", "-lsb-": "(", "-lcb-": "(", "[": "(", "{": "(",
	"-rrb-": ")", "-rsb-": ")", "-rcb-": ")", "]": ")", "}": ")",
	"``": `"`, "''": `"`, "“": `"`, "”": `"`, "„": `"`, "«": `"`, "»": `"`, "`": "'",
	"—": "--", "–": "--", "…": "...", "&amp;": "&", "？": "?", "！": "!", "，": ",", "。": ".",
}

// The bits of a word's shape.
const (
	firstUpper = 1 << iota
	laterUpper
	hasLower
	hasDigit
	hasHyphen
	hasMark
	inCasedText
)

// appendForm appends the spelling by which a word is looked up, and returns its shape too.
func appendForm(form []byte, word string) ([]byte, byte) {
	var shape byte
	start := len(form)
	for i, r := range word {
		switch {
		case unicode.IsUpper(r) && i == 0:
			shape, r = shape|firstUpper, unicode.ToLower(r)
		case unicode.IsUpper(r):
			shape, r = shape|laterUpper, unicode.ToLower(r)
		case unicode.IsLetter(r) && r != '\u02bc': // That letter is an apostrophe.
			shape |= hasLower
		case unicode.IsDigit(r):
			shape, r = shape|hasDigit, '0'
		case r == '-':
			shape |= hasHyphen
		case r == '’' || r == '‘' || r == '´' || r == '\u02bc' || r == '\uff07':
			shape, r = shape|hasMark, '\''
		default:
			shape |= hasMark
		}
		form = utf8.AppendRune(form, r)
	}
	if shape&(hasMark|hasHyphen) != 0 {
		if plain, ok := spellings[string(form[start:])]; ok {
			return append(form[:start], plain...), hasMark
		}
	}
	return form, shape
}

// isCased reports whether capitals tell anything in a sentence: they do not where all letters or
// none are capitals. Bracket escapes do not count.
func isCased(words []string) bool {
	var upper, lower bool
	for _, word := range words {
		if word[0] != '-' {
			upper = upper || strings.ContainsFunc(word, unicode.IsUpper)
			lower = lower || strings.ContainsFunc(word, unicode.IsLower)
		}
	}
	return upper && lower
}

// appendFeatures appends the features of each word. With lower set, it ignores capitals.
func appendFeatures(all []features, words []string, lower bool) []features {
	cased := !lower && isCased(words)
	var buffer [64]byte
	for i, word := range words {
		form, shape := appendForm(buffer[:0], word)
		switch {
		case cased:
			shape |= inCasedText
		case shape&(firstUpper|laterUpper) != 0:
			shape = shape&^(firstUpper|laterUpper) | hasLower
		}
		f := features{
			wordFeature:   hash(wordFeature, form),
			vectorFeature: hash(vectorFeature, form),
			shapeFeature:  hash(shapeFeature, []byte{shape}),
			edgeFeature:   hash(edgeFeature, []byte{byte(min(i, 1)), byte(min(len(words)-1-i, 1))}),
		}
		for kind, n := suffix2Feature, 2; kind <= suffix4Feature && n < len(form); kind, n = kind+1, n+1 {
			f[kind] = hash(kind, form[len(form)-n:])
		}
		if len(form) > 4 {
			f[prefixFeature] = hash(prefixFeature, form[:4])
		}
		all = append(all, f)
	}
	return all
}

// certainTag returns the tag of a word that can have no other, or "".
func certainTag(word string) string {
	switch word {
	case "to", "To", "TO":
		return "TO"
	case ",":
		return ","
	case "?", "!":
		return "."
	case "(", "[", "{", "-LRB-", "-lrb-", "-LSB-", "-lsb-", "-LCB-", "-lcb-":
		return "-LRB-"
	case ")", "]", "}", "-RRB-", "-rrb-", "-RSB-", "-rsb-", "-RCB-", "-rcb-":
		return "-RRB-"
	case "``", "“":
		return "``"
	case "''", "”":
		return "''"
	}
	return ""
}
