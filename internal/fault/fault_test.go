package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestStatusSurvivesWrapping(t *testing.T) {
	input := fmt.Errorf("reading: %w", Inputf("a.tsv: %w", fs.ErrNotExist))
	for want, err := range []error{nil, errors.New("disk full"), input, errors.Join(errors.New("closing"), Gatef("no rows"))} {
		if got := Status(err); got != want {
			t.Errorf("%v: status %d, want %d", err, got, want)
		}
	}
	if !errors.Is(input, fs.ErrNotExist) {
		t.Error("the mark hides the cause")
	}
}

func TestRewordReplacesOnlyTheSettingsThatAnErrorNames(t *testing.T) {
	const rows, rowsPerShard, seed Setting = "Config.Rows", "Config.RowsPerShard", "Config.Seed"
	flags := map[Setting]string{rows: "--rows", rowsPerShard: "--shard-rows", seed: "--seed"}
	inner := Inputf("%s is over %s in the file %q", rowsPerShard, rows, "Config.Seed")
	err := fmt.Errorf("checking: %w", errors.Join(errors.New("first"), Failedf("second: %v", inner)))

	want := "checking: first\nsecond: --shard-rows is over --rows in the file \"Config.Seed\""
	if got := Reword(err, flags); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Reword(inner, nil); got != inner.Error() {
		t.Errorf("without flags the message became %q", got)
	}
}
