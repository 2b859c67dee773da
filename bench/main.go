// Command bench runs phrasemill and its peers on the same data and cores, checks that their answers
// agree, and prints the ratios. Run it from the repository's root, on a quiet machine:
//
//	go run ./bench [-data DIR] [-work DIR] [-python PROGRAM] [BENCHMARK...]
//
// The peers need Python 3.11, a JDK, Maven and WordNet's files. docs/performance.md has the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/klauspost/cpuid/v2"
)

type benchmark struct {
	name string
	run  func(*bench, context.Context) error
}

var benchmarks = []benchmark{
	{"accuracy", (*bench).parserAccuracy},
	{"parser", (*bench).parserSpeed},
	{"nightly", (*bench).nightly},
	{"search", (*bench).search},
	{"peer", (*bench).peer},
	{"scale", (*bench).scale},
	{"cluster", (*bench).cluster},
	{"keybert", (*bench).keyBERT},
	{"serve", (*bench).serve},
	{"generation", (*bench).generation},
	{"training", (*bench).training},
}

// bench holds what the benchmarks share.
type bench struct {
	data, work string
	python     string // empty until one is needed, unless it was given
	binary     string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	var b bench
	flag.StringVar(&b.data, "data", cmp.Or(os.Getenv("PHRASEMILL_DATA"), "../shared/data"), "the `folder` of the corpora and treebanks")
	flag.StringVar(&b.work, "work", "", "a `folder` under which builds are made and removed (default: the system's temporary one)")
	flag.StringVar(&b.python, "python", "", "a Python `program` that has the peers (default: one that is set up in the user's cache)")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(names []string) (err error) {
	var known []string
	for _, benchmark := range benchmarks {
		known = append(known, benchmark.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no benchmark %q; there are %q", name, known)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.work, err = os.MkdirTemp(b.work, "phrasemill-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.work)) }()
	b.binary = filepath.Join(b.work, "phrasemill")
	if _, err := execute(ctx, nil, "go", "build", "-o", b.binary, "./cmd/phrasemill"); err != nil {
		return err
	}
	fmt.Printf("%s, %d cores, %s\n", cpuid.CPU.BrandName, runtime.NumCPU(), runtime.Version())
	for _, benchmark := range benchmarks {
		if ctx.Err() == nil && (len(names) == 0 || slices.Contains(names, benchmark.name)) {
			fmt.Printf("\n== %s\n", benchmark.name)
			if runErr := benchmark.run(b, ctx); runErr != nil {
				fmt.Println("failed")
				err = errors.Join(err, fmt.Errorf("%s: %w", benchmark.name, runErr))
			}
		}
	}
	return err
}
