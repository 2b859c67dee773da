package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall"

	"github.com/phrasemill/phrasemill/internal/testutil/clustertest"
)

// cluster times QQP-Pos on one worker, with Temporal, the S3 server and the submitter on the same cores, against a local run.
func (b *bench) cluster(ctx context.Context) error {
	program := b.path("phrasemill-cluster")
	_, err := execute(ctx, nil, "go", "build", "-o", program, "./cmd/phrasemill-cluster")
	if err = errors.Join(err, clustertest.UseMadeUpKeys()); err != nil {
		return err
	}
	local, err := b.prepareQQP(ctx, "local", b.qqp("train.tsv.gz"))
	if err != nil {
		return err
	}
	fmt.Printf("local: %.1f s, peak %.0f MiB\n", local.wall, local.peakMiB)
	temporal, err := clustertest.Temporal(ctx, ".", b.path("temporal"))
	if err != nil {
		return err
	}
	defer temporal.Kill()
	run := func(name, output string) error {
		worker, err := clustertest.Start(program, "--temporal", temporal.Address, "worker", "--scratch", b.work)
		if err != nil {
			return err
		}
		defer worker.Stop(syscall.SIGKILL)
		var p prepared
		if err = worker.AwaitText("taking up to"); err == nil {
			args := append([]string{"--temporal", temporal.Address, "prepare", "--json", "-o", output}, b.qqpInputs(b.qqp("train.tsv.gz"))...)
			p.outcome, err = execute(ctx, nil, program, args...)
		}
		if err == nil {
			err = json.Unmarshal(p.stdout, &p)
		}
		if err != nil {
			return err
		}
		worker.Stop(syscall.SIGKILL)
		cpu, peak := usageOf(worker.Wait())
		fmt.Printf("%s: %.1f s, %.2f times local; the worker took %.1f s of CPU and %.0f MiB, the submitter %.1f s and %.0f MiB\n ",
			name, p.wall, p.wall/local.wall, cpu, peak, p.cpu, p.peakMiB)
		for _, stage := range p.Stages {
			fmt.Printf(" %s %.1f", stage.Name, stage.Seconds)
		}
		fmt.Println()
		return nil
	}
	if err := run("shared folder", b.path("folder")); err != nil {
		return err
	}
	s3, err := clustertest.S3(ctx, ".", b.path("s3"))
	if err != nil {
		return err
	}
	defer s3.Kill()
	if err = run("bucket", s3.URL("qqp")); err == nil {
		_, err = execute(ctx, nil, program, "pull", s3.URL("qqp"), "-o", b.path("pulled"))
	}
	if err == nil {
		err = errors.Join(sameShards(local.Dir, b.path("folder/current")), sameShards(local.Dir, b.path("pulled/current")))
	}
	if err == nil {
		fmt.Println("the shards of the three are byte-identical")
	}
	return err
}
