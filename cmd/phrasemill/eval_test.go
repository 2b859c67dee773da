package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

// This is no script, since scripts have no home folder in which to find the runtime.
func TestEvalGivesBERTScore(t *testing.T) {
	neuraltest.Runtime(t)
	c := neuraltest.Cases[struct {
		Outputs, References []string
		Want                []float64
	}](t, "../../internal/metrics/testdata/bertscore.json")[0]
	references := filepath.Join(t.TempDir(), "references")
	neuraltest.Check(t, os.WriteFile(references, []byte(strings.Join(c.References, "\n")), 0o644))
	command := exec.CommandContext(t.Context(), "phrasemill", "eval", "--hyp", "-", "--ref", references, "--json",
		"--metrics", "bertscore", "--bertscore-model", neuraltest.Model(t, "bert"), "--bertscore-layer", "2")
	command.Stdin = strings.NewReader(strings.Join(c.Outputs, "\n"))
	printed, err := command.Output()
	var got struct {
		BERTScore float64
		Signature string
	}
	if err != nil || json.Unmarshal(printed, &got) != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	want := 0.0
	for _, score := range c.Want {
		want += score / float64(len(c.Want))
	}
	if math.Abs(got.BERTScore-want) > 0.001 || !strings.Contains(got.Signature, "layer-2") {
		t.Errorf("got %+v, want %v", got, want)
	}
}
