package train_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/shardtest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/train"
)

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestTheFilesOfOtherProgramsAreSpared(t *testing.T) {
	base := setup(t)
	base.Steps = 1
	for _, name := range []string{"checkpoint/model.safetensors", "log.jsonl", "loss.svg", "thesaurus.bin"} {
		c := elsewhere(t, base)
		put(t, c.Output, name, "theirs")
		_, err := train.Run(t.Context(), c)
		if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "its "+strings.Split(name, "/")[0]) || read(c.Output, name) != "theirs" {
			t.Errorf("%s: got %v", name, err)
		}
	}

	put(t, base.Output, "notes.txt", "theirs")
	put(t, base.Output, "log.jsonl", "")
	run(t, base)
	put(t, base.Output, "checkpoint/keep.safetensors", "theirs")
	base.Steps++
	if run(t, base); read(base.Output, "checkpoint/keep.safetensors") != "theirs" || read(base.Output, "notes.txt") != "theirs" {
		t.Error("a file was changed")
	}
}

func TestNoModelIsWrittenInABuild(t *testing.T) {
	c := setup(t)
	build, err := shard.Open(c.Build)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = build.Close() }()
	c.Output = filepath.Join(build.Dir, "models", "new")
	if _, err := train.Run(t.Context(), c); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "a build never changes") {
		t.Errorf("got %v", err)
	}
}

func TestARunThatFailsAtOnceSparesTheFinishedCheckpoint(t *testing.T) {
	c := setup(t)
	c.Steps = 2
	run(t, c)
	mistyped := c
	mistyped.MaxTokens = 4
	if _, err := train.Run(t.Context(), mistyped); fault.Status(err) != fault.StatusInput {
		t.Fatalf("got %v", err)
	}
	var log strings.Builder
	c.Steps, c.Log = 3, &log
	if run(t, c); !strings.Contains(log.String(), "resuming after step 2") {
		t.Errorf("the run was not extended:\n%s", &log)
	}
}

func TestAResumedRunMendsWhatAKillDuringASaveLeft(t *testing.T) {
	c := setup(t)
	c.Steps = 2
	run(t, c)
	want := read(c.Output, "log.jsonl")
	put(t, c.Output, "log.jsonl", "")
	put(t, c.Output, "checkpoint/.last.safetensors123", "part")
	run(t, c)
	if left := must(filepath.Glob(c.Output + "/checkpoint/*.safetensors*")); len(left) != 2 || read(c.Output, "log.jsonl") != want {
		t.Errorf("the checkpoint holds %q, and the log %q", left, read(c.Output, "log.jsonl"))
	}
}

func TestLostBestWeightsAreFoundBeforeTheFirstStep(t *testing.T) {
	c := setup(t)
	c.EvalEvery = 10
	interrupt(t, c, 10)
	const name = "checkpoint/best-10.safetensors"
	best := read(c.Output, name)
	c.OnStep = func(s train.Step) { t.Errorf("step %d was taken", s.Step) }
	put(t, c.Output, name, best[:len(best)-4]+"four")
	for _, want := range []string{"is damaged", "no such file"} {
		if _, err := train.Run(t.Context(), c); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		_ = os.Remove(filepath.Join(c.Output, name))
	}
}

func TestANewerBuildIsNamedAsTheReasonNotToResume(t *testing.T) {
	c := setup(t)
	interrupt(t, c, 1)
	c.Build = shardtest.Build{Train: chases(t)}.Publish(t, t.TempDir())
	if _, err := train.Run(t.Context(), c); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "the build that it began on") {
		t.Errorf("got %v", err)
	}
}
