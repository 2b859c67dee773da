package english

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	emoticons = wordSet(`:) :( ;) :-) :-( ;-) :D :-D :P :p :-P :/ :-/ :'( <3`)

	// elisions follow an apostrophe and make one token with it.
	elisions = wordSet(`s m d re ve ll em n til till cause bout tis twas`)

	// titles keep their period unless they end the text.
	titles = wordSet(`mr mrs ms messrs dr drs prof rev hon gen col capt lt sgt maj cpl cmdr adm gov sen pres supt
		mt vs cf viz approx govt dept univ assn jan feb apr aug sep sept oct nov dec sens brig pfc
		colo conn kan ky md mich minn neb nev okla va vt wis wyo ont sask`)

	// capitalTitles are titles only with their capital, since they are plain words too.
	capitalTitles = wordSet(`Rep Reps Ala Ark Del Ga Ill Ind La Mass Miss Mo Ore Pa Wash`)

	// abbreviations keep their period anywhere.
	abbreviations = wordSet(`etc jr sr st inc ltd pvt corp co bros esq blvd ave rd ft ph.d calif fla ariz tenn`)

	// numberLabels keep their period before a number.
	numberLabels = wordSet(`no nos rs vol fig figs pp art sec ch op ca ext tel`)

	// openers begin sentences, so a period before one ends a sentence even where the space is missing.
	openers = wordSet(`i what which who why how when where should would could can will does did are was the
		this there but and if my please any`)
)

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// isWordRune counts marks and invisible format characters as parts of the word that they touch.
func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIILetter(r) || ('0' <= r && r <= '9') || r == '_'
	}
	return r != modifierApostrophe && unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Cf)
}

// Unicode counts the modifier apostrophe as a letter, but in English it stands where a plain apostrophe would.
const (
	modifierApostrophe  = '\u02bc'
	fullWidthApostrophe = '\uff07'
)

// isApostrophe counts the marks that people type for one.
func isApostrophe(r rune) bool {
	return r == '\'' || r == '’' || r == '´' || r == '‘' || r == '`' ||
		r == modifierApostrophe || r == fullWidthApostrophe
}

// firstWord returns the letters and digits that s starts with.
func firstWord(s string) string { return s[:prefixLength(s, isWordRune)] }

func endsInWord(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return isWordRune(r) || r == ')'
}

// wordLength returns the length of the word or number that s starts with, clitics included, or 0.
// Only a word that is free, with no other just before it, may start with a sign.
func wordLength(s string, free bool) int {
	n := 0
	if free {
		n = signLength(s)
	}
	for {
		size := prefixLength(s[n:], isWordRune)
		if size == 0 || strings.HasPrefix(s[n:], "\ufe0f") || strings.HasPrefix(s[n+size:], "\u20e3") {
			return n
		}
		part := s[n : n+size]
		n += size
		if n == len(s) {
			return n
		}
		if s[n] == '$' && n == size && isCurrencyPrefix(part) {
			return n + 1
		}
		if suffix := languageSuffix(part, s[n:]); suffix > 0 {
			n += suffix
			n += prefixLength(s[n:], unicode.IsDigit)
		}
		if strings.HasPrefix(s[n:], ".-") && n <= len("u.s.s.r") && isInitialism(strings.ToLower(s[:n])) &&
			firstWord(s[n+2:]) != "" {
			n += 2 // "U.S.-led"
			continue
		}
		joiner, size := utf8.DecodeRuneInString(s[n:])
		if size == 0 || !joins(part, joiner, s[n+size:]) {
			return n
		}
		n += size
	}
}

// isCurrencyPrefix reports whether a word says whose dollar follows, as in "US$" and "C$".
func isCurrencyPrefix(word string) bool {
	return len(word) <= 3 && prefixLength(word, unicode.IsUpper) == len(word) || strings.EqualFold(word, "us")
}

// signLength is 1 if s starts as "#tag", "@name", "-5", ".5" or ".NET" does.
func signLength(s string) int {
	next, _ := utf8.DecodeRuneInString(s[1:])
	switch s[0] {
	case '#', '@':
		if unicode.IsLetter(next) {
			return 1
		}
	case '-', '+', '.':
		if unicode.IsDigit(next) || (s[0] == '.' && strings.EqualFold(firstWord(s[1:]), "net")) {
			return 1
		}
	}
	return 0
}

