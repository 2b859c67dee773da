// Package ort runs ONNX models on ONNX Runtime. It is the one package that needs cgo: built
// without, it returns ErrNoCgo.
package ort

import (
	"errors"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// ErrNoCgo is the error of a build that cannot load the runtime.
var ErrNoCgo = errors.New("neural models need ONNX Runtime, which this build of phrasemill cannot load: " +
	"install a C compiler and build it again with CGO_ENABLED=1")

// Options says where and how models run.
type Options struct {
	// Library is the runtime's shared library or its folder. If empty, package ortlib finds one.
	// A process loads one library, so only the first that loads counts.
	Library string
	// Device is "cpu" or "cuda". Empty means "cpu".
	Device string
	// Threads is the number of threads of one run, 1 if not set. Runs may overlap.
	Threads int
	Log     *progress.Log
}

// Check refuses options that no runtime would take.
func (o Options) Check() error {
	if o.Device != "" && o.Device != "cpu" && o.Device != "cuda" {
		return fault.Inputf("unknown device %q: use cpu or cuda", o.Device)
	}
	return nil
}
