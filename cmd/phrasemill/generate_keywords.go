package main

import (
	"regexp"
	"slices"
	"strings"
)

var numberWithCommas = regexp.MustCompile(`\d+(?:,\d+)+(?:\.\d+)?`)

// splitNumber returns a number that the source has whole and that the commas of --keywords cut into several
// keywords, or "" if there is none.
func splitNumber(source string, keywords []string) string {
	if len(keywords) < 2 {
		return ""
	}
	typed := strings.Join(keywords, ",")
	for _, number := range numberWithCommas.FindAllString(source, -1) {
		holds := func(text string) bool { return strings.Contains(text, number) }
		if !holds(typed) || slices.ContainsFunc(keywords, holds) {
			continue
		}
		// With a digit on either side, these are parts of other numbers.
		if regexp.MustCompile(`(^|\D)` + regexp.QuoteMeta(number) + `(\D|$)`).MatchString(typed) {
			return number
		}
	}
	return ""
}

// checkKeywords warns, once in a run, if the list of --keywords has split a number of the source.
func (n *generationNotes) checkKeywords(source string, keywords []string) {
	if number := splitNumber(source, keywords); number != "" {
		n.splitWarning.Do(func() {
			n.log.Printf(`warning: --keywords splits %s at each comma, though the source has it whole; `+
				`to keep it as one keyword, quote it: --keywords '"%[1]s"'`, number)
		})
	}
}
