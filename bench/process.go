package main

import (
	"bytes"
	"context"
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

// timedLines is a writer that notes when each line came.
type timedLines struct {
	text  []byte
	times []time.Time
}

func (l *timedLines) Write(p []byte) (int, error) {
	l.text = append(l.text, p...)
	l.times = append(l.times, slices.Repeat([]time.Time{time.Now()}, bytes.Count(p, []byte("\n")))...)
	return len(p), nil
}

// execute runs a program to its end, and fails unless its exit status is 0.
func execute(ctx context.Context, stdin []byte, program string, args ...string) outcome {
	cmd := exec.CommandContext(ctx, program, args...)
	var stdout timedLines
	var stderr bytes.Buffer
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		failf("%s: %w\n%s", cmd, err, stderr.Bytes()[max(0, stderr.Len()-2000):])
	}
	o := outcome{stdout: stdout.text, lineTimes: stdout.times, wall: time.Since(start).Seconds()}
	o.cpu, o.peakMiB = usageOf(cmd.ProcessState)
	return o
}

func usageOf(state *os.ProcessState) (cpu, peakMiB float64) {
	// Linux counts in KiB, and macOS in bytes.
	peakMiB = float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peakMiB /= 1024
	}
	return (state.UserTime() + state.SystemTime()).Seconds(), peakMiB
}

// ownCPUSeconds returns the CPU time that this process has used so far.
func ownCPUSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// prepared is a run of 'phrasemill prepare', with the summary that it printed.
type prepared struct {
	outcome
	Dir    string
	Counts shard.Counts
	Index  shard.IndexSize
	Stages []pipeline.Stage
}

// secondsIn returns the time that the named stages took.
func (p prepared) secondsIn(stages ...string) (seconds float64) {
	for _, stage := range p.Stages {
		if slices.Contains(stages, stage.Name) {
			seconds += stage.Seconds
		}
	}
	return seconds
}

func preparedBy(run outcome) prepared {
	p := fromJSON[prepared](run.stdout)
	p.outcome = run
	return p
}

// prepare runs 'phrasemill prepare' into the output folder of that name in the work folder.
func (b *bench) prepare(ctx context.Context, name string, args ...string) prepared {
	args = append([]string{"prepare", "--json", "-o", b.path(name)}, args...)
	return preparedBy(execute(ctx, nil, b.binary, args...))
}

// pythonWith returns a Python that has the packages of a file in bench/peers.
func (b *bench) pythonWith(ctx context.Context, requirements string) string {
	if b.python != "" {
		return b.python
	}
	made := execute(ctx, nil, "bash", "scripts/venv.sh", filepath.Join("bench", "peers", requirements))
	return strings.TrimSpace(string(made.stdout))
}

// coreNLPClasspath returns where CoreNLP and its models are, and downloads them if need be.
func coreNLPClasspath(ctx context.Context) string {
	script := execute(ctx, nil, "env", "CORENLP_MODELS=models models-english", "scripts/corenlp.sh", "classpath")
	return strings.TrimSpace(string(script.stdout))
}
