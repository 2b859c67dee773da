package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/phrasemill/phrasemill/pipeline"
	"github.com/phrasemill/phrasemill/shard"
)

// outcome is what a process printed and used.
type outcome struct {
	stdout    []byte
	lineTimes []time.Time // when each line of it came
	wall, cpu float64     // seconds
	peakMiB   float64     // an upper bound: on Linux it is never below the parent's own peak
}

type timedLines struct {
	text  []byte
	times []time.Time
}

func (l *timedLines) Write(p []byte) (int, error) {
	l.text = append(l.text, p...)
	l.times = append(l.times, slices.Repeat([]time.Time{time.Now()}, bytes.Count(p, []byte("\n")))...)
	return len(p), nil
}

func execute(ctx context.Context, stdin []byte, program string, args ...string) (outcome, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stdout timedLines
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return outcome{}, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes()[max(0, stderr.Len()-2000):])
	}
	o := outcome{stdout: stdout.text, lineTimes: stdout.times, wall: time.Since(start).Seconds()}
	o.cpu, o.peakMiB = usageOf(cmd.ProcessState)
	return o, nil
}

func usageOf(state *os.ProcessState) (cpu, peakMiB float64) {
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		// Linux counts in KiB, and macOS in bytes.
		if peakMiB = float64(usage.Maxrss) / 1024; runtime.GOOS == "darwin" {
			peakMiB /= 1024
		}
	}
	return (state.UserTime() + state.SystemTime()).Seconds(), peakMiB
}

// prepared is a run of 'phrasemill prepare'.
type prepared struct {
	outcome
	Dir    string           `json:"dir"`
	Counts shard.Counts     `json:"counts"`
	Index  shard.IndexSize  `json:"index"`
	Stages []pipeline.Stage `json:"stages"`
}

// prepare runs the binary with the output folder of a name.
func (b *bench) prepare(ctx context.Context, name string, args ...string) (p prepared, err error) {
	if p.outcome, err = execute(ctx, nil, b.binary, append([]string{"prepare", "--json", "-o", b.path(name)}, args...)...); err != nil {
		return p, err
	}
	return p, json.Unmarshal(p.stdout, &p)
}

func (b *bench) path(name string) string { return filepath.Join(b.work, name) }

// pythonWith returns a Python that has the packages of a file in bench/peers.
func (b *bench) pythonWith(ctx context.Context, requirements string) (string, error) {
	if b.python != "" {
		return b.python, nil
	}
	requirements = filepath.Join("bench", "peers", requirements)
	pins, err := os.ReadFile(requirements)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	venv := filepath.Join(cache, "phrasemill", "bench", fmt.Sprintf("python-%.8x", sha256.Sum256(pins)))
	python := filepath.Join(venv, "bin", "python")
	if _, err = execute(ctx, nil, "python3", "-m", "venv", venv); err == nil {
		_, err = execute(ctx, nil, python, "-m", "pip", "install", "--quiet", "--requirement", requirements)
	}
	return python, err
}

func coreNLPClasspath(ctx context.Context) (string, error) {
	o, err := execute(ctx, nil, "env", "CORENLP_MODELS=models models-english", "scripts/corenlp.sh", "classpath")
	return strings.TrimSpace(string(o.stdout)), err
}
