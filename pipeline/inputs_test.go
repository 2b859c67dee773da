package pipeline

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// meanwhile is an input that acts when it is read, which is after the held-out inputs were hashed.
type meanwhile func()

func (m meanwhile) Read([]byte) (int, error) {
	m()
	return 0, io.EOF
}

func jobWhoseDevBecomes(t *testing.T, before, after string) *job {
	j := newJob(t, nil)
	j.Train, j.Dev = []string{"-"}, []string{filepath.Join(t.TempDir(), "dev.tsv")}
	write := func(text string) { _ = os.WriteFile(j.Dev[0], []byte("source\ttarget\n"+text), 0o666) }
	write(before)
	j.Stdin = io.MultiReader(meanwhile(func() { write(after) }), strings.NewReader("source\ttarget\nDogs bark.\tHounds bay.\n"))
	return j
}

func TestAnInputThatIsWrittenOverStopsTheRun(t *testing.T) {
	j := jobWhoseDevBecomes(t, "Owls hoot.\tOwls call.\n", "Cats purr.\tCats hum when they rest.\n")
	if _, err := Prepare(t.Context(), j.Config); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "written over") {
		t.Errorf("got %v", err)
	}
}

func TestAGrowingInputIsWarnedOfOnlyInMidLine(t *testing.T) {
	const whole = "Owls hoot.\tOwls call.\nCats purr.\tCats hum.\n"
	for before, want := range map[string]int{"Owls hoot.\tOwls ca": 1, "Owls hoot.\tOwls call.": 0, "Owls hoot.\tOwls call.\n": 0} {
		if m := jobWhoseDevBecomes(t, before, whole).prepare().Manifest; len(m.Warnings) != want || m.DevCounts.Read != 1 {
			t.Errorf("%q: got %q and %+v", before, m.Warnings, m.DevCounts)
		}
	}
}

func TestALostInputIsWarnedOf(t *testing.T) {
	rows := randomRows(13, 20)
	j := newJob(t, rows)
	j.Train = append(j.Train, writeFile(t, "empty.tsv"), writeFile(t, "bad.tsv", "source\ttarget", "One.\t", "Two.\t", "Three.\tFour."),
		writeFile(t, "again.tsv", "source\ttarget", rows[5]))
	got := j.prepare().Manifest.Warnings
	want := []string{j.Train[1] + " has no rows", "2 of the 3 rows of " + j.Train[2] + " were rejected", "none of the 1 rows of " + j.Train[3] + " was kept"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAManifestWithWrongFiguresIsReplaced(t *testing.T) {
	j := newJob(t, randomRows(13, 20))
	j.prepare()
	path := filepath.Join(j.Output, "current", "manifest.json")
	for _, field := range []string{`"rows": `, `"read": `, `"pos_keys": `} {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, bytes.Replace(data, []byte(field), []byte(field+"1"), 1), 0o666))
		if j.prepare().Unchanged {
			t.Errorf("a wrong %s was not noticed", field)
		}
	}
	// What a trainer's library leaves beside the shards is no damage.
	must(t, os.WriteFile(filepath.Join(j.Output, "current", "cache-0a1b.arrow"), nil, 0o666))
	if !j.prepare().Unchanged {
		t.Error("a file of another program made a new build")
	}
}

func TestAForeignLinkIsLeftAlone(t *testing.T) {
	j := newJob(t, randomRows(13, 20))
	j.Output = t.TempDir()
	must(t, os.Symlink("releases/v7", filepath.Join(j.Output, "current")))
	if _, err := Prepare(t.Context(), j.Config); fault.Status(err) != fault.StatusInput {
		t.Errorf("got %v", err)
	}
}

func TestShrinkingIsSeenPastADamagedManifestAndInHeldOutSplits(t *testing.T) {
	rows := randomRows(13, 40)
	j := newJob(t, rows[:30])
	j.Dev, j.MaxShrink = []string{writeFile(t, "dev.tsv", append([]string{"source\ttarget"}, rows[30:]...)...)}, 0.5
	j.prepare()
	j.Rule.Seed++
	j.prepare()
	must(t, os.WriteFile(filepath.Join(j.Output, "current", "manifest.json"), nil, 0o666))
	j.Dev = []string{writeFile(t, "dev.tsv", "source\ttarget", rows[30])}
	if _, err := Prepare(t.Context(), j.Config); err == nil || !strings.Contains(err.Error(), "the dev rows read fell from 10") {
		t.Errorf("got %v", err)
	}
}
