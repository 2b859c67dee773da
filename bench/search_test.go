package main

import (
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/sse"
)

func TestCheckSeesEachKindOfDisagreement(t *testing.T) {
	w := &workload{by: sse.POS, keys: []string{"DT NN", "DT VB", "RB"}, queries: []sse.Row{{Key: "DT JJ"}}}
	for _, key := range w.keys {
		w.entries = append(w.entries, w.entry("under "+key, "", key))
	}
	right := rapidfuzzAnswer{0.5, []int{0, 1}}
	if err := w.check(w.dictionary(1), []rapidfuzzAnswer{right}); err != nil {
		t.Error(err)
	}
	for _, answers := range [][]rapidfuzzAnswer{nil, {{0.4, right.Keys}}, {{0.5, []int{0}}}, {{0.5, []int{1}}}, {{0.5, []int{0, 1, 2}}}} {
		if w.check(w.dictionary(1), answers) == nil {
			t.Errorf("%v passed for %v", answers, right)
		}
	}
}

func TestHeldOutKeysLeaveTheDictionary(t *testing.T) {
	w, counts := &workload{by: sse.POS}, map[string]int{}
	for i, r := range "aabcdefghijklmnopqrstu" {
		w.entries = append(w.entries, w.entry(string(rune('A'+i)), "", string(r)))
		counts[string(r)]++
	}
	if taken := w.holdOut(counts); !slices.Equal(taken, []string{"b", "c"}) || len(counts) != 19 || w.dictionary(1).NumKeys(sse.POS) != 19 {
		t.Errorf("took %q and left %d keys", taken, len(counts))
	}
}
