package server

import (
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestAStalledLogHoldsNothingUp(t *testing.T) {
	unread, w := io.Pipe()
	log, flush := NewLog(w, slog.LevelInfo)
	const lines = 40
	for range lines {
		log.Info("line", "filler", strings.Repeat("x", logBacklog/16))
	}
	written, dropped := 0, 0
	for decoder := json.NewDecoder(unread); written+dropped < lines; {
		var entry struct{ Dropped int }
		if check(t, decoder.Decode(&entry)); entry.Dropped == 0 {
			written++
		}
		dropped += entry.Dropped
	}
	if flush(); written < 16 || dropped == 0 || written+dropped != lines {
		t.Errorf("of %d lines, %d were written and %d counted as dropped", lines, written, dropped)
	}
}
