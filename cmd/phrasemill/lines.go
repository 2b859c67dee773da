package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

const (
	maxLineBytes = 1 << 20
	batchLines   = 64
	maxWarnings  = 10
)

// reply is the answer to one line of input.
type reply struct {
	text string // printed without --json; it holds no line break
	json any    // printed with --json
	err  error  // why the line is unusable
}

// answerer returns a reply for each line, and is called from several goroutines. The lines are valid
// UTF-8, trimmed and not empty. An error ends the command.
type answerer func(ctx context.Context, lines []string) ([]reply, error)

type lineBatch struct {
	lines   []string
	replies []reply // with err already set for the lines that could not be read
	done    chan error
}

// answerLines writes exactly one line for each line of in, in order. An unusable line gets an empty
// one, or with --json an object with "error". Lines are answered in parallel batches, but no answer
// waits for input that has not come. Messages call the input by name.
func answerLines(cmd *cobra.Command, in io.Reader, name string, answer answerer) error {
	// A reader that has seen enough, such as head, is no failure.
	signal.Ignore(syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(cmd.Context())
	var workers errgroup.Group
	defer func() {
		cancel()
		// The caller may close what answer uses once this returns.
		_ = workers.Wait()
	}()

	// The reader may block for ever, so nothing waits for it.
	read := make(chan *lineBatch)
	var readErr atomic.Pointer[error]
	go func() {
		defer close(read)
		if err := readBatches(ctx, in, read); err != nil {
			readErr.Store(&err)
		}
	}()

	started := make(chan *lineBatch, 2*runtime.GOMAXPROCS(0))
	workers.Go(func() error {
		defer close(started)
		for {
			select {
			case <-ctx.Done():
				return nil
			case b, ok := <-read:
				if !ok || !send(ctx, started, b) {
					return nil
				}
				workers.Go(func() error { b.done <- b.fill(ctx, answer); return nil })
			}
		}
	})

	if err := writeBatches(cmd, name, started); errors.Is(err, syscall.EPIPE) {
		return nil
	} else if err != nil {
		return err
	}
	if err := readErr.Load(); err != nil {
		return fault.Inputf("reading %s: %w", name, *err)
	}
	return ctx.Err()
}

func send(ctx context.Context, to chan<- *lineBatch, b *lineBatch) bool {
	select {
	case to <- b:
		return true
	case <-ctx.Done():
		return false
	}
}

// readBatches ends a batch when it is full, or when the next line has not wholly arrived.
func readBatches(ctx context.Context, in io.Reader, batches chan<- *lineBatch) error {
	// The buffer has room for the longest line and its CR LF.
	r := bufio.NewReaderSize(in, maxLineBytes+2)
	b := &lineBatch{done: make(chan error, 1)}
	for first := true; ; first = false {
		raw, err := r.ReadSlice('\n')
		long := len(bytes.TrimRight(raw, "\r\n")) > maxLineBytes
		for errors.Is(err, bufio.ErrBufferFull) {
			long = true
			_, err = r.ReadSlice('\n')
		}
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case long:
			b.add("", fmt.Errorf("the line is longer than the limit of %d bytes", maxLineBytes))
		case len(raw) > 0:
			b.add(usableLine(raw, first))
		}
		if waiting, _ := r.Peek(r.Buffered()); len(b.lines) == batchLines || bytes.IndexByte(waiting, '\n') < 0 {
			if !send(ctx, batches, b) || err != nil {
				return nil
			}
			b = &lineBatch{done: make(chan error, 1)}
		}
	}
}

var errEmptyLine = errors.New("the line is empty")

func usableLine(raw []byte, first bool) (string, error) {
	if first {
		raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	}
	switch line := strings.TrimSpace(string(raw)); {
	case line == "":
		return "", errEmptyLine
	case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
		return "", errors.New("the line is not UTF-8 text")
	default:
		return line, nil
	}
}

func (b *lineBatch) add(line string, err error) {
	b.lines, b.replies = append(b.lines, line), append(b.replies, reply{err: err})
}

func (b *lineBatch) fill(ctx context.Context, answer answerer) error {
	var usable []string
	for i, line := range b.lines {
		if b.replies[i].err == nil {
			usable = append(usable, line)
		}
	}
	if len(usable) == 0 {
		return nil
	}
	replies, err := answer(ctx, usable)
	if err != nil {
		return err
	}
	for i := range b.replies {
		if b.replies[i].err == nil {
			b.replies[i], replies = replies[0], replies[1:]
		}
	}
	return nil
}

func writeBatches(cmd *cobra.Command, name string, batches <-chan *lineBatch) error {
	out, log, asJSON := bufio.NewWriter(cmd.OutOrStdout()), progress.New(cmd.ErrOrStderr()), cli.WantsJSON(cmd)
	number, unusable := 0, 0
	for b := range batches {
		if err := <-b.done; err != nil {
			return err
		}
		for _, r := range b.replies {
			number++
			if r.err != nil && !errors.Is(r.err, errEmptyLine) {
				if unusable++; unusable <= maxWarnings {
					log.Printf("warning: %s, line %d: %v", name, number, r.err)
				}
			}
			if err := r.write(out, asJSON); err != nil {
				return err
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	if unusable > maxWarnings {
		log.Printf("warning: %s: %d of %d lines were unusable", name, unusable, number)
	}
	return nil
}

func (r reply) write(w io.Writer, asJSON bool) error {
	switch {
	case r.err != nil && asJSON:
		return cli.PrintJSON(w, map[string]string{"error": r.err.Error()})
	case r.err != nil:
		r.text = ""
	case asJSON:
		return cli.PrintJSON(w, r.json)
	}
	_, err := fmt.Fprintln(w, r.text)
	return err
}
