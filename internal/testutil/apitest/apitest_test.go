package apitest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestCompareNoticesALossAndAnAddition(t *testing.T) {
	t.Setenv(Record, "")
	text, err := os.ReadFile("../../../api/phrasemill.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines, r := strings.Split(strings.TrimSpace(string(text)), "\n"), &recorder{TB: t}
	lines[3] += "x"
	if Compare(r, "phrasemill.txt", lines); len(r.errors) != 2 || !strings.Contains(r.errors[0], "gone") || !strings.Contains(r.errors[1], lines[3]) {
		t.Errorf("got %q", r.errors)
	}
}
