package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/shard"
)

func (b *bench) qqp(name string) string { return filepath.Join(b.data, "qqp-pos", name) }

func (b *bench) quora() string { return filepath.Join(b.data, "quora", "train.tsv.gz") }

// qqpLines returns the lines of QQP-Pos's training pairs.
func (b *bench) qqpLines() []string { return linesOf(b.qqp("train.tsv.gz")) }

// linesOf returns the lines of a file, which may be compressed, each with its line end.
func linesOf(path string) []string {
	text := must(os.ReadFile(path))
	if strings.HasSuffix(path, ".gz") {
		text = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(text)))))
	}
	return slices.Collect(strings.Lines(strings.TrimSuffix(string(text), "\n") + "\n"))
}

// qqpInputs returns the arguments of the main job, with train in place of the first training file.
func (b *bench) qqpInputs(train string) []string {
	return []string{train, b.qqp("train-leaks.tsv.gz"), "--dev", b.qqp("dev.tsv"), "--test", b.qqp("test.tsv")}
}

// prepareQQP runs the main job, with any further flags.
func (b *bench) prepareQQP(ctx context.Context, name string, flags ...string) prepared {
	return b.prepare(ctx, name, append(b.qqpInputs(b.qqp("train.tsv.gz")), flags...)...)
}

// qqpBuild returns the folder of a build of QQP-Pos. It is made once.
func (b *bench) qqpBuild(ctx context.Context) string { return b.prepareQQP(ctx, "qqp").Dir }

// rowsOf yields the rows of some splits of a build.
func rowsOf(dir string, splits ...string) iter.Seq[shard.Row] {
	return func(yield func(shard.Row) bool) {
		build := must(shard.Open(dir))
		defer func() { check(build.Close()) }()
		for _, split := range splits {
			for row, err := range build.Rows(split) {
				if !yield(must(row, err)) {
					return
				}
			}
		}
	}
}

// checkSameShards fails unless three builds have the same shards.
func checkSameShards(first, second, third string) {
	want := must(shard.ReadManifest(first)).Shards
	for _, other := range []string{second, third} {
		if !slices.Equal(want, must(shard.ReadManifest(other)).Shards) {
			failf("the shards of %s and %s differ", first, other)
		}
	}
	fmt.Println("the shards of the three are byte-identical")
}
