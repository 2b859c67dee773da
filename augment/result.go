package augment

import (
	"cmp"
	"maps"
	"slices"
)

// Result is what became of one row.
type Result struct {
	// Asked is the number of new rows that it should have got.
	Asked       int          `json:"asked"`
	Paraphrases []Paraphrase `json:"paraphrases"`
	// Dropped holds the candidates that failed a check. Those that were not needed are in neither list.
	Dropped []Dropped `json:"dropped,omitempty"`
	// Problem says why the row cannot be used.
	Problem string `json:"problem,omitempty"`
}

// Paraphrase is a new text. Meaning runs from 0 to 1, and is the score of the meaning filter against the row's own text.
type Paraphrase struct {
	Text    string  `json:"text"`
	Meaning float32 `json:"meaning"`
}

// Dropped is a candidate that failed a check. Reason is "protected", "same", "meaning" or "label".
type Dropped struct {
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// These are the reasons for which a candidate is dropped, or a row falls short.
const (
	reasonProtected    = "protected"
	reasonSame         = "same"
	reasonMeaning      = "meaning"
	reasonLabel        = "label"
	reasonNoCandidates = "no_candidates"
	reasonBadRow       = "bad_row"
)

// Summary counts the rows of a run.
type Summary struct {
	Rows    int `json:"rows"`
	BadRows int `json:"bad_rows"`
	// Asked and Added count new rows, and ShortRows the input's rows that got fewer than were asked for.
	Asked     int `json:"asked"`
	Added     int `json:"added"`
	ShortRows int `json:"short_rows"`
	// Missing adds up to Asked less Added. A row's lack counts under the commonest reason of its dropped candidates,
	// beyond their number under "no_candidates", or else under "bad_row".
	Missing map[string]int `json:"missing"`
}

func (s *Summary) add(r Result) {
	s.Rows++
	s.Asked += r.Asked
	s.Added += len(r.Paraphrases)
	if r.Problem != "" {
		s.BadRows++
	}
	missing := r.Asked - len(r.Paraphrases)
	if missing == 0 {
		return
	}
	s.ShortRows++
	reason := r.mainReason()
	if reason != reasonBadRow && missing > len(r.Dropped) {
		s.Missing[reasonNoCandidates] += missing - len(r.Dropped)
		missing = len(r.Dropped)
	}
	if missing > 0 {
		s.Missing[reason] += missing
	}
}

func (r Result) mainReason() string {
	if r.Problem != "" {
		return reasonBadRow
	}
	counts := map[string]int{reasonNoCandidates: 0}
	for _, dropped := range r.Dropped {
		counts[dropped.Reason]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
}
