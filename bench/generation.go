package main

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"time"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/shard"
)

var (
	generationModel = flag.String("generation-model", "", "a model `folder` for the generation benchmark (default: "+
		"T5-small as published, translating)")
	generationRows = flag.Int("generation-rows", 256, "the `number` of test rows in the generation benchmark")
)

// generationTokens limits each output on all sides. The peers take one limit for a whole batch.
const generationTokens = 64

// generation compares beam search with transformers and CTranslate2. No side's time includes loading.
// Ours is from text to text, and the peers' from ids to ids.
func (b *bench) generation(ctx context.Context) {
	python := b.pythonWith(ctx, "requirements-generation.txt")
	dir := *generationModel
	prompt := ""
	if dir == "" {
		// It was never taught to paraphrase, and a translation is as long as a paraphrase.
		dir = b.path("t5-small")
		prompt = "translate English to German: "
		model := must(modeldir.Pretrained(ctx, "google-t5/t5-small", nil))
		model.Recipe = modeldir.Recipe{Task: modeldir.Paraphrase, Conditions: "none"}
		check(model.Write(dir))
	}
	model := must(modeldir.Open(dir))
	model.Weights = nil
	requests := b.generationInputs(ctx, model, prompt)

	var runs []generated
	for _, engine := range []string{"transformers", "ctranslate2", "ctranslate2-int8"} {
		peer := execute(ctx, nil, python, "bench/peers/generate.py", b.path("sources.json"),
			"--model", dir, "--engine", engine, "--max-tokens", strconv.Itoa(generationTokens),
			"--beam", strconv.Itoa(generate.DefaultBeam), "--length-penalty", fmt.Sprint(generate.DefaultLengthPenalty),
			"--cores", strconv.Itoa(runtime.NumCPU()))
		run := fromJSON[generated](peer.stdout)
		run.name = engine
		if len(run.Outputs) != len(requests) {
			failf("%s gave %d outputs for %d sources", engine, len(run.Outputs), len(requests))
		}
		for _, ids := range run.Outputs {
			run.texts = append(run.texts, model.Vocabulary.Decode(ids))
		}
		runs = append(runs, run)
	}
	floats := generateOurs(ctx, "phrasemill", dir, generate.Options{}, requests)
	int8s := generateOurs(ctx, "phrasemill-int8", dir, generate.Options{Int8: true}, requests)
	transformers := runs[0]

	fmt.Printf("%d sources, beam %d, length penalty %v\n",
		len(requests), generate.DefaultBeam, generate.DefaultLengthPenalty)
	for _, run := range append(runs, floats, int8s) {
		fmt.Printf("%-17s %5.1f sentences a second, %.2f times transformers, with its output in %.1f%%\n",
			run.name, float64(len(requests))/run.Seconds, transformers.Seconds/run.Seconds,
			100*run.agreement(transformers))
	}
	fmt.Printf("phrasemill has %.2f times the speed of CTranslate2 in floats, and %.2f times in int8\n",
		runs[1].Seconds/floats.Seconds, runs[2].Seconds/int8s.Seconds)
	// The rest may be near ties, or hold tokens that phrasemill never generates.
	if floats.agreement(transformers) < 0.95 {
		failf("phrasemill and transformers do not give the same outputs")
	}
}

// generationInputs returns requests for the first test rows, and writes their ids for the peers.
func (b *bench) generationInputs(ctx context.Context, model *modeldir.Model, prompt string) []generate.Request {
	var requests []generate.Request
	set := must(model.Recipe.Set())
	var sources [][]int64
	for row := range rowsOf(b.qqpBuild(ctx), shard.Test) {
		row.Source = prompt + row.Source
		input := must(set.Render(&row))
		ids, _ := model.Vocabulary.Input(input)
		sources = append(sources, ids)
		requests = append(requests, generate.Request{Row: &row, MaxTokens: generationTokens})
		if len(sources) >= *generationRows {
			break
		}
	}
	b.writeJSON("sources.json", sources)
	return requests
}

// generated is the outputs of one engine, and the time that they took.
type generated struct {
	Seconds float64
	Outputs [][]int64 // A peer gives ids, which are decoded to texts.
	name    string
	texts   []string
}

func (g generated) agreement(other generated) (share float64) {
	for i, text := range g.texts {
		if text == other.texts[i] {
			share++
		}
	}
	return share / float64(len(g.texts))
}

func generateOurs(ctx context.Context, name, dir string, opts generate.Options, requests []generate.Request) generated {
	model := must(generate.Open(ctx, dir, opts))
	defer func() { _ = model.Close() }()
	// The first call warms the model up.
	must(model.Generate(ctx, requests[:1]))
	start := time.Now()
	results := must(model.Generate(ctx, requests))
	run := generated{name: name, Seconds: time.Since(start).Seconds()}
	for _, result := range results {
		check(result.Err)
		run.texts = append(run.texts, result.Paraphrases[0].Text)
	}
	return run
}
