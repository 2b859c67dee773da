package syntax

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestFold(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Why isn't it here?", "why is n't it here ?", true},
		{"He said “no”.", "he said `` no '' .", true},
		{"I shouldn\u02bct go.", "i should n't go .", true},
		{"I shouldn\uff07t go.", "i should n't go .", true},
		{"ΟΔΟΣ", "οδος", true},
		{"你好，世界。", "你好 世界", true},
		{"It costs 3.", "it costs 3", true},
		{"C++", "C", false},
		{"C#", "C", false},
		{"C#", "C++", false},
		{"3.5", "35", false},
		{"$5", "5", false},
		{"???", "!!!", false},
		{"???", "???", true},
	} {
		if same := Fold(c.a) == Fold(c.b); same != c.same {
			t.Errorf("%q and %q: same is %v", c.a, c.b, same)
		}
	}
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"", " ", "a b", " a", "a ", "a  b", "a\tb\r\n", "e\u0301", "a\u00a0b\u2028c", "a\x7fb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := Clean(text), strings.Join(strings.Fields(norm.NFC.String(text)), " "); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	})
}
