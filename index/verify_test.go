package index

import (
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/ssetest"
	"github.com/phrasemill/phrasemill/sse"
)

// Checksums cannot see an index that was written wrongly, so these have valid ones.
func TestVerifyReadsTheSentences(t *testing.T) {
	of := func(seed uint64, texts ...string) *sse.Dictionary {
		var entries []sse.Entry
		for _, text := range texts {
			entries = append(entries, sse.Entry{Text: text, Truncated: "(NP)", POS: "NN"})
		}
		return ssetest.Dictionary(sse.Rule{Seed: seed}, entries)
	}
	for want, byPOS := range map[string]*sse.Dictionary{
		"out of its place":     of(1, "a", "b"),
		"other sentences":      of(0, "a", "c"),
		"it holds 3 sentences": of(0, "a", "b", "c"),
	} {
		w, info := &storeWriter{dir: t.TempDir(), sums: map[string]uint32{}}, Info{Sentences: 2, TruncatedKeys: 1, POSKeys: 1}
		byTree := of(0, "a", "b")
		for _, err := range []error{
			writeList(t.Context(), w, byTree, number(byTree), sse.Truncated), writeList(t.Context(), w, byPOS, number(byPOS), sse.POS),
			w.putJSON(infoRecord, info), w.finish(), header{FormatVersion, info, w.sums}.write(w.dir),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Verify(t.Context(), w.dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
