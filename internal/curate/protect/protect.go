// Package protect finds the parts of a sentence that a paraphrase must leave as they are, and checks that it has.
package protect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Kind says what a protected span is.
type Kind int

// These are the kinds of span.
const (
	// Slot is [value](slot). Parsers and models read its value.
	Slot Kind = iota
	// Placeholder is {x}, a URL or the like. Parsers and models read a stand-in.
	Placeholder
	// Positional is a placeholder such as %s, which is filled by its place among the others.
	Positional
	// Literal is a number, a quotation, or a match of the user's expressions.
	Literal
	// Word is a number or a time in words. It alone may gain or lose a capital.
	Word
)

// finder finds the spans of one kind.
type finder struct {
	kind    Kind
	pattern *regexp.Regexp
}

// slotPattern also takes Rasa's [value]{"entity": "slot"}.
var slotPattern = regexp.MustCompile(`\[((?:[^\[\]]|\[[^\[\]]*\])+)\](?:\([^()]+\)|\{[^{}]+\})`)

var finders = []finder{
	{Slot, slotPattern},
	{Positional, regexp.MustCompile(`\{(:[^{}]*)?\}|%[-+#0]?\d*(\.\d+)?(l{0,2}[sdfiuvxqr]\b|@)`)},
	{Placeholder, regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}|[$%]?\{([^{}]|\{[^{}]*\})+\}|%(\(\w+\)|\d+\$)[\d.]*[a-z@]|` +
		`\$[A-Za-z_]\w*|</?[A-Za-z][^<>]*>|\[[^\[\]]+\]|` + "`[^`]+`")},
	{Placeholder, regexp.MustCompile(`(?i)(\b[a-z]+://|\bwww\.)\S*[^\s.,;:!?)"']|[\w.+-]+@[\w-]+(\.[\w-]+)+|\B[@#][a-z_]\w*|` +
		`\b[\w-]+(\.[\w-]+)*\.(com|org|net|edu|gov|io|pdf|txt|csv|docx?|xlsx?|png|jpe?g)\b(/\S*[^\s.,;:!?)"'])?`)},
	{Literal, regexp.MustCompile(`"[^"]+"|“[^“”]+”|\B'\b[^']+'\B`)},
	{Literal, regexp.MustCompile(`(\B[-+])?[\p{Sc}#]?[\pL_]*(-?\pN)([\pL\pN_]|[.,:/-]\pN)*[%\p{Sc}]?((?i) ?[ap](m\b|\.m\.))?`)},
	{Word, regexp.MustCompile(`(?i)\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|` +
		`(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|` +
		`dozen|couple|half|quarter|twice|first|second|third|(four|fif|six|seven|eigh|nin|ten)th|` +
		`today|tonight|tomorrow|yesterday|noon|midnight|` +
		`(mon|tues|wednes|thurs|fri|satur|sun)day)\b`)},
}

// Span is a protected part of a text.
type Span struct {
	Kind Kind
	// Written is the span as the user has it, and Start and End are its place in Text.Plain.
	Written    string
	Start, End int
}

// Text is a sentence with its protected spans, in order.
type Text struct {
	// Plain is the sentence as parsers and models read it: slots show their values, and placeholders have stand-ins.
	Plain string
	Spans []Span
}

// Read finds the spans of a text. What the user's own expressions match is protected too.
func Read(written string, own []*regexp.Regexp) Text {
	var t Text
	var plain strings.Builder
	done, standIns := 0, 0
	for _, span := range find(written, own) {
		plain.WriteString(written[done:span.Start])
		done = span.End
		span.Start = plain.Len()
		switch span.Kind {
		case Slot:
			plain.WriteString(slotPattern.FindStringSubmatch(span.Written)[1])
		case Placeholder, Positional:
			plain.WriteString(nextStandIn(&standIns, written))
		default:
			plain.WriteString(span.Written)
		}
		span.End = plain.Len()
		t.Spans = append(t.Spans, span)
	}
	t.Plain = plain.String() + written[done:]
	return t
}

// find returns spans by their places in the written text. Spans that overlap are joined.
func find(written string, own []*regexp.Regexp) []Span {
	all := slices.Clone(finders)
	for _, pattern := range own {
		all = append(all, finder{Literal, pattern})
	}
	var found []Span
	for _, f := range all {
		for _, match := range f.pattern.FindAllStringIndex(written, -1) {
			if match[0] < match[1] {
				found = append(found, Span{Kind: f.kind, Start: match[0], End: match[1]})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Span) int { return a.Start - b.Start })
	var spans []Span
	for _, span := range found {
		last := len(spans) - 1
		switch {
		case last < 0 || span.Start >= spans[last].End:
			spans = append(spans, span)
		case span.End > spans[last].End:
			spans[last].End, spans[last].Kind = span.End, joinedKind(spans[last].Kind, span.Kind)
		}
	}
	for i, span := range spans {
		spans[i].Written = written[span.Start:span.End]
	}
	return spans
}

func joinedKind(a, b Kind) Kind {
	switch {
	case a == Positional || b == Positional:
		return Positional
	case a >= Literal && b >= Literal:
		return Literal
	}
	return Placeholder
}

// nextStandIn returns a word that a parser takes for a name, that any model can copy, and that the text lacks.
func nextStandIn(count *int, written string) string {
	for {
		*count++
		if standIn := fmt.Sprint("X", *count); !strings.Contains(strings.ToUpper(written), standIn) {
			return standIn
		}
	}
}

// Written returns a part of the plain text as the user has it. The part must not cut a span.
func (t Text) Written(start, end int) string {
	var written strings.Builder
	for _, span := range t.Spans {
		if start <= span.Start && span.End <= end {
			written.WriteString(t.Plain[start:span.Start] + span.Written)
			start = span.End
		}
	}
	return written.String() + t.Plain[start:end]
}

// SameSpans reports whether two texts have the same spans, each as often, and the positional ones in the same order.
func SameSpans(a, b Text) bool { return slices.Equal(a.inventory(), b.inventory()) }

func (t Text) inventory() []string {
	var anywhere, inOrder []string
	for _, span := range t.Spans {
		switch span.Kind {
		case Word:
			anywhere = append(anywhere, strings.ToLower(span.Written))
		case Positional:
			inOrder = append(inOrder, span.Written)
		default:
			anywhere = append(anywhere, span.Written)
		}
	}
	slices.Sort(anywhere)
	return append(anywhere, inOrder...)
}
