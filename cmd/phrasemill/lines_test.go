package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/internal/fault"
)

func runLines(ctx context.Context, in io.Reader, out io.Writer, answer answerer) error {
	cmd := &cobra.Command{}
	cmd.SetContext(ctx)
	cmd.SetOut(out)
	cmd.SetErr(io.Discard)
	return answerLines(cmd, in, "the input", answer)
}

func shout(_ context.Context, lines []string) (replies []reply, _ error) {
	for _, line := range lines {
		replies = append(replies, reply{text: strings.ToUpper(line[:min(len(line), 9)])})
	}
	return replies, nil
}

func TestEachLineGetsOneLine(t *testing.T) {
	var many strings.Builder
	for i := range 20 * batchLines {
		fmt.Fprintln(&many, i)
	}
	longest := strings.Repeat("x", maxLineBytes)
	for _, c := range []struct{ in, want string }{
		{"", ""},
		{"\n", "\n"},
		{"\uFEFFa\r\n \t\nb", "A\n\nB\n"},
		{"caf\xe9\na\x00\nb\n", "\n\nB\n"},
		{longest + "\r\n" + longest + "x\n" + longest + longest + longest + "\nb\n" + longest + "xx", "XXXXXXXXX\n\n\nB\n\n"},
		{many.String(), many.String()},
	} {
		var out strings.Builder
		if err := runLines(t.Context(), strings.NewReader(c.in), &out, shout); err != nil || out.String() != c.want {
			t.Errorf("%.30q: got %.60q, %v; want %.60q", c.in, out.String(), err, c.want)
		}
	}
}

func TestAnswersDoNotWaitForMoreInput(t *testing.T) {
	in, ask := io.Pipe()
	answers, out := io.Pipe()
	defer func() { _ = ask.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- runLines(ctx, in, out, shout) }()
	r := bufio.NewReader(answers)
	for _, c := range []struct{ sent, want string }{{"a\nhal", "A\n"}, {"f\n", "HALF\n"}, {"\n", "\n"}} {
		if _, err := io.WriteString(ask, c.sent); err != nil {
			t.Fatal(err)
		}
		if got, err := r.ReadString('\n'); got != c.want {
			t.Fatalf("got %q, %v; want %q", got, err, c.want)
		}
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt during a read gave %v", err)
	}
}

func TestFailuresEndTheLines(t *testing.T) {
	broken := errors.New("broken")
	var out strings.Builder
	err := runLines(t.Context(), io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(broken)), &out, shout)
	if !errors.Is(err, broken) || fault.Status(err) != fault.StatusInput || out.String() != "A\n" {
		t.Errorf("a failed read gave %q, %v", out.String(), err)
	}
	err = runLines(t.Context(), strings.NewReader(strings.Repeat("a\n", 5000)), io.Discard,
		func(context.Context, []string) ([]reply, error) { return nil, broken })
	if !errors.Is(err, broken) {
		t.Errorf("a failed answer gave %v", err)
	}
}
