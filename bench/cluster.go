package main

import (
	"context"
	"fmt"
	"syscall"

	"github.com/phrasemill/phrasemill/internal/testutil/clustertest"
)

// cluster times QQP-Pos on one worker against a local run. Temporal, the S3 server and the submitter share its cores.
func (b *bench) cluster(ctx context.Context) {
	program := b.path("phrasemill-cluster")
	execute(ctx, nil, "go", "build", "-o", program, "./cmd/phrasemill-cluster")
	check(clustertest.UseMadeUpKeys())
	local := b.prepareQQP(ctx, "local")
	fmt.Printf("local: %.1f s, peak %.0f MiB\n", local.wall, local.peakMiB)
	temporal := must(clustertest.Temporal(ctx, ".", b.path("temporal")))
	defer temporal.Kill()
	run := func(name, output string) {
		worker := must(clustertest.Start(program, "--temporal", temporal.Address, "worker", "--scratch", b.work))
		defer worker.Stop(syscall.SIGKILL)
		check(worker.AwaitText("taking up to"))
		args := []string{"--temporal", temporal.Address, "prepare", "--json", "-o", output}
		p := preparedBy(execute(ctx, nil, program, append(args, b.qqpInputs(b.qqp("train.tsv.gz"))...)...))
		worker.Stop(syscall.SIGKILL)
		cpu, peak := usageOf(worker.Wait())
		fmt.Printf("%s: %.1f s, %.2f times local; ", name, p.wall, p.wall/local.wall)
		fmt.Printf("the worker took %.1f s of CPU and %.0f MiB, the submitter %.1f s and %.0f MiB\n ",
			cpu, peak, p.cpu, p.peakMiB)
		for _, stage := range p.Stages {
			fmt.Printf(" %s %.1f", stage.Name, stage.Seconds)
		}
		fmt.Println()
	}
	run("shared folder", b.path("folder"))
	s3 := must(clustertest.S3(ctx, ".", b.path("s3")))
	defer s3.Kill()
	run("bucket", s3.URL("qqp"))
	execute(ctx, nil, program, "pull", s3.URL("qqp"), "-o", b.path("pulled"))
	checkSameShards(local.Dir, b.path("folder/current"), b.path("pulled/current"))
}
