package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/phrasemill/phrasemill/internal/nn/ortlib"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

var hubVariable = regexp.MustCompile(`(?i)^HF_|^SSL_CERT_|_proxy$`)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"phrasemill": main})
}

// TestScripts runs each file of testdata/script. "status N COMMAND..." runs a command that must
// exit with N, and $REPO is the repository's root. The condition [runtime] holds if ONNX Runtime loads.
func TestScripts(t *testing.T) {
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	hasRuntime := false
	t.Run("runtime", func(t *testing.T) {
		neuraltest.Runtime(t)
		hasRuntime = true
	})
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", dir+"/../..")
			// The race detector otherwise sleeps for a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", ortlib.Variable} {
				env.Setenv(name, os.Getenv(name))
			}
			// These say how this machine reaches Hugging Face.
			for _, variable := range os.Environ() {
				if name, value, _ := strings.Cut(variable, "="); hubVariable.MatchString(name) {
					env.Setenv(name, value)
				}
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "runtime" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return hasRuntime, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
