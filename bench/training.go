package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/feed"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/train"
)

// The first steps allocate memory on both sides, and are left out of the time.
const trainingSteps, untimedSteps = 16, 2

// The two sides round differently and drift apart with each step, so only the first can be held close.
const comparedSteps = 5

// training compares 'phrasemill train' with PyTorch, from the same weights and on the same batches.
func (b *bench) training(ctx context.Context) error {
	python, err := b.pythonWith(ctx, "requirements-generation.txt")
	if err != nil {
		return err
	}
	build, err := b.qqpBuild(ctx)
	if err != nil {
		return err
	}
	config := train.DefaultConfig()
	if err := b.trainingInputs(ctx, build, config); err != nil {
		return err
	}
	for _, dropout := range []string{"0", "0.1"} {
		shared := []string{"--model", b.path("start"), "--dropout", dropout, "--learning-rate", "5e-4", "--threads", strconv.Itoa(runtime.NumCPU())}
		ours, err := trainingRun(ctx, b.binary, append([]string{"train", build, "-o", b.path("trained"), "--json", "--restart",
			"--steps", strconv.Itoa(trainingSteps), "--warmup", "0", "--log-every", "1", "--dev-rows", "0"}, shared...))
		if err != nil {
			return err
		}
		peerArgs := append([]string{"bench/peers/train_steps.py", b.path("batches.json")}, shared...)
		peer, err := trainingRun(ctx, python, peerArgs)
		if err != nil {
			return err
		}
		pairs := float64((trainingSteps - untimedSteps) * config.BatchSize)
		fmt.Printf("dropout %s: phrasemill %.1f pairs a second in %.0f MiB, PyTorch %.1f in %.0f MiB: %.2f times the speed, %.2f times the memory\n",
			dropout, pairs/ours.seconds, ours.peakMiB, pairs/peer.seconds, peer.peakMiB, peer.seconds/ours.seconds, ours.peakMiB/peer.peakMiB)
		if dropout != "0" {
			continue
		}
		// The control shows how far rounding alone moves the losses.
		exact, err := trainingRun(ctx, python, append(peerArgs, "--dtype", "float64"))
		if err != nil {
			return err
		}
		reportGaps("PyTorch and PyTorch in float64", peer, exact)
		reportGaps("phrasemill and PyTorch in float64", ours, exact)
		if early := reportGaps("phrasemill and PyTorch", ours, peer); !(early < 1e-3) {
			return fmt.Errorf("the two sides do not learn the same: %v against %v", ours.losses, peer.losses)
		}
	}
	return nil
}

// reportGaps prints how far the losses of two runs differ, and returns the most in the compared steps.
func reportGaps(names string, a, b trained) float64 {
	var gaps []float64
	for i, loss := range a.losses {
		gaps = append(gaps, math.Abs(loss-b.losses[i]))
	}
	early := slices.Max(gaps[:comparedSteps])
	fmt.Printf("the losses of %s differ by at most %.1e in the first %d steps, and %.1e in all\n", names, early, comparedSteps, slices.Max(gaps))
	return early
}

// trainingInputs writes the model that both sides start from, and the batches that train will draw.
func (b *bench) trainingInputs(ctx context.Context, dir string, config train.Config) error {
	build, err := shard.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = build.Close() }()
	set := conditions.Set{Syntax: conditions.Exemplar}
	reserved, err := vocabulary.Reserved(set, nil)
	if err != nil {
		return err
	}
	model, err := modeldir.Pretrained(ctx, config.Model, nil)
	if err != nil {
		return err
	}
	model.Recipe = modeldir.Recipe{Task: modeldir.Paraphrase, Conditions: set.String(), MaxTokens: config.MaxTokens}
	if err := model.Reserve(reserved, config.Seed); err != nil {
		return err
	}
	if err := model.Write(b.path("start")); err != nil {
		return err
	}
	stream := feed.Stream{Build: build, Task: feed.Task{Conditions: set, Vocabulary: model.Vocabulary}, Size: config.BatchSize, Seed: config.Seed}
	batches, at := make([][]seq2seq.Pair, trainingSteps), feed.Cursor{}
	for i := range batches {
		batch, err := stream.Next(&at)
		if err != nil {
			return err
		}
		for _, example := range batch {
			batches[i] = append(batches[i], example.Pair)
		}
	}
	data, err := json.Marshal(batches)
	if err != nil {
		return err
	}
	return os.WriteFile(b.path("batches.json"), data, 0o666)
}

type trained struct {
	losses           []float64
	seconds, peakMiB float64
}

// trainingRun runs a program that prints a line for each step, and times it by those lines.
func trainingRun(ctx context.Context, program string, args []string) (trained, error) {
	o, err := execute(ctx, nil, program, args...)
	if err != nil {
		return trained{}, err
	}
	if len(o.lineTimes) != trainingSteps {
		return trained{}, fmt.Errorf("%s printed %d lines for %d steps", program, len(o.lineTimes), trainingSteps)
	}
	t := trained{seconds: o.lineTimes[trainingSteps-1].Sub(o.lineTimes[untimedSteps-1]).Seconds(), peakMiB: o.peakMiB}
	for line := range bytes.Lines(o.stdout) {
		var step train.Step
		if err := json.Unmarshal(line, &step); err != nil {
			return t, err
		}
		t.losses = append(t.losses, step.Loss)
	}
	return t, nil
}
