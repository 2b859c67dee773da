package thesaurus

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// maxListed bounds the work for one token. No limit on pairs in real use comes near it.
const maxListed = 100

// A list is a user's thesaurus: each word in lower case, with its synonyms in order.
type list map[string][]string

func (l list) add(line string) error {
	word, rest, ok := strings.Cut(line, "\t")
	word = strings.ToLower(cleanEntry(word))
	if !ok || word == "" {
		return errors.New("a line of a thesaurus holds a word, a tab, and synonyms between tabs or commas")
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("\t,;|，；、", r) }
	for synonym := range strings.FieldsFuncSeq(rest, isSeparator) {
		synonym = cleanEntry(synonym)
		isNew := !strings.EqualFold(synonym, word) && !slices.Contains(l[word], synonym)
		if synonym != "" && isNew && len(l[word]) < maxListed {
			l[word] = append(l[word], synonym)
		}
	}
	return nil
}

// cleanEntry drops the quotes that a spreadsheet adds, and reads WordNet's underscores as spaces.
func cleanEntry(text string) string {
	return syntax.Clean(strings.Trim(strings.ReplaceAll(text, "_", " "), ` "`))
}

func (l list) Synonyms(token syntax.Token) []string {
	table := wordnet.Embedded()
	word := strings.ToLower(token.Text)
	if l[word] == nil {
		// A user's words may be ones whose lemma WordNet cannot give.
		bases := append([]string{token.Lemma}, table.Bases(word, token.Tag)...)
		at := slices.IndexFunc(bases, func(base string) bool { return l[base] != nil })
		if at < 0 {
			return nil
		}
		word = bases[at]
	}
	return Offered(inflectAll(table, ByRank(l[word]), word, token))
}

func (l list) Fingerprint() string { return fingerprint(l.stored()) }

func (l list) stored() (string, string) {
	var content strings.Builder
	for _, word := range slices.Sorted(maps.Keys(l)) {
		content.WriteString(word + "\t" + strings.Join(l[word], "\t") + "\n")
	}
	return kindList, content.String()
}
