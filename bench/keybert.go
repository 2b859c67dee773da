package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

const keyBERTRows, keyBERTChunkRows = 10_000, 500

// keyBERT compares our KeyBERT with the Python package, on the same candidates, model and cores. The times are those
// of the ranking alone, without start-up and loading the model.
func (b *bench) keyBERT(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements-keybert.txt")
	var pairs []keywords.Pair
	for row := range rowsOf(b.qqpBuild(ctx), shard.Train) {
		source := syntax.Sentence{Tokens: tokensOf(row.SourceTokens)}
		target := english.Analyse(row.Target, tokensOf(row.TargetTokens), must(syntax.ParseTree(row.TargetTree)))
		pairs = append(pairs, keywords.Pair{Source: source, Target: target})
		if len(pairs) == keyBERTRows {
			break
		}
	}
	cores := runtime.GOMAXPROCS(0)
	ours, seconds := rankKeywords(ctx, pairs, cores)
	theirs := b.rankInPython(ctx, python, pairs, cores)
	if len(theirs.Keywords) != len(pairs) {
		failf("the peer answered for %d of %d rows", len(theirs.Keywords), len(pairs))
	}
	var ranked, agreed float64
	for i := range ours {
		if len(ours[i]) < 2 {
			continue
		}
		ranked++
		if slices.EqualFunc(keywords.Words(ours[i]), theirs.Keywords[i], strings.EqualFold) {
			agreed++
		}
	}
	if ranked == 0 {
		failf("no row has two candidates")
	}
	fmt.Printf("%d rows on %d cores: phrasemill %.1f s, Python KeyBERT %.1f s: %.1f times\n",
		len(pairs), cores, seconds, theirs.Wall, theirs.Wall/seconds)
	fmt.Printf("the same keywords in the same order in %.2f%% of the %.0f rows with two candidates or more\n",
		100*agreed/ranked, ranked)
}

func tokensOf(words []string) []syntax.Token {
	tokens := make([]syntax.Token, len(words))
	for i, word := range words {
		tokens[i].Text = word
	}
	return tokens
}

func rankKeywords(ctx context.Context, pairs []keywords.Pair, cores int) (_ [][]keywords.Keyword, seconds float64) {
	model := must(keywords.OpenKeyBERT(ctx, keywords.KeyBERTConfig{Log: os.Stderr}))
	defer func() { check(model.Close()) }()
	ranked := make([][]keywords.Keyword, len(pairs))
	var group errgroup.Group
	group.SetLimit(cores)
	start := time.Now()
	for first := 0; first < len(pairs); first += keyBERTChunkRows {
		group.Go(func() error {
			chunk, err := model.Rank(ctx, pairs[first:min(first+keyBERTChunkRows, len(pairs))])
			copy(ranked[first:], chunk)
			return err
		})
	}
	check(group.Wait())
	return ranked, time.Since(start).Seconds()
}

// keyBERTReport is what bench/peers/keybert_rank.py prints.
type keyBERTReport struct {
	Wall     float64
	Keywords [][]string
}

func (b *bench) rankInPython(ctx context.Context, python string, pairs []keywords.Pair, cores int) keyBERTReport {
	rows := make([]struct {
		Target     string   `json:"target"`
		Candidates []string `json:"candidates"`
	}, len(pairs))
	for i, pair := range pairs {
		rows[i].Target = pair.Target.Text
		for _, c := range keywords.Candidates(pair.Target.Tokens, pair.Source.Tokens) {
			rows[i].Candidates = append(rows[i].Candidates, strings.ToLower(c.Word))
		}
	}
	peer := execute(ctx, nil, python, "bench/peers/keybert_rank.py", b.writeJSON("keybert-rows.json", rows),
		"--model", keywords.DefaultKeyBERTModel, "--threads", strconv.Itoa(cores))
	return fromJSON[keyBERTReport](peer.stdout)
}
