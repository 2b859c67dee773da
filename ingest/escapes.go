package ingest

import (
	"regexp"
	"strings"
)

// escapes says what a tool has done to all the sentences of a file.
type escapes struct {
	entities     bool // entities stand for some characters, as Moses's tokenizer writes them.
	byteLiterals bool // byteLiterals means that Python printed each sentence as b'...'.
}

var (
	mosesEntities = strings.NewReplacer("&apos;", "'", "&quot;", `"`, "&amp;", "&", "&lt;", "<", "&gt;", ">",
		"&#91;", "[", "&#93;", "]", "&#124;", "|")
	bareCharacter = regexp.MustCompile(`['"]|&($|[^a-z#])`)
	// Text that Moses has split has a space before its full stop.
	attachedStop = regexp.MustCompile(`\S[.?!]$`)
)

// findEscapes looks at each column of sentences in the first rows. Imported trees would keep their escapes, and
// then disagree with their sentences, so a file with trees stays as it is.
func (l *layout) findEscapes() {
	if l.columns[sourceTree] != absent || l.columns[targetTree] != absent {
		return
	}
	var found escapes
	for _, column := range l.textColumns() {
		var texts []string
		for _, r := range l.body {
			for _, t := range l.rawTexts(r, column) {
				if t.problem == "" && !isBlank(t.value) {
					texts = append(texts, strings.TrimSpace(t.value))
				}
			}
		}
		found.entities = found.entities || hasEntities(texts)
		found.byteLiterals = found.byteLiterals || hasByteLiterals(texts)
	}
	l.escapes = found
	if found.entities {
		l.notef("entities such as &apos; and &amp;, as Moses writes them, are read as their characters")
	}
	if found.byteLiterals {
		l.notef("sentences are written as Python's b'...' literals, and are read without that wrapping")
	}
}

// hasEntities tells escaped text from text that speaks of an entity, which has bare quotes elsewhere or is not split.
func hasEntities(texts []string) bool {
	var escaped, bare int
	for _, text := range texts {
		hasQuote := strings.Contains(text, "&apos;") || strings.Contains(text, "&quot;")
		hasOther := strings.Contains(text, "&") && mosesEntities.Replace(text) != text
		if strings.ContainsAny(text, `'"&`) && bareCharacter.MatchString(text) {
			bare++
		} else if hasQuote || (hasOther && !attachedStop.MatchString(text)) {
			escaped++
		}
	}
	return escaped > 4*bare
}

func hasByteLiterals(texts []string) bool {
	count := 0
	for _, text := range texts {
		if _, ok := byteLiteral(text); ok {
			count++
		}
	}
	return count*2 > len(texts)
}

func byteLiteral(text string) (string, bool) {
	if !strings.HasPrefix(text, "b") {
		return "", false
	}
	value, rest, ok := cutPythonString(text)
	return value, ok && isBlank(rest)
}

// undo returns the text that was escaped, and false for a literal that is cut off or holds no UTF-8.
func (e escapes) undo(text string) (string, bool) {
	trimmed := strings.TrimSpace(text)
	if e.byteLiterals && (strings.HasPrefix(trimmed, `b'`) || strings.HasPrefix(trimmed, `b"`)) {
		value, ok := byteLiteral(trimmed)
		if !ok {
			return text, false
		}
		text = value
	}
	if e.entities {
		text = mosesEntities.Replace(text)
	}
	return text, true
}
