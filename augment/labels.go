package augment

import (
	"strings"

	"github.com/phrasemill/phrasemill/internal/model/encoder"
)

// The examples of all labels are bounded, and with them the time that it takes to compare a candidate. The more there are
// already, the fewer a label may add, so that a file which is sorted by label has some of each.
const (
	maxExamples         = 20000
	maxExamplesPerLabel = 200
)

// labels knows how common each label is, and what its rows look like.
type labels struct {
	byName map[string]*label
	// most is the number of rows of the commonest label.
	most int
	// examples are the first rows of each label. vectors has their embeddings, once the label check has needed them.
	examples []example
	vectors  [][]float32
}

type label struct {
	rows int
	// texts are those of its examples.
	texts []string
	// These count the rows that have had their share, and the new rows that they were promised.
	served, promised int
}

type example struct{ label, text string }

// labelName ignores the spaces that people leave around a label.
func labelName(label string) string { return strings.TrimSpace(label) }

func (ls *labels) add(name, text string) {
	name = strings.Clone(labelName(name))
	l := ls.byName[name]
	if l == nil {
		l = &label{}
		ls.byName[name] = l
	}
	l.rows++
	if name != "" {
		ls.most = max(ls.most, l.rows)
	}
	if len(l.texts)*maxExamples < maxExamplesPerLabel*(maxExamples-len(ls.examples)) {
		l.texts = append(l.texts, text)
		ls.examples = append(ls.examples, example{name, text})
	}
}

// nextShare spreads what a label lacks over the rows that it has left.
func (ls *labels) nextShare(name string) int {
	l := ls.byName[labelName(name)]
	if labelName(name) == "" || l == nil || l.served == l.rows {
		return 0
	}
	left := l.rows - l.served
	share := (ls.most - l.rows - l.promised + left - 1) / left
	l.served++
	l.promised += share
	return share
}

// nearerToAnother reports whether a vector's nearest example has another label. own is its cosine with its own source,
// which need not be among the examples.
func (ls *labels) nearerToAnother(name string, vector []float32, own float64) bool {
	other := -1.0
	for i, e := range ls.examples {
		switch cosine := encoder.Dot(vector, ls.vectors[i]); e.label {
		case name:
			own = max(own, cosine)
		case "":
		default:
			other = max(other, cosine)
		}
	}
	return other > own
}
