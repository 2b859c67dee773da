package protect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Restore puts the slots and placeholders back into a model's paraphrase of the plain text. It fails unless each value and
// stand-in comes as often as in the source, since the slot could otherwise land on the wrong word.
func (t Text) Restore(paraphrase string) (written string, ok bool) {
	var values []string
	for _, span := range t.Spans {
		if span.Kind != Word {
			values = append(values, t.Plain[span.Start:span.End])
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return len(b) - len(a) })

	// The n-th occurrence of a value in the paraphrase stands for the n-th in the source.
	waiting := map[string][]Span{}
	for _, o := range occurrences(t.Plain, values) {
		span := Span{Kind: Literal, Written: t.Plain[o.start:o.end]}
		if i := slices.IndexFunc(t.Spans, func(s Span) bool { return s.Start == o.start && s.End == o.end }); i >= 0 {
			span = t.Spans[i]
		}
		waiting[o.value] = append(waiting[o.value], span)
	}
	var restored strings.Builder
	done, lastPositional := 0, -1
	for _, o := range occurrences(paraphrase, values) {
		if len(waiting[o.value]) == 0 {
			return "", false
		}
		span := waiting[o.value][0]
		waiting[o.value] = waiting[o.value][1:]
		if span.Kind == Positional {
			if span.Start < lastPositional {
				return "", false
			}
			lastPositional = span.Start
		}
		restored.WriteString(paraphrase[done:o.start] + span.Written)
		done = o.end
	}
	for _, spans := range waiting {
		if len(spans) > 0 {
			return "", false
		}
	}
	return restored.String() + paraphrase[done:], true
}

type occurrence struct {
	value      string
	start, end int
}

// occurrences finds values as whole words in any letter case. Of those that start in one place it takes the first listed.
func occurrences(text string, values []string) (found []occurrence) {
	for start := 0; start < len(text); start++ {
		for _, value := range values {
			end := start + len(value)
			if end <= len(text) && strings.EqualFold(text[start:end], value) && isBoundary(text, start) && isBoundary(text, end) {
				found = append(found, occurrence{value, start, end})
				start = end - 1
				break
			}
		}
	}
	return found
}

func isBoundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !isAlphanumeric(before) || !isAlphanumeric(after)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
