package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/shard"
)

var (
	generationModel = flag.String("generation-model", "", "a model `folder` for the generation benchmark (default: T5-small as published, translating)")
	generationRows  = flag.Int("generation-rows", 256, "the `number` of test rows in the generation benchmark")
)

// generationTokens limits each output on all sides. The peers take one limit for a whole batch.
const generationTokens = 64

// generation compares beam search with transformers and CTranslate2. No side's time includes loading.
// Ours is from text to text, and the peers' from ids to ids.
func (b *bench) generation(ctx context.Context) error {
	python, err := b.pythonWith(ctx, "requirements-generation.txt")
	if err != nil {
		return err
	}
	dir, prompt := *generationModel, ""
	if dir == "" {
		// It was never taught to paraphrase, and a translation is as long as a paraphrase.
		dir, prompt = b.path("t5-small"), "translate English to German: "
		model, err := modeldir.Pretrained(ctx, "google-t5/t5-small", nil)
		if err != nil {
			return err
		}
		model.Recipe = modeldir.Recipe{Task: modeldir.Paraphrase, Conditions: "none"}
		if err := model.Write(dir); err != nil {
			return err
		}
	}
	model, err := modeldir.Open(dir)
	if err != nil {
		return err
	}
	model.Weights = nil
	requests, err := b.generationInputs(ctx, model, prompt)
	if err != nil {
		return err
	}

	var runs []generated
	for _, engine := range []string{"transformers", "ctranslate2", "ctranslate2-int8"} {
		o, err := execute(ctx, nil, python, "bench/peers/generate.py", b.path("sources.json"), "--model", dir, "--engine", engine,
			"--beam", strconv.Itoa(generate.DefaultBeam), "--length-penalty", fmt.Sprint(generate.DefaultLengthPenalty),
			"--max-tokens", strconv.Itoa(generationTokens), "--cores", strconv.Itoa(runtime.NumCPU()))
		if err != nil {
			return err
		}
		run := generated{name: engine}
		if err := json.Unmarshal(o.stdout, &run); err != nil || len(run.Outputs) != len(requests) {
			return fmt.Errorf("%s gave %d outputs for %d sources: %w", engine, len(run.Outputs), len(requests), err)
		}
		for _, ids := range run.Outputs {
			run.texts = append(run.texts, model.Vocabulary.Decode(ids))
		}
		runs = append(runs, run)
	}
	for _, int8 := range []bool{false, true} {
		run, err := generateOurs(ctx, dir, int8, requests)
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}

	fmt.Printf("%d sources, beam %d, length penalty %v\n", len(requests), generate.DefaultBeam, generate.DefaultLengthPenalty)
	for _, run := range runs {
		fmt.Printf("%-17s %5.1f sentences a second, %.2f times transformers, with its output in %.1f%%\n",
			run.name, float64(len(requests))/run.Seconds, runs[0].Seconds/run.Seconds, 100*run.agreement(runs[0]))
	}
	fmt.Printf("phrasemill has %.2f times the speed of CTranslate2 in floats, and %.2f times in int8\n", runs[1].Seconds/runs[3].Seconds, runs[2].Seconds/runs[4].Seconds)
	// The rest may be near ties, or hold tokens that phrasemill never generates.
	if runs[3].agreement(runs[0]) < 0.95 {
		return fmt.Errorf("phrasemill and transformers do not give the same outputs")
	}
	return nil
}

// generationInputs returns requests for the first test rows, and writes their ids for the peers.
func (b *bench) generationInputs(ctx context.Context, model *modeldir.Model, prompt string) (requests []generate.Request, err error) {
	dir, err := b.qqpBuild(ctx)
	if err != nil {
		return nil, err
	}
	build, err := shard.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = build.Close() }()
	set, err := conditions.Parse(model.Recipe.Conditions)
	if err != nil {
		return nil, err
	}
	var sources [][]int64
	for row, err := range build.Rows(shard.Test) {
		if err != nil {
			return nil, err
		}
		row.Source = prompt + row.Source
		input, err := set.Render(&row)
		if err != nil {
			return nil, err
		}
		ids, _ := model.Vocabulary.Input(input)
		if sources, requests = append(sources, ids), append(requests, generate.Request{Row: &row, MaxTokens: generationTokens}); len(sources) >= *generationRows {
			break
		}
	}
	data, err := json.Marshal(sources)
	if err != nil {
		return nil, err
	}
	return requests, os.WriteFile(b.path("sources.json"), data, 0o666)
}

type generated struct {
	Seconds float64
	Outputs [][]int64 // of a peer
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

func generateOurs(ctx context.Context, dir string, int8 bool, requests []generate.Request) (generated, error) {
	run := generated{name: "phrasemill"}
	if int8 {
		run.name += "-int8"
	}
	model, err := generate.Open(ctx, dir, generate.Options{Int8: int8})
	if err != nil {
		return run, err
	}
	defer func() { _ = model.Close() }()
	if _, err := model.Generate(ctx, requests[:1]); err != nil {
		return run, err
	}
	start := time.Now()
	results, err := model.Generate(ctx, requests)
	run.Seconds = time.Since(start).Seconds()
	for _, result := range results {
		if result.Err != nil {
			return run, result.Err
		}
		run.texts = append(run.texts, result.Paraphrases[0].Text)
	}
	return run, err
}
