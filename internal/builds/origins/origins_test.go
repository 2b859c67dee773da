package origins

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestEveryRowIsFound(t *testing.T) {
	var stored bytes.Buffer
	w, rng := NewWriter(&stored), rand.New(rand.NewPCG(1, 2))
	want := map[string][]run{}
	for _, in := range [][2]string{{"dev", "a"}, {"train", "a"}, {"train", "b\n\"c"}, {"train", "b\n\"c"}} {
		for line := 1; line < 60; line += 1 + rng.IntN(5)/4 {
			if err := w.Add(in[0], in[1], line); err != nil {
				t.Fatal(err)
			}
			want[in[0]] = append(want[in[0]], run{File: in[1], Line: line})
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	for split, rows := range want {
		for i, row := range rows {
			if file, line, err := Find(bytes.NewReader(stored.Bytes()), split, i); err != nil || file != row.File || line != row.Line {
				t.Fatalf("%s row %d: got %q:%d, %v; want %+v", split, i, file, line, err, row)
			}
		}
		if _, _, err := Find(bytes.NewReader(stored.Bytes()), split, len(rows)); err == nil {
			t.Errorf("%s has a row after its last", split)
		}
	}
}
