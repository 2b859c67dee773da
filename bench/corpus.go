package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/phrasemill/phrasemill/shard"
)

func (b *bench) qqp(name string) string { return filepath.Join(b.data, "qqp-pos", name) }

// qqpLines returns the lines of QQP-Pos's training pairs, each with its line end.
func (b *bench) qqpLines() ([]string, error) {
	file, err := os.Open(b.qqp("train.tsv.gz"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(unpacked)
	lines := strings.SplitAfter(strings.TrimSuffix(string(text), "\n")+"\n", "\n")
	return lines[:len(lines)-1], err
}

func writeLines(path string, lines []string) error {
	return os.WriteFile(path, []byte(strings.Join(lines, "")), 0o666)
}

// prepareQQP runs the main job, with train in place of the first training file.
func (b *bench) prepareQQP(ctx context.Context, name, train string, more ...string) (prepared, error) {
	return b.prepare(ctx, name, append(b.qqpInputs(train), more...)...)
}

func (b *bench) qqpInputs(train string) []string {
	return []string{train, b.qqp("train-leaks.tsv.gz"), "--dev", b.qqp("dev.tsv"), "--test", b.qqp("test.tsv")}
}

// qqpBuild returns the folder of a build of QQP-Pos. It is made once.
func (b *bench) qqpBuild(ctx context.Context) (string, error) {
	p, err := b.prepareQQP(ctx, "qqp", b.qqp("train.tsv.gz"))
	return p.Dir, err
}

// eachRow passes use the training rows of a build.
func eachRow(dir string, use func(*shard.Row) error) error {
	build, err := shard.Open(dir)
	if err != nil {
		return err
	}
	for row, err := range build.Rows(shard.Train) {
		if err == nil {
			err = use(&row)
		}
		if err != nil {
			return errors.Join(err, build.Close())
		}
	}
	return build.Close()
}
