package progress

import (
	"strings"
	"testing"
	"time"
)

func TestPlainLinesGiveRateAndTimeLeft(t *testing.T) {
	var out strings.Builder
	now := time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)
	log := New(&out)
	log.now = func() time.Time { return now }
	task := log.Start("parse", "rows", 400)
	for range 4 {
		now = now.Add(10 * time.Second)
		task.Add(50)
	}
	task.Done()
	want := `2026-01-02 03:00:20 parse: 100 of 400 rows, 5 a second, 1m0s left
2026-01-02 03:00:40 parse: 200 of 400 rows, 5 a second, 40s left
2026-01-02 03:00:40 parse: 200 rows in 40.0s
`
	if out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func TestOneUnitIsInTheSingular(t *testing.T) {
	var out strings.Builder
	task := New(&out).Start("train", "steps", 1)
	task.Add(1)
	task.DoneIn(2)
	if !strings.HasSuffix(out.String(), "train: 1 step in 2.0s\n") {
		t.Errorf("got %q", out.String())
	}
}

func TestASlowRateIsGivenByTheMinute(t *testing.T) {
	if got := pace(0.25); got != "15 a minute" {
		t.Errorf("got %q", got)
	}
}

func TestTerminalGetsABar(t *testing.T) {
	var out strings.Builder
	log := New(&out)
	log.terminal = true
	task := log.Start("parse", "rows", 400)
	task.Add(100)
	for _, want := range []string{"\r", "25%", "100/400", "rows/"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q lacks %q", out.String(), want)
		}
	}
}
