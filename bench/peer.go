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
func (b *bench) peer(ctx context.Context) error {
	python, err := b.pythonWith(ctx, "requirements.txt")
	if err != nil {
		return err
	}
	if _, err := coreNLPClasspath(ctx); err != nil {
		return err
	}
	lines, err := b.qqpLines()
	if err != nil {
		return err
	}
	input := b.path("sample.tsv")
	if err := writeLines(input, lines[:peerPairs]); err != nil {
		return err
	}
	ours, err := b.prepare(ctx, "sample", input)
	if err != nil {
		return err
	}
	fmt.Printf("phrasemill on %d pairs: %.2f s\n", peerPairs, ours.wall)
	if err := b.checkPeer(ctx, python, input, ours); err != nil {
		return err
	}
	for _, parser := range []string{"sr", "pcfg"} {
		theirs, err := execute(ctx, nil, python, peerScript, input, "-o", b.path("peer-"+parser), "--parser", parser)
		if err != nil {
			return err
		}
		var report struct {
			Counts  shard.Counts
			Seconds map[string]float64
		}
		if err := json.Unmarshal(theirs.stdout, &report); err != nil {
			return err
		}
		if report.Counts != ours.Counts {
			return fmt.Errorf("the peer counts %+v, and phrasemill %+v", report.Counts, ours.Counts)
		}
		fmt.Printf("peer with CoreNLP's %s: %.1f s, %.1f times as long; by stage %v\n", parser, theirs.wall, theirs.wall/ours.wall, report.Seconds)
	}
	return nil
}

// sharedColumns must be equal once both sides have the same trees. Among exemplars at the least
// distance each side picks its own, and the peer's synonyms are not inflected.
var sharedColumns = []string{
	"source", "target", "pos", "lct", "lct_truncated", "template",
	"exemplar_distance", "exemplar_by_pos_distance", "keywords_tfidf", "keywords_textrank",
}

// checkPeer gives the peer our trees, since no two parsers agree, and compares what follows from them.
func (b *bench) checkPeer(ctx context.Context, python, input string, ours prepared) error {
	export, theirs := b.path("sample.jsonl"), b.path("peer-check")
	if _, err := execute(ctx, nil, b.binary, "export", ours.Dir, "-o", export); err != nil {
		return err
	}
	if _, err := execute(ctx, nil, python, peerScript, input, "-o", theirs, "--trees-from", export); err != nil {
		return err
	}
	want, err := readColumns(filepath.Join(theirs, "train-00000.arrow"))
	if err != nil {
		return err
	}
	got, err := readColumns(filepath.Join(ours.Dir, "train-00000.arrow"))
	if err != nil {
		return err
	}
	differing := map[string]int{}
	for _, name := range sharedColumns {
		if n := int(ours.Counts.Kept); len(got[name]) != n || len(want[name]) != n {
			return fmt.Errorf("of %d rows, %s has %d in our shard and %d in the peer's", n, name, len(got[name]), len(want[name]))
		}
		for i := range got[name] {
			if got[name][i] != want[name][i] {
				differing[name]++
			}
		}
	}
	if len(differing) > 0 {
		return fmt.Errorf("on the same trees, the peer differs in these columns and numbers of rows: %v", differing)
	}
	fmt.Printf("on the same trees, the peer agrees in all %d rows of %q\n", ours.Counts.Kept, slices.Sorted(maps.Keys(got)))
	return nil
}

// readColumns returns the cells of the shared columns of an Arrow stream, as text.
func readColumns(path string) (map[string][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	stream, err := ipc.NewReader(file)
	if err != nil {
		return nil, err
	}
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
	return columns, stream.Err()
}
