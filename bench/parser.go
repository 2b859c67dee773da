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

// firstParser is the model of the first release, which still runs on that release's kernels.
const firstParser = "internal/lang/language/first.parser"

// coreNLP is one of CoreNLP's models: pcfg, caseless or sr.
type coreNLP string

func (c coreNLP) Fingerprint() string { return string(c) }

// run returns what bench/peers/Parsers.java prints for the sentences, in the mode "trees" or "time".
func (c coreNLP) run(ctx context.Context, mode string, sentences [][]string) string {
	classpath := coreNLPClasspath(ctx)
	var lines strings.Builder
	for _, words := range sentences {
		lines.WriteString(syntax.Escape(strings.Join(words, " ")) + "\n")
	}
	java := execute(ctx, []byte(lines.String()),
		"java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classpath, "bench/peers/Parsers.java", string(c), mode)
	return strings.TrimSpace(string(java.stdout))
}

// Parse returns its failure, since its caller is no benchmark and may be on another goroutine.
func (c coreNLP) Parse(ctx context.Context, sentences [][]string) (trees []*syntax.Tree, err error) {
	err = catch(func() {
		for line := range strings.Lines(c.run(ctx, "trees", sentences)) {
			trees = append(trees, must(syntax.ParseTree(line)).Normalize())
		}
	})
	return trees, err
}

// parserAccuracy scores our parser and CoreNLP's on the gold tokens of the development treebank.
func (b *bench) parserAccuracy(ctx context.Context) {
	gold := must(treebank.ReadGold(filepath.Join(b.data, "treebanks", "dev")))
	ours := must(english.NewParser())
	for _, entry := range []struct {
		name   string
		parser parse.Parser
		lower  bool
	}{
		{"phrasemill, cased", ours, false},
		{"phrasemill, lower case", ours, true},
		{"the first release's model, lower case", must(english.LoadParser(firstParser)), true},
		{"CoreNLP shift-reduce, lower case", coreNLP("sr"), true},
		{"CoreNLP PCFG (its default), lower case", coreNLP("pcfg"), true},
		{"CoreNLP caseless PCFG, lower case", coreNLP("caseless"), true},
	} {
		score := must(gold.Evaluate(ctx, entry.parser, entry.lower))
		fmt.Printf("%-39s %s\n", entry.name, score)
	}
}

// parserSpeed times tagging and parsing on one thread. Each parser warms up on as many other sentences.
func (b *bench) parserSpeed(ctx context.Context) {
	var texts []string
	var sentences [][]string
	for _, line := range b.qqpLines()[:30000] {
		source, _, _ := strings.Cut(line, "\t")
		texts, sentences = append(texts, source), append(sentences, strings.Fields(source))
	}
	for _, peer := range []struct {
		model     coreNLP
		sentences int
	}{{"sr", 5000}, {"pcfg", 1000}} {
		sample := sentences[:2*peer.sentences]
		ours := timeParser(ctx, sample)
		printed := peer.model.run(ctx, "time", sample)
		theirs := must(strconv.ParseFloat(printed, 64))
		n := float64(peer.sentences)
		fmt.Printf("sentences a second on one core: phrasemill %.0f, CoreNLP's %s %.0f: %.1f times\n",
			n/ours, peer.model, n/theirs, theirs/ours)
	}
	words := slices.Concat(sentences...)[:100000]
	for _, length := range []int{10, 50, parse.MaxTokens} {
		seconds := timeParser(ctx, slices.Collect(slices.Chunk(words, length)))
		fmt.Printf("sentences of %3d tokens: %.1f µs a token\n", length, 1e6*seconds/float64(len(words)/2))
	}
	questions := []byte(strings.Join(texts, "\n") + "\n")
	ours := execute(ctx, questions, b.binary, "parse").cpu
	first := execute(ctx, questions, b.binary, "parse", "--parser-model", firstParser).cpu
	fmt.Printf("'phrasemill parse' on %d questions: %.2f s of CPU, and %.2f s with the first release's model: %.2f\n",
		len(texts), ours, first, ours/first)
	one := execute(ctx, []byte("She reads a book.\n"), b.binary, "parse")
	fmt.Printf("'phrasemill parse' on one sentence, with loading the model: %.0f ms\n", 1000*one.wall)
}

// timeParser returns the seconds for the second half of the sentences, with the garbage collector on
// the same core.
func timeParser(ctx context.Context, sentences [][]string) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	parser := must(english.NewParser())
	must(parser.Parse(ctx, sentences[:len(sentences)/2]))
	start := time.Now()
	must(parser.Parse(ctx, sentences[len(sentences)/2:]))
	return time.Since(start).Seconds()
}
