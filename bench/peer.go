package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/phrasemill/phrasemill/shard"
)

const (
	peerPairs  = 10000
	peerScript = "bench/peers/prepare.py"
)

// peer times the whole job against a script of the usual tools.
func (b *bench) peer(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements.txt")
	// The download must not count in the peer's time.
	coreNLPClasspath(ctx)
	input := b.write("sample.tsv", b.qqpLines()[:peerPairs]...)
	ours := b.prepare(ctx, "sample", input)
	fmt.Printf("phrasemill on %d pairs: %.2f s\n", peerPairs, ours.wall)
	b.checkPeer(ctx, python, input, ours)
	for _, parser := range []string{"sr", "pcfg"} {
		theirs := execute(ctx, nil, python, peerScript, input, "-o", b.path("peer-"+parser), "--parser", parser)
		var report struct {
			Counts  shard.Counts
			Seconds map[string]float64
		}
		check(json.Unmarshal(theirs.stdout, &report))
		if report.Counts != ours.Counts {
			failf("the peer counts %+v, and phrasemill %+v", report.Counts, ours.Counts)
		}
		fmt.Printf("peer with CoreNLP's %s: %.1f s, %.1f times as long; by stage %v\n",
			parser, theirs.wall, theirs.wall/ours.wall, report.Seconds)
	}
}

// sharedColumns must be equal once both sides have the same trees. Among exemplars at the least
// distance each side picks its own, and the peer's synonyms are not inflected.
var sharedColumns = []string{
	"source", "target", "pos", "lct", "lct_truncated", "template",
	"exemplar_distance", "exemplar_by_pos_distance", "keywords_tfidf", "keywords_textrank",
}

// otherLemmas is the share of rows whose keywords may differ, since each side has its own lemmatiser.
const otherLemmas = 0.01

// checkPeer gives the peer our trees, since no two parsers agree, and compares what follows from them.
func (b *bench) checkPeer(ctx context.Context, python, input string, ours prepared) {
	export := b.path("sample.jsonl")
	theirs := b.path("peer-check")
	execute(ctx, nil, b.binary, "export", ours.Dir, "-o", export)
	execute(ctx, nil, python, peerScript, input, "-o", theirs, "--trees-from", export)
	want := readColumns(filepath.Join(theirs, "train-00000.arrow"))
	got := readColumns(filepath.Join(ours.Dir, "train-00000.arrow"))
	differing := map[string]int{}
	for _, name := range sharedColumns {
		if n := int(ours.Counts.Kept); len(got[name]) != n || len(want[name]) != n {
			failf("of %d rows, %s has %d in our shard and %d in the peer's", n, name, len(got[name]), len(want[name]))
		}
		for i := range got[name] {
			if got[name][i] != want[name][i] {
				differing[name]++
			}
		}
	}
	for name, rows := range differing {
		if !strings.HasPrefix(name, "keywords_") || float64(rows) > otherLemmas*float64(ours.Counts.Kept) {
			failf("on the same trees, the peer differs in these columns and numbers of rows: %v", differing)
		}
	}
	fmt.Printf("on the same trees, the peer agrees in %d rows of %q, but for these numbers of rows: %v\n",
		ours.Counts.Kept, slices.Sorted(maps.Keys(got)), differing)
}

// readColumns returns the cells of the shared columns of an Arrow stream, as text.
func readColumns(path string) map[string][]string {
	file := must(os.Open(path))
	defer func() { _ = file.Close() }()
	stream := must(ipc.NewReader(file))
	defer stream.Release()
	columns := map[string][]string{}
	for stream.Next() {
		for i, column := range stream.RecordBatch().Columns() {
			name := stream.Schema().Field(i).Name
			for row := 0; row < column.Len() && slices.Contains(sharedColumns, name); row++ {
				cell := strings.Clone(column.ValueStr(row))
				if distances, ok := column.(*array.Float32); ok && column.IsValid(row) {
					cell = fmt.Sprintf("%.6f", distances.Value(row))
				}
				columns[name] = append(columns[name], cell)
			}
		}
	}
	check(stream.Err())
	return columns
}
