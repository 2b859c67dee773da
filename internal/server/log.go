package server

import (
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/felixge/httpsnoop"
)

const (
	logPause   = 10 * time.Millisecond // Lines gather this long, so that they share a write.
	logBacklog = 4 << 20               // This many bytes may wait to be written.
	logLines   = logBacklog / 128      // So may this many lines. A request's line is longer than 128 bytes.
)

// NewLog returns a log of JSON lines that never makes a request wait: if w falls behind by more than
// the backlog, lines are dropped and counted. flush waits up to a second for what is left.
func NewLog(w io.Writer, level slog.Level) (log *slog.Logger, flush func()) {
	q := &logQueue{lines: make(chan []byte, logLines)}
	go q.writeAll(w)
	return slog.New(slog.NewJSONHandler(q, &slog.HandlerOptions{Level: level})), q.flush
}

// logQueue holds lines until they are written. Over the backlog it drops only the newest lines, where a ring buffer
// such as a diode would drop all that wait.
type logQueue struct {
	lines     chan []byte
	unwritten atomic.Int64 // in bytes
	dropped   atomic.Int64 // the lines that no warning has counted yet
}

// Write never waits, since a handler of slog calls it for one line at a time.
func (q *logQueue) Write(line []byte) (int, error) {
	if q.unwritten.Load() >= logBacklog || len(q.lines) == logLines {
		q.dropped.Add(1)
		return len(line), nil
	}
	q.unwritten.Add(int64(len(line)))
	q.lines <- slices.Clone(line)
	return len(line), nil
}

func (q *logQueue) flush() {
	for start := time.Now(); q.unwritten.Load() > 0 && time.Since(start) < time.Second; {
		time.Sleep(logPause)
	}
}

func (q *logQueue) writeAll(w io.Writer) {
	for text := range q.lines {
		time.Sleep(logPause)
		for range len(q.lines) {
			text = append(text, <-q.lines...)
		}
		_, _ = w.Write(text) // A log that cannot be written must not stop the server.
		if dropped := q.dropped.Swap(0); dropped > 0 {
			slog.New(slog.NewJSONHandler(w, nil)).Warn("the log's reader fell behind", "dropped", dropped)
		}
		q.unwritten.Add(-int64(len(text)))
	}
}

// logRequest leaves out users' sentences, and so the messages of 4xx errors, which may quote them.
func (s *Server) logRequest(r *http.Request, label, build string, m httpsnoop.Metrics, p *problem) {
	level := slog.LevelInfo
	switch {
	case m.Code == http.StatusInternalServerError:
		level = slog.LevelError
	case m.Code == http.StatusTooManyRequests, m.Code == http.StatusServiceUnavailable:
		level = slog.LevelWarn
	case r.Method != http.MethodPost && p == nil:
		level = slog.LevelDebug // These are probes and scrapes.
	}
	attrs := []slog.Attr{slog.String("method", r.Method), slog.String("route", label), slog.Int("status", m.Code),
		slog.Float64("ms", float64(m.Duration.Microseconds())/1000), slog.String("client", r.RemoteAddr)}
	if build != "" {
		attrs = append(attrs, slog.String("build", build))
	}
	if p != nil {
		attrs = append(attrs, slog.String("code", p.Code))
		if level >= slog.LevelWarn {
			attrs = append(attrs, slog.String("error", p.Message))
		}
	}
	s.config.Log.LogAttrs(r.Context(), level, "request", attrs...)
}
