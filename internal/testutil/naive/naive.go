// Package naive states the distance between keys as plainly as it can be, for tests to hold the fast
// code against.
package naive

import "strings"

var spacer = strings.NewReplacer("(", " (", ")", " ) ")

// Tokens returns a key's tokens.
func Tokens(key string) []string {
	return strings.FieldsFunc(spacer.Replace(key), func(r rune) bool { return r == ' ' })
}

// Levenshtein returns the edit distance, by the recurrence of Wagner and Fischer.
func Levenshtein[T comparable](a, b []T) int {
	row := make([]int, len(a)+1)
	for i := range row {
		row[i] = i
	}
	for _, token := range b {
		corner := row[0]
		row[0]++
		for i := range a {
			if a[i] != token {
				corner++
			}
			corner, row[i+1] = row[i+1], min(corner, row[i]+1, row[i+1]+1)
		}
	}
	return row[len(a)]
}
