package meaning

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

var (
	ones = numbered(1,
		"one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "+
			"eighteen nineteen",
		"first second third fourth fifth sixth seventh eighth ninth tenth", "一 二 三 四 五 六 七 八 九", "壹 两")
	tens   = numbered(10, "ten twenty thirty forty fifty sixty seventy eighty ninety")
	scales = map[string]float64{
		"dozen": 12, "hundred": 100, "thousand": 1e3, "k": 1e3, "lakh": 1e5, "lakhs": 1e5, "million": 1e6, "crore": 1e7,
		"billion": 1e9, "bn": 1e9, "trillion": 1e12, "十": 10, "百": 100, "千": 1e3, "万": 1e4, "亿": 1e8,
	}
)

// numbered gives the words of each list the values step, 2 × step and so on.
func numbered(step float64, lists ...string) map[string]float64 {
	values := map[string]float64{}
	for _, list := range lists {
		for i, word := range strings.Fields(list) {
			values[word] = step * float64(i+1)
		}
	}
	return values
}

// readNumber returns the value of the number that the pieces start with, and how many it takes.
// Each term of a number such as "one thousand two hundred and five" is less than the one before it.
func readNumber(pieces []string) (value float64, length int) {
	var terms []float64
	for i, word := range pieces {
		if word == "and" && i > 0 && scales[pieces[i-1]] > 0 {
			continue
		}
		scale := scales[word]
		term, ok := termOf(word)
		switch {
		case scale > 0 && (i > 0 || word != "k"):
			terms = scaled(terms, scale)
		case ok && (i == 0 || continues(terms[len(terms)-1], term, word)):
			terms = append(terms, term)
		default:
			return sum(terms), length
		}
		length = i + 1
	}
	return sum(terms), length
}

func termOf(word string) (float64, bool) {
	if value := cmp.Or(ones[word], tens[word]); value > 0 {
		return value, true
	}
	// The letters are those that end an ordinal such as 21st.
	digits := strings.TrimRight(strings.ReplaceAll(word, ",", ""), "stndrh")
	value, err := strconv.ParseFloat(digits, 64)
	// ParseFloat also takes the words "nan" and "infinity".
	return value, word == "zero" || err == nil && strings.ContainsAny(word, "0123456789")
}

// continues reports whether a word fills the zeros at the end of the last term, as five does after twenty.
func continues(last, term float64, word string) bool {
	place := math.Pow(10, math.Floor(math.Log10(term))+1)
	return cmp.Or(ones[word], tens[word]) > 0 && last >= place && math.Mod(last, place) == 0
}

// scaled multiplies the last terms, as far as they are less than the scale.
func scaled(terms []float64, scale float64) []float64 {
	kept := len(terms)
	for kept > 0 && terms[kept-1] < scale {
		kept--
	}
	return append(terms[:kept], math.Round(cmp.Or(sum(terms[kept:]), 1)*scale))
}

func sum(terms []float64) (total float64) {
	for _, term := range terms {
		total += term
	}
	return total
}
