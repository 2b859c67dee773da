package meaning

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/phrasemill/phrasemill/syntax"
)

// quantity is a number of a sentence, however it is spelt, with its unit if it has a known one.
type quantity struct {
	value float64
	unit  unit
}

// unit has a size among the units of its kind.
type unit struct {
	kind string
	size float64
}

var units = byWord(map[string]unit{
	"minute min 分钟": {"time", 1}, "hour hr 小时": {"time", 60}, "day 天": {"time", 1440},
	"week 周": {"time", 10080}, "month": {"time", 43200}, "year": {"time", 525600},
	"mm": {"length", 0.001}, "cm": {"length", 0.01}, "inch inches": {"length", 0.0254},
	"foot feet ft": {"length", 0.3048},
	"meter metre":  {"length", 1}, "km kilometer kilometre 公里": {"length", 1000}, "mile": {"length", 1609},
	"mg": {"mass", 0.001}, "g gram": {"mass", 1}, "lb": {"mass", 454}, "kg kilo kilogram 公斤": {"mass", 1000},
	"mb": {"data", 1}, "gb": {"data", 1e3}, "tb": {"data", 1e6},
	"$ dollar usd": {"dollar", 1}, "€ euro eur": {"euro", 1}, "£ gbp": {"sterling", 1}, "₹ rupee inr": {"rupee", 1},
})

// The parts of the day count as quantities, with values that no number has. An evening is "pm", but its unit
// keeps it apart from an afternoon.
var (
	am       = quantity{value: math.Inf(-1)}
	pm       = quantity{value: math.Inf(1)}
	dayParts = byWord(map[string]quantity{
		"am a.m morning 上午 早上": am,
		"pm p.m afternoon 下午":  pm,
		"evening 晚上":           {pm.value, unit{kind: "evening"}},
	})
)

// byWord gives each word of a key that key's value.
func byWord[T any](lists map[string]T) map[string]T {
	values := map[string]T{}
	for list, value := range lists {
		for word := range strings.FieldsSeq(list) {
			values[word] = value
		}
	}
	return values
}

// rounding is how far apart two amounts in different units may be, as 5 km and 3 miles, or 4 weeks and a month, are.
const rounding = 0.07

func (q quantity) equals(other quantity) bool {
	if q.unit == other.unit || q.unit.kind == "" || other.unit.kind == "" {
		return q.value == other.value
	}
	ratio := q.value * q.unit.size / (other.value * other.unit.size)
	return q.unit.kind == other.unit.kind && math.Abs(math.Log(ratio)) <= rounding
}

// reading is a sentence with its quantities taken out.
type reading struct {
	wording    []string // An empty word stands where quantities were.
	quantities []quantity
}

// otherNumber reports whether each side has a quantity that the other lacks.
func otherNumber(a, b reading) bool {
	return hasExtra(a.quantities, b.quantities, quantity.equals) &&
		hasExtra(b.quantities, a.quantities, quantity.equals)
}

// hasExtra reports whether one of these matches none of the others.
func hasExtra[T any](these, others []T, match func(T, T) bool) bool {
	return slices.ContainsFunc(these, func(this T) bool {
		return !slices.ContainsFunc(others, func(other T) bool { return match(this, other) })
	})
}

// sameWording reports whether the sides differ only in letter case and in how they write their quantities.
func sameWording(a, b reading) bool {
	return slices.Equal(a.wording, b.wording) && slices.EqualFunc(a.quantities, b.quantities, func(x, y quantity) bool {
		return x.equals(y) && x.unit.kind == y.unit.kind
	})
}

func read(tokens []syntax.Token) reading {
	var pieces []string
	for _, token := range tokens {
		pieces = append(pieces, piecesOf(token)...)
	}
	var r reading
	afterQuantity := false
	for len(pieces) > 0 {
		found, length := readQuantities(pieces)
		// Only after a number is "am" not the verb.
		if length == 0 || pieces[0] == "am" && !afterQuantity {
			r.wording = append(r.wording, pieces[0])
			pieces, afterQuantity = pieces[1:], false
			continue
		}
		if !afterQuantity {
			r.wording = append(r.wording, "")
		}
		r.quantities = append(r.quantities, found...)
		pieces, afterQuantity = pieces[length:], true
	}
	return r
}

var (
	// piece matches a time, a number, a word or a mark, but no hyphen: "7pm" and "twenty-five" have two each.
	piece = regexp.MustCompile(`\d\d?:\d\d|\d+(?:st|nd|rd|th)\b|(?:^-)?\d+(?:,\d{2,3})*(?:\.\d+)?|^\.\d+|` +
		`[ap]\.m\b|\p{Han}|\pL+|[^-]`)
	han = regexp.MustCompile(`^\p{Han}+$`)
)

func piecesOf(token syntax.Token) []string {
	text := strings.ToLower(width.Fold.String(token.Text))
	// Many Chinese words hold a numeral and are no number, such as 一样 and 千万.
	if token.Class != syntax.Number && han.MatchString(text) {
		return []string{text}
	}
	return piece.FindAllString(text, -1)
}

// readQuantities returns what the pieces start with, and how many of them that takes.
func readQuantities(pieces []string) (found []quantity, length int) {
	if part, ok := dayParts[pieces[0]]; ok {
		return []quantity{part}, 1
	}
	if hour, minute, ok := strings.Cut(pieces[0], ":"); ok && hour != "" {
		return clockTime(hour, minute), 1
	}
	var q quantity
	if strings.Contains("$€£₹", pieces[0]) {
		q.unit, length = units[pieces[0]], 1
	}
	value, numerals := readNumber(pieces[length:])
	if numerals == 0 {
		return nil, 0
	}
	q.value = value
	length += numerals
	if length < len(pieces) {
		if unit, ok := unitOf(pieces[length]); ok {
			q.unit = unit
			length++
		}
	}
	return []quantity{q}, length
}

func unitOf(word string) (unit, bool) {
	u := cmp.Or(units[word], units[strings.TrimSuffix(word, "s")])
	return u, u.kind != ""
}

// clockTime reads 15:30 as 3, 30 and pm.
func clockTime(hourText, minuteText string) []quantity {
	hour, _ := termOf(hourText)
	minute, _ := termOf(minuteText)
	found := []quantity{{value: hour}}
	if minute > 0 {
		found = append(found, quantity{value: minute})
	}
	if hour > 12 {
		found[0].value -= 12
		found = append(found, pm)
	}
	return found
}
