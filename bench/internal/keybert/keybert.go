// Package keybert compares phrasemill's KeyBERT with the Python package of that name, on the same
// candidates, model and cores.
package keybert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	peer      = "bench/peers/keybert_rank.py"
	maxRows   = 10_000
	chunkRows = 500
)

// Times are those of the ranking alone, in seconds: start-up and loading the model are left out.
type Times struct {
	Wall float64 `json:"wall"`
	CPU  float64 `json:"cpu"`
}

// Result is the outcome of a comparison.
type Result struct {
	Rows   int `json:"rows"`
	Ranked int `json:"ranked"` // the rows with two candidates or more
	Cores  int `json:"cores"`

	// Agreement is the share of ranked rows with the same keywords in the same order, from 0 to 1.
	Agreement float64 `json:"agreement"`

	Ours   Times   `json:"ours"`
	Python Times   `json:"python"`
	Ratio  float64 `json:"ratio"` // Python's wall time over ours
}

// Compare ranks the first 10,000 training rows of a build both ways. It runs in the repository's
// root. The Python must have the package keybert, and work is a folder for the files that it gets.
func Compare(ctx context.Context, build, python, work string) (Result, error) {
	pairs, err := readPairs(build)
	if err != nil {
		return Result{}, err
	}
	r := Result{Rows: len(pairs), Cores: runtime.GOMAXPROCS(0)}
	ours, err := r.rank(ctx, pairs)
	if err != nil {
		return r, err
	}
	theirs, err := r.rankInPython(ctx, pairs, python, work)
	if err != nil {
		return r, err
	}
	for i := range ours {
		if len(ours[i]) < 2 {
			continue
		}
		if r.Ranked++; slices.EqualFunc(keywords.Words(ours[i]), theirs[i], strings.EqualFold) {
			r.Agreement++
		}
	}
	if r.Ranked == 0 {
		return r, fmt.Errorf("no row of %s has two candidates", build)
	}
	r.Agreement, r.Ratio = r.Agreement/float64(r.Ranked), r.Python.Wall/r.Ours.Wall
	return r, nil
}

func readPairs(dir string) (pairs []keywords.Pair, err error) {
	build, err := shard.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, build.Close()) }()
	for row, err := range build.Rows(shard.Train) {
		if err != nil {
			return nil, err
		}
		tree, err := syntax.ParseTree(row.TargetTree)
		if err != nil {
			return nil, fmt.Errorf("row %s: %w", row.ID, err)
		}
		source := syntax.Sentence{Tokens: tokensOf(row.SourceTokens)}
		pairs = append(pairs, keywords.Pair{Source: source, Target: english.Analyse(row.Target, tokensOf(row.TargetTokens), tree)})
		if len(pairs) == maxRows {
			break
		}
	}
	return pairs, nil
}

func tokensOf(words []string) []syntax.Token {
	tokens := make([]syntax.Token, len(words))
	for i, word := range words {
		tokens[i].Text = word
	}
	return tokens
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong first argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func (r *Result) rank(ctx context.Context, pairs []keywords.Pair) (ranked [][]keywords.Keyword, err error) {
	model, err := keywords.OpenKeyBERT(ctx, keywords.KeyBERTConfig{Log: os.Stderr})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	ranked = make([][]keywords.Keyword, len(pairs))
	var group errgroup.Group
	group.SetLimit(r.Cores)
	start, cpu := time.Now(), cpuSeconds()
	for first := 0; first < len(pairs); first += chunkRows {
		group.Go(func() error {
			chunk, err := model.Rank(ctx, pairs[first:min(first+chunkRows, len(pairs))])
			copy(ranked[first:], chunk)
			return err
		})
	}
	err = group.Wait()
	r.Ours = Times{time.Since(start).Seconds(), cpuSeconds() - cpu}
	return ranked, err
}

func (r *Result) rankInPython(ctx context.Context, pairs []keywords.Pair, python, work string) ([][]string, error) {
	type row struct {
		Target     string   `json:"target"`
		Candidates []string `json:"candidates"`
	}
	rows := make([]row, len(pairs))
	for i, pair := range pairs {
		rows[i].Target = pair.Target.Text
		for _, c := range keywords.Candidates(pair.Target.Tokens, pair.Source.Tokens) {
			rows[i].Candidates = append(rows[i].Candidates, strings.ToLower(c.Word))
		}
	}
	input := filepath.Join(work, "keybert-rows.json")
	data, err := json.Marshal(rows)
	if err = errors.Join(err, os.MkdirAll(work, 0o755), os.WriteFile(input, data, 0o644)); err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, python, peer, input, "--model", keywords.DefaultKeyBERTModel, "--threads", strconv.Itoa(r.Cores))
	command.Stderr = os.Stderr
	var answer struct {
		Times
		Keywords [][]string
	}
	if data, err = command.Output(); err == nil {
		err = json.Unmarshal(data, &answer)
	}
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", peer, err)
	}
	if len(answer.Keywords) != len(pairs) {
		return nil, fmt.Errorf("%s answered for %d of %d rows", peer, len(answer.Keywords), len(pairs))
	}
	r.Python = answer.Times
	return answer.Keywords, nil
}
