// Package shardtest makes small builds for tests, without a parser. They have no index.
package shardtest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// Row returns a row with every column filled from two trees in Penn brackets, as by a run with
// TF-IDF and TextRank. The exemplars, keywords and synonyms are placeholders.
func Row(tb testing.TB, sourceTree, targetTree string) shard.Row {
	tb.Helper()
	source, err := syntax.ParseTree(sourceTree)
	check(tb, err)
	target, err := syntax.ParseTree(targetTree)
	check(tb, err)
	var tokens []syntax.Token
	for i, leaf := range target.Leaves() {
		tokens = append(tokens, syntax.Token{Text: target.Words()[i], Tag: leaf.Label})
	}
	labels := make([]bool, len(source.Words()))
	labels[0] = true
	return shard.Row{
		ID:     digest([]byte(sourceTree + targetTree))[:16],
		Source: strings.Join(source.Words(), " "), SourceTokens: source.Words(), SourceTree: source.String(),
		Target: strings.Join(target.Words(), " "), TargetTokens: target.Words(), TargetTree: target.String(),
		POS: target.POS(), LCT: target.LCT(), LCTTruncated: target.Truncated(), Template: syntax.Template(tokens),
		ConditionsFrom: shard.FromTarget,
		Exemplar:       "He paints a fence .", ExemplarDistance: 0.125,
		ExemplarByPOS: "It needs a roof .", ExemplarByPOSDistance: 0.2,
		KeywordsTFIDF: []string{tokens[len(tokens)/2].Text}, KeywordsTextRank: []string{},
		Synonyms: []string{"some word"}, SynonymPositions: []int32{0}, SynonymLabels: labels,
	}
}

// Rows returns n different rows.
func Rows(tb testing.TB, n int) []shard.Row {
	tb.Helper()
	rows := make([]shard.Row, n)
	for i := range rows {
		rows[i] = Row(tb,
			fmt.Sprintf("(ROOT (S (NP (PRP She)) (VP (VBZ studies) (NP (NN volume) (CD %d))) (. .)))", i),
			fmt.Sprintf("(ROOT (S (NP (PRP She)) (VP (VBZ reads) (NP (NN book) (CD %d))) (. .)))", i))
	}
	return rows
}

// Build is the content of a build.
type Build struct {
	ID               string // "one" if empty
	Train, Dev, Test []shard.Row
	Rejections       []shard.Rejection
	ShardRows        int // the most rows in a shard; 0 for no limit
}

// Publish writes the build under the output folder out, makes it current and returns its folder.
func (b Build) Publish(tb testing.TB, out string) string {
	tb.Helper()
	if b.ID == "" {
		b.ID = "one"
	}
	dir := filepath.Join(out, "builds", b.ID)
	check(tb, os.MkdirAll(dir, 0o755))
	save := func(name string, data []byte) shard.File {
		check(tb, os.WriteFile(filepath.Join(dir, name), data, 0o644))
		return shard.File{Path: name, Size: int64(len(data)), SHA256: digest(data)}
	}
	m := shard.Manifest{ID: b.ID, Created: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Version: "test"}
	counts := map[string]*shard.Counts{shard.Train: &m.Counts, shard.Dev: &m.DevCounts, shard.Test: &m.TestCounts}
	for i, rows := range [][]shard.Row{b.Train, b.Dev, b.Test} {
		split := []string{shard.Train, shard.Dev, shard.Test}[i]
		size := cmp.Or(b.ShardRows, len(rows)+1)
		*counts[split] = shard.Counts{Read: int64(len(rows)), Kept: int64(len(rows))}
		for n, part := range slices.Collect(slices.Chunk(rows, size)) {
			file := save(fmt.Sprintf("%s-%05d.arrow", split, n), Encode(tb, part))
			m.Shards = append(m.Shards, shard.Shard{File: file, Split: split, Rows: int64(len(part))})
		}
	}
	var rejected bytes.Buffer
	for _, r := range b.Rejections {
		check(tb, json.NewEncoder(&rejected).Encode(r))
		reasons.Add(counts[r.Split], r.Reason)
	}
	m.Files = []shard.File{save(shard.RejectedName, rejected.Bytes())}
	data, err := m.Encode()
	check(tb, err)
	save(shard.ManifestName, data)
	link := filepath.Join(out, "next")
	check(tb, os.Symlink(filepath.Join("builds", b.ID), link))
	check(tb, os.Rename(link, filepath.Join(out, "current")))
	return dir
}

// Open publishes the build in a new folder and opens it until the test ends.
func (b Build) Open(tb testing.TB) *shard.Build {
	tb.Helper()
	build, err := shard.Open(b.Publish(tb, tb.TempDir()))
	check(tb, err)
	tb.Cleanup(func() { check(tb, build.Close()) })
	return build
}

// Encode returns the shard that holds the rows.
func Encode(tb testing.TB, rows []shard.Row) []byte {
	tb.Helper()
	var data bytes.Buffer
	w := shard.NewWriter(&data)
	for i := range rows {
		check(tb, w.Write(&rows[i]))
	}
	_, err := w.Finish()
	check(tb, err)
	return data.Bytes()
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
