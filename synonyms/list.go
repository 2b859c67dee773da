package synonyms

import (
	"bufio"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	maxLineBytes = 1 << 20

	// maxListed bounds the work for one token. No limit on pairs in real use comes near it.
	maxListed = 100
)

// A list is a user's thesaurus: each word in lower case, with its synonyms in order.
type list map[string][]string

func openList(path string) (Thesaurus, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Inputf("opening the thesaurus: %w", err)
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	entries, number := list{}, 0
	for lines.Scan() && lines.Err() == nil {
		number++
		// Some spreadsheets end lines with a lone carriage return.
		for i, line := range strings.Split(lines.Text(), "\r") {
			number += min(i, 1)
			if err := entries.add(line); err != nil {
				return nil, fault.Inputf("%s:%d: %w", path, number, err)
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fault.Inputf("%s:%d: the line is longer than the limit of %d bytes", path, number+1, maxLineBytes)
	case err != nil:
		return nil, fault.Inputf("reading the thesaurus: %w", err)
	case len(entries) == 0:
		return nil, fault.Inputf("%s: the thesaurus lists no synonyms", path)
	}
	return entries, nil
}

func (l list) add(line string) error {
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return errors.New("the line is not valid UTF-8; save the thesaurus as UTF-8 text")
	}
	if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
		return nil
	}
	word, rest, ok := strings.Cut(line, "\t")
	if word = strings.ToLower(cleanEntry(word)); !ok || word == "" {
		return errors.New("a line of a thesaurus holds a word, a tab, and synonyms between tabs or commas")
	}
	for synonym := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune("\t,;|", r) }) {
		synonym = cleanEntry(synonym)
		if synonym != "" && !strings.EqualFold(synonym, word) && len(l[word]) < maxListed && !slices.Contains(l[word], synonym) {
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
	table, word := wordnet.Embedded(), strings.ToLower(token.Text)
	if l[word] == nil {
		// A user's words may be ones whose lemma WordNet cannot give.
		bases := append([]string{token.Lemma}, table.Bases(word, token.Tag)...)
		at := slices.IndexFunc(bases, func(base string) bool { return l[base] != nil })
		if at < 0 {
			return nil
		}
		word = bases[at]
	}
	return inflectAll(table, l[word], word, token)
}

func (l list) Fingerprint() string {
	var content strings.Builder
	for _, word := range slices.Sorted(maps.Keys(l)) {
		content.WriteString(word + "\t" + strings.Join(l[word], "\t") + "\n")
	}
	return fingerprint("list", content.String())
}
