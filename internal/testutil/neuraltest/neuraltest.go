// Package neuraltest gives tests the runtime, models and recorded reference results, and decides
// what a test does when the runtime or a model cannot be had.
package neuraltest

import (
	"errors"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/hub"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/nn/ortlib"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
)

// Check takes the error of loading the runtime or a model. Offline it skips the test, and in CI
// fails it. A build without cgo skips in any case. Any other error fails the test.
func Check(tb testing.TB, err error) {
	tb.Helper()
	switch {
	case errors.Is(err, ort.ErrNoCgo):
		tb.Skip(err)
	case errors.Is(err, hub.ErrUnreachable), errors.Is(err, ortlib.ErrUnavailable):
		sharedtest.Missing(tb, "%v", err)
	case err != nil:
		tb.Fatal(err)
	}
}

// Runtime loads ONNX Runtime, and treats a failure as Check does.
func Runtime(tb testing.TB) {
	tb.Helper()
	Check(tb, ort.Load(tb.Context(), ort.Options{}))
}
