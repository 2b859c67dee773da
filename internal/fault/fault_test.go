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
