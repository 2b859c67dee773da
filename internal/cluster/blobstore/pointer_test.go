package blobstore

import (
	"strings"
	"testing"
)

func TestDecodePointer(t *testing.T) {
	// The first is format 1 as it was released.
	for text, want := range map[string]string{
		`{"format_version":1,"build":"20261225T020000.000Z"}` + "\n": "20261225T020000.000Z",
		`{"format_version":2,"build":{}}`:                            "upgrade phrasemill",
		`{"format_version":1,"build":"../../elsewhere"}`:             "does not name a build",
		`{"build":"20261225T020000.000Z"}`:                           "does not name a build",
		``:                                                           "does not name a build",
	} {
		got, err := decodePointer("current.json", []byte(text))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
