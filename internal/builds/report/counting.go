package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	maxBins   = 1024
	topLength = 10
)

// Histogram counts values by size. Bin i holds those over (i-1)*Width, up to and with i*Width, so the
// first holds the zeros, and a limit such as 0.5 ends a bin.
type Histogram struct {
	Width float64 `json:"bin_width"`
	Bins  []int64 `json:"bins"`
	Count int64   `json:"count"`
	Mean  float64 `json:"mean"`
	Max   float64 `json:"max"`

	sum float64
}

func wholeNumbers() Histogram { return Histogram{Width: 1, Bins: make([]int64, 1)} }
func fractions() Histogram    { return Histogram{Width: 0.05, Bins: make([]int64, 21)} }

func (h *Histogram) add(value float64) {
	// The margin keeps a float32 such as 0.1, which is a little over a tenth, in its bin.
	bin := 0
	if at := math.Ceil(value/h.Width - 1e-5); at > 0 {
		bin = int(min(at, maxBins-1))
	}
	for len(h.Bins) <= bin {
		h.Bins = append(h.Bins, 0)
	}
	h.Bins[bin]++
	h.Count++
	h.sum += value
	h.Mean = h.sum / float64(h.Count)
	h.Max = max(h.Max, value)
}

// Count is a value and how often it occurs.
type Count struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// tally finds the commonest values in bounded memory, after Misra and Gries (1982). Of n values it
// keeps each that occurs more than n/(limit+1) times. Once it has had to drop any its counts are too
// low, and a second pass counts the survivors exactly.
type tally struct {
	counts  map[string]*int64
	limit   int
	dropped bool // some counts are too low
	closed  bool // the second pass is under way, and takes no new values
}

func newTally(limit int) *tally { return &tally{counts: map[string]*int64{}, limit: limit} }

func (t *tally) add(value string) {
	switch count := t.counts[value]; {
	case count != nil:
		*count++
	case t.closed || value == "":
	case len(t.counts) < t.limit:
		// The value is cloned, since it shares memory with its whole batch.
		t.counts[strings.Clone(value)] = new(int64(1))
	default:
		t.dropped = true
		maps.DeleteFunc(t.counts, func(_ string, count *int64) bool {
			*count--
			return *count == 0
		})
	}
}

// recount reports whether any of the tallies needs a second pass, and if so readies them all for it.
func recount(tallies ...*tally) bool {
	if !slices.ContainsFunc(tallies, func(t *tally) bool { return t.dropped }) {
		return false
	}
	for _, t := range tallies {
		t.dropped, t.closed = false, true
		for _, count := range t.counts {
			*count = 0
		}
	}
	return true
}

func (t *tally) commonest() []Count {
	all := make([]Count, 0, len(t.counts))
	for value, count := range t.counts {
		all = append(all, Count{value, *count})
	}
	slices.SortFunc(all, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Value, b.Value))
	})
	return all[:min(len(all), topLength)]
}