// languageSuffix returns the length of the signs that end names such as C++ and F#.
func languageSuffix(part, rest string) int {
	switch last, _ := utf8.DecodeLastRuneInString(part); {
	case !unicode.IsLetter(last):
	case strings.HasPrefix(rest, "++"):
		return 2
	case rest[0] == '#' && len(part) == 1:
		return 1
	}
	return 0
}

// joins reports whether the joiner between a part of a word and the rest of the field is inside the word.
func joins(part string, joiner rune, rest string) bool {
	before, _ := utf8.DecodeLastRuneInString(part)
	after, _ := utf8.DecodeRuneInString(rest)
	if !isWordRune(after) {
		return false
	}
	switch joiner {
	case '-', '‐', '‑', '/', '@':
		return true
	case '&':
		return len(part) <= 2
	case ',', ':':
		return unicode.IsDigit(before) && unicode.IsDigit(after)
	case '+':
		return isMailbox(rest)
	case '.':
		if numberLabels[strings.ToLower(part)] && unicode.IsDigit(after) {
			return false
		}
		return len(part) < 2 || !openers[strings.ToLower(firstWord(rest))] || isMailbox(rest)
	}
	return isApostrophe(joiner)
}

// isMailbox reports whether rest ends the part of an e-mail address before its "@", which has at
// most 64 characters by RFC 5321.
func isMailbox(rest string) bool {
	rest = rest[:min(len(rest), 65)]
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return isWordRune(r) || r == '.' || r == '-' })
	return strings.HasPrefix(rest, "@")
}

// keepsPeriod reports whether the period between word and the rest of the text marks an abbreviation.
func keepsPeriod(word, rest string) bool {
	if strings.HasPrefix(rest, ".") {
		return false
	}
	lower := strings.ToLower(word)
	following := strings.TrimLeftFunc(rest, unicode.IsSpace)
	next, size := utf8.DecodeRuneInString(following)
	switch {
	case abbreviations[lower[strings.LastIndexByte(lower, '-')+1:]],
		isInitialism(lower[strings.LastIndexAny(lower, "-/")+1:]):
		return true
	case size == 0:
		return false
	case len(word) == 1 && unicode.IsLetter(rune(word[0])):
		// An initial, unless a sentence starts next: "J. Smith", but "plan B. What now?".
		return lower != "i" && isWordRune(next) && !openers[strings.ToLower(firstWord(following))]
	}
	last := word[strings.LastIndexByte(word, '-')+1:] // "D-Wash."
	return titles[strings.ToLower(last)] || capitalTitles[last] || (numberLabels[lower] && unicode.IsDigit(next))
}

// isInitialism reports whether a lower-cased word is single letters with periods between, as "u.s" is.
func isInitialism(word string) bool {
	for i := range len(word) {
		if (i%2 == 1) != (word[i] == '.') || (i%2 == 0 && (word[i] < 'a' || word[i] > 'z')) {
			return false
		}
	}
	return len(word) >= 3
}

// cliticLength returns the length of the clitic that ends word and is not all of it, or 0.
func cliticLength(word string) int {
	letters := 0
	for letters < min(len(word), 3) && isASCIILetter(rune(word[len(word)-1-letters])) {
		letters++
	}
	mark, size := utf8.DecodeLastRuneInString(word[:len(word)-letters])
	stem := len(word) - letters - size
	if !isApostrophe(mark) || stem == 0 {
		return 0
	}
	switch strings.ToLower(word[len(word)-letters:]) {
	case "s", "m", "d", "re", "ve", "ll", "em":
		return size + letters
	case "t":
		if stem > 1 && word[stem-1]|0x20 == 'n' {
			return 1 + size + letters
		}
	}
	return 0
}

// fusedCut returns where the treebank cuts a word such as "cannot" or "gonna", or 0.
func fusedCut(word string) int {
	if (len(word) == 6 && hasPrefixFold(word, "cannot")) ||
		(len(word) == 5 && hasPrefixFold(word, "gonna", "gotta", "wanna", "gimme", "lemme")) {
		return 3
	}
	return 0
}
