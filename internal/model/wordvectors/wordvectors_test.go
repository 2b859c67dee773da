package wordvectors

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
)

func read(t *testing.T, content string) (map[string][]float32, int, error) {
	path := filepath.Join(t.TempDir(), "v.txt")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(t.Context(), path, func(word string) bool { return word != "spare" })
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

const plain = "The 9 9\nthe 1 -2\nTHE 8 8\nParis 0.5 1e-1\nspare 3 4\n. . . 5 6\n7 7 7\n猫 0 1\n"

func TestEveryFormReadsAlike(t *testing.T) {
	want := map[string][]float32{"the": {1, -2}, "paris": {0.5, 0.1}, "7": {7, 7}, "猫": {0, 1}}
	for name, content := range map[string]string{
		"GloVe": plain, "gzip": zipped(plain), "fastText": "8 2\n" + strings.ReplaceAll(plain, "\n", " \n"),
		"Windows": "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n") + "\r\n", "tabs": strings.ReplaceAll(strings.TrimSpace(plain), " ", "\t"),
	} {
		if got, width, err := read(t, content); err != nil || width != 2 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v of width %d, %v", name, got, width, err)
		}
	}
}

func TestFaultsAreNamedWithTheirLines(t *testing.T) {
	for content, want := range map[string]string{
		"a 1 2\nb 1\n":     "v.txt:2: the line has 2 fields",
		"a 1 2\nb 1 2 3\n": "v.txt:2: the line has 4 fields",
		"a 1 2\n\nb 1 NaN": `v.txt:3: "NaN" is not a finite number`,
		"spare 1 2\n":      "no vector for any word",
		zipped(plain)[:30]: "v.txt:",
	} {
		if _, _, err := read(t, content); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
