package server

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

const (
	logPause   = 10 * time.Millisecond // lines gather this long, to share a write
	logBacklog = 4 << 20               // bytes
)

// NewLog returns a log of JSON lines that never makes a request wait: if w falls behind by more than
// the backlog, lines are dropped and counted. flush waits up to a second for what is left.
func NewLog(w io.Writer, level slog.Level) (log *slog.Logger, flush func()) {
	q := &logQueue{w: w}
	return slog.New(slog.NewJSONHandler(q, &slog.HandlerOptions{Level: level})), q.flush
}

type logQueue struct {
	w io.Writer

	mu      sync.Mutex
	pending []byte
	dropped int
	writing chan struct{} // closed when the writer is done; nil if there is none
}

func (q *logQueue) Write(line []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pending) < logBacklog {
		q.pending = append(q.pending, line...)
	} else {
		q.dropped++
	}
	if q.writing == nil {
		q.writing = make(chan struct{})
		go q.writeAll(q.writing)
	}
	return len(line), nil
}

func (q *logQueue) flush() {
	q.mu.Lock()
	writing := q.writing
	q.mu.Unlock()
	if writing != nil {
		select {
		case <-writing:
		case <-time.After(time.Second):
		}
	}
}

func (q *logQueue) writeAll(done chan<- struct{}) {
	defer close(done)
	var lines []byte
	for {
		time.Sleep(logPause)
		q.mu.Lock()
		dropped := q.dropped
		if lines, q.pending, q.dropped = q.pending, lines[:0], 0; len(lines) == 0 {
			q.writing = nil
		}
		q.mu.Unlock()
		if len(lines) == 0 {
			return
		}
		// A log that cannot be written must not stop the server.
		if _, _ = q.w.Write(lines); dropped > 0 {
			slog.New(slog.NewJSONHandler(q.w, nil)).Warn("the log's reader fell behind", "dropped", dropped)
		}
	}
}

// logRequest leaves out users' sentences, and so the messages of 4xx errors, which may quote them.
func (s *Server) logRequest(r *http.Request, label string, w *recorder, took time.Duration, p *problem) {
	level := slog.LevelInfo
	switch {
	case w.status == http.StatusInternalServerError:
		level = slog.LevelError
	case w.status == http.StatusTooManyRequests, w.status == http.StatusServiceUnavailable:
		level = slog.LevelWarn
	case r.Method != http.MethodPost && p == nil:
		level = slog.LevelDebug // probes and scrapes
	}
	if !s.config.Log.Enabled(context.Background(), level) {
		return
	}
	attrs := append(make([]slog.Attr, 0, 8), slog.String("method", r.Method), slog.String("route", label), slog.Int("status", w.status),
		slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", r.RemoteAddr))
	if build := w.Header().Get(buildHeader); build != "" {
		attrs = append(attrs, slog.String("build", build))
	}
	if p != nil {
		attrs = append(attrs, slog.String("code", p.Code))
		if level >= slog.LevelWarn {
			attrs = append(attrs, slog.String("error", p.Message))
		}
	}
	s.config.Log.LogAttrs(context.Background(), level, "request", attrs...)
}
