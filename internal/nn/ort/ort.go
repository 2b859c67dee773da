// Package ort runs ONNX models on ONNX Runtime. It is the one package that needs cgo: built
// without, it returns ErrNoCgo.
package ort

import (
	"context"
	"errors"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// SettingDevice names Options.Device in an error. Each public package that runs a model has a field of that name.
const SettingDevice fault.Setting = "the setting Device"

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

// Compile loads the part of a graph that the outputs depend on. If weights is nil, each run supplies them.
func Compile(ctx context.Context, o Options, weights onnx.WeightSource, outputs ...*onnx.Value) (*Session, error) {
	model, err := onnx.Marshal(weights, outputs...)
	if err != nil {
		return nil, err
	}
	return NewSession(ctx, model, o)
}

// Run returns the model's outputs, in order. Inputs are not copied. The binding has no tensors of
// rank 0, so inputs and outputs need a rank of 1 or more.
func (s *Session) Run(ctx context.Context, inputs map[string]onnx.Tensor) ([]onnx.Tensor, error) {
	return s.RunInto(ctx, inputs, nil)
}
