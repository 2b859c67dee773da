package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/phrasemill/phrasemill/internal/lang/treebank"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/syntax"
)

// coreNLP is one of CoreNLP's models: pcfg, caseless or sr.
type coreNLP string

func (c coreNLP) Fingerprint() string { return string(c) }

func (c coreNLP) run(ctx context.Context, mode string, sentences [][]string) (string, error) {
	classpath, err := coreNLPClasspath(ctx)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, words := range sentences {
		lines.WriteString(syntax.Escape(strings.Join(words, " ")) + "\n")
	}
	o, err := execute(ctx, []byte(lines.String()), "java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classpath, "bench/peers/Parsers.java", string(c), mode)
	return strings.TrimSpace(string(o.stdout)), err
}

func (c coreNLP) Parse(ctx context.Context, sentences [][]string) (trees []*syntax.Tree, err error) {
	text, err := c.run(ctx, "trees", sentences)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(text) {
		tree, err := syntax.ParseTree(line)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree.Normalize())
	}
	return trees, nil
}

// parserAccuracy scores our parser and CoreNLP's on the gold tokens of the development treebank.
func (b *bench) parserAccuracy(ctx context.Context) error {
	gold, err := treebank.ReadGold(filepath.Join(b.data, "treebanks", "dev"))
	if err != nil {
		return err
	}
	ours, err := english.NewParser()
	if err != nil {
		return err
	}
	for _, entry := range []struct {
		name   string
		parser parse.Parser
		lower  bool
	}{
		{"phrasemill, cased", ours, false},
		{"phrasemill, lower case", ours, true},
		{"CoreNLP shift-reduce, lower case", coreNLP("sr"), true},
		{"CoreNLP PCFG (its default), lower case", coreNLP("pcfg"), true},
		{"CoreNLP caseless PCFG, lower case", coreNLP("caseless"), true},
	} {
		score, err := gold.Evaluate(ctx, entry.parser, entry.lower)
		if err != nil {
			return err
		}
		fmt.Printf("%-39s %s\n", entry.name, score)
	}
	return nil
}

// parserSpeed times tagging and parsing on one thread. Each parser warms up on as many other sentences.
func (b *bench) parserSpeed(ctx context.Context) error {
	lines, err := b.qqpLines()
	if err != nil {
		return err
	}
	var sentences [][]string
	for _, line := range lines[:10000] {
		source, _, _ := strings.Cut(line, "\t")
		sentences = append(sentences, strings.Fields(source))
	}
	for _, peer := range []struct {
		model     coreNLP
		sentences int
	}{{"sr", 5000}, {"pcfg", 1000}} {
		sample := sentences[:2*peer.sentences]
		ours, err := timeParser(ctx, sample)
		if err != nil {
			return err
		}
		printed, err := peer.model.run(ctx, "time", sample)
		if err != nil {
			return err
		}
		theirs, err := strconv.ParseFloat(printed, 64)
		if err != nil {
			return err
		}
		n := float64(peer.sentences)
		fmt.Printf("sentences a second on one core: phrasemill %.0f, CoreNLP's %s %.0f: %.1f times\n", n/ours, peer.model, n/theirs, theirs/ours)
	}
	words := slices.Concat(sentences...)[:100000]
	for _, length := range []int{10, 50, parse.MaxTokens} {
		seconds, err := timeParser(ctx, slices.Collect(slices.Chunk(words, length)))
		if err != nil {
			return err
		}
		fmt.Printf("sentences of %3d tokens: %.1f µs a token\n", length, 1e6*seconds/float64(len(words)/2))
	}
	one, err := execute(ctx, []byte("She reads a book.\n"), b.binary, "parse")
	fmt.Printf("'phrasemill parse' on one sentence, with loading the model: %.0f ms\n", 1000*one.wall)
	return err
}

// timeParser returns the seconds for the second half of the sentences, with the garbage collector on
// the same core.
func timeParser(ctx context.Context, sentences [][]string) (float64, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	parser, err := english.NewParser()
	if err == nil {
		_, err = parser.Parse(ctx, sentences[:len(sentences)/2])
	}
	if err != nil {
		return 0, err
	}
	start := time.Now()
	_, err = parser.Parse(ctx, sentences[len(sentences)/2:])
	return time.Since(start).Seconds(), err
}
