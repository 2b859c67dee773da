package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/net/html"

	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
)

// readPage parses the page as a browser would. It returns its elements with their attributes, and
// its text.
func readPage(t *testing.T, f *Figures) (markup []string, text string) {
	t.Helper()
	var page bytes.Buffer
	must(t, f.WriteHTML(&page))
	root, err := html.Parse(&page)
	must(t, err)
	var all strings.Builder
	for node := range root.Descendants() {
		switch node.Type {
		case html.TextNode:
			all.WriteString(node.Data + " ")
		case html.ElementNode:
			markup = append(markup, node.Data)
			for _, a := range node.Attr {
				markup = append(markup, a.Key+"="+a.Val)
			}
		}
	}
	return markup, strings.Join(strings.Fields(all.String()), " ")
}

// saying returns the figures of a build that has the text wherever a user's text can be.
func saying(t *testing.T, text string) *Figures {
	list := []string{text}
	f := measure(t, shardtest.Build{
		Train: []shard.Row{{
			ID: text, Source: text, Target: text, SourceTokens: list, TargetTokens: list, LCTTruncated: text, Template: text,
			Exemplar: text, ExemplarByPOS: text, KeywordsTFIDF: list, KeywordsTextRank: list, KeywordsKeyBERT: list,
			Synonyms: list, SynonymPositions: []int32{0}, SynonymLabels: []bool{true},
		}},
		Rejections: []shard.Rejection{{File: text, Split: shard.Train, Reason: shard.ReasonRejected, Detail: text, Text: text}},
	}, 0)
	m, byName := f.Manifest, map[string]string{text: text}
	m.ID, m.Previous, m.Version, m.Warnings = text, text, text, list
	m.Fingerprints = shard.Fingerprints{Program: text, Parser: text, Thesaurus: text, Models: byName}
	m.Inputs = []shard.Input{{Split: text, Files: []shard.File{{Path: text}}, Detected: byName}}
	m.Settings, _ = json.Marshal(map[string]any{text: []any{text, byName}})
	return f
}

func TestUsersTextStaysText(t *testing.T) {
	const plain = "zebra"
	wantMarkup, wantText := readPage(t, saying(t, plain))
	if n := strings.Count(wantText, plain); n < 30 {
		t.Fatalf("the text shows in only %d places", n)
	}
	for _, text := range []string{`</title></code><script>alert(1)</script>`, `"'><img/src=x>`, "<!--", "&amp;&lt", "{{.rows}}", `c:\new`} {
		markup, got := readPage(t, saying(t, text))
		equal(t, text+" as markup", markup, wantMarkup)
		equal(t, text+" as text", got, strings.ReplaceAll(wantText, plain, text))
	}
}

func TestPageLoadsNothing(t *testing.T) {
	markup, text := readPage(t, saying(t, "a"))
	for _, part := range markup {
		if anchor, ok := strings.CutPrefix(part, "href="); ok && !slices.Contains(markup, "id="+strings.TrimPrefix(anchor, "#")) {
			t.Errorf("%s leads to nothing on the page", part)
		}
		if strings.HasPrefix(part, "src") || slices.Contains([]string{"script", "link", "iframe", "object"}, part) {
			t.Errorf("the page has %s", part)
		}
	}
	if strings.Contains(text, "url(") || strings.Contains(text, "@import") {
		t.Error("the style sheet loads a file")
	}
}

func TestPageTellsWhereTheRowsWent(t *testing.T) {
	f := measure(t, shardtest.Build{Train: shardtest.Rows(t, 1)}, 0)
	f.Manifest.Counts = shard.Counts{Read: 2000, Rejected: 1, NotParaphrase: 20, Leaked: 300, Identical: 4, Duplicate: 50, Kept: 1625}
	f.Manifest.TestCounts = shard.Counts{Read: 18, Rejected: 2, NotParaphrase: 7, Kept: 9}
	f.Manifest.Warnings = []string{"the corpus shrank"}
	_, text := readPage(t, f)
	want := "train test read 2,000 100% 18 rejected cannot be used 1 <0.1% 2 not_paraphrase no paraphrase, by label or score 20 1.0% 7 " +
		"leaked a side is a sentence of dev or test 300 15.0% 0 identical both sides are the same sentence 4 0.2% 0 " +
		"duplicate the same as an earlier pair 50 2.5% 0 kept in the shards 1,625 81.2% 9"
	if !strings.Contains(text, want) || !strings.Contains(text, "Warning: the corpus shrank") {
		t.Errorf("the page says %s\nwant %s", text, want)
	}
	if err := f.WriteHTML(&shardtest.Disk{Room: 5000}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("on a full disk: %v", err)
	}
}

func TestPageOfNoRows(t *testing.T) {
	markup, text := readPage(t, measure(t, shardtest.Build{}, 0))
	if all := strings.Join(markup, " ") + text; strings.Contains(all, "NaN") || strings.Contains(all, "Inf") || !strings.Contains(text, "No keyword method was run") {
		t.Error(all)
	}
}
