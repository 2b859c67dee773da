package rewrite

import (
	_ "embed" // for the rules
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The two files share a syntax, which frames.txt explains.
var (
	//go:embed frames.txt
	framesFile string
	//go:embed phrases.txt
	phrasesFile string

	frameWordings = sync.OnceValue(func() []*wording { return parseRules(framesFile) })
	// phraseWordings lists them under their first word.
	phraseWordings = sync.OnceValue(func() map[string][]*wording {
		byWord := map[string][]*wording{}
		for _, w := range parseRules(phrasesFile) {
			byWord[w.parts[0].form] = append(byWord[w.parts[0].form], w)
		}
		return byWord
	})
)

// rule is a set of wordings that mean the same.
type rule struct {
	section string
	// written holds those that may replace another.
	written []*wording
}

type wording struct {
	rule  *rule
	parts []part
	// head is the part that inflects, or -1.
	head int
	// mark ends a frame.
	mark string
}

// part is a word or a variable.
type part struct {
	word
	// variable is a name such as "np2", and kind is that name without its number.
	variable, kind string
	// lemmas, if there are any, must have one among the variable's words.
	lemmas []string
}

// parseRules returns the wordings that may be matched.
func parseRules(file string) (matched []*wording) {
	section := ""
	for line := range strings.Lines(strings.ReplaceAll(file, "\n  ", " ")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '[' {
			section = strings.Trim(line, "[]")
			continue
		}
		r := &rule{section: section}
		for source := range strings.SplitSeq(line, "|") {
			source = strings.TrimSpace(source)
			w := parseWording(r, strings.TrimLeft(source, "+-"))
			if source[0] != '+' {
				matched = append(matched, w)
			}
			if source[0] != '-' {
				r.written = append(r.written, w)
			}
		}
	}
	return matched
}

var cliticStart = regexp.MustCompile(`n't|'(m|re|ve|ll|d|s)\b|, `)

func parseWording(r *rule, source string) *wording {
	w := &wording{rule: r, head: -1}
	fields := strings.Fields(cliticStart.ReplaceAllString(source, " $0"))
	if last := fields[len(fields)-1]; last == "?" || last == "." {
		w.mark, fields = last, fields[:len(fields)-1]
	}
	words := make([]word, len(fields))
	for i, field := range fields {
		words[i] = word{text: field, form: field, fresh: true, joined: field == "," || clitics[field] != ""}
	}
	spellOutContractions(words, firstRuleContraction)
	for _, each := range words {
		p := part{word: each}
		if name, ok := strings.CutPrefix(each.text, "{"); ok {
			name, lemmas, _ := strings.Cut(strings.TrimSuffix(name, "}"), ":")
			p.variable, p.kind = name, strings.TrimRight(name, "2")
			p.lemmas = strings.FieldsFunc(lemmas, func(r rune) bool { return r == '/' })
		}
		w.parts = append(w.parts, p)
	}
	switch r.section {
	case "verbs":
		w.head = 0
	case "nouns":
		w.head = len(fields) - 1
		if of := slices.IndexFunc(w.parts, func(p part) bool { return p.is("of", "for", "to", "on") }); of > 0 {
			w.head = of - 1
		}
	}
	return w
}
