// Package onnx builds computation graphs of standard operators and writes them as ONNX models.
//
// A graph is plain data. Each Value knows its type, its rank and the operator and inputs that make
// it, so a pass can walk from any result back to the weights. Operands of the wrong type or rank
// are a fault of the program, not of its input, and panic.
package onnx

import (
	"fmt"
	"slices"
)

// Opset is the version of the standard operator set that graphs use.
const Opset = 21

// Graph makes values and gives them distinct names. The zero value is ready for use.
type Graph struct {
	named map[string]*Value
	count int
}

// Value is an input, a weight, a constant, or the result of one operator.
type Value struct {
	Name string
	Type Type
	Rank int

	// Op is empty for an input, a weight or a constant.
	Op     string
	Inputs []*Value
	Attrs  Attrs

	Shape    []int64 // Only a weight has a Shape.
	Constant *Tensor // Only a constant has a Constant.

	graph *Graph
	// serial is the number of values that the graph had before this one.
	serial int
	// unitAxes are known to have length 1, and so are free to broadcast.
	unitAxes axes
	// rule is nil if no gradient passes through the value.
	rule *rule
}

// axes is a set of a value's axes. Bit 0 is the last axis, since broadcasting aligns those.
type axes uint

func unitAxesOf(shape []int64) (set axes) {
	for _, n := range shape {
		set <<= 1
		if n == 1 {
			set |= 1
		}
	}
	return set
}

// bit returns the set of one axis of v.
func (v *Value) bit(axis int64) axes { return 1 << (int64(v.Rank) - 1 - axis) }

// broadcastAxes returns the axes along which v may be broadcast: its unit axes, and all that it lacks.
func (v *Value) broadcastAxes() axes { return v.unitAxes | ^axes(0)<<v.Rank }

func (v *Value) withUnitAxes(unitAxes axes) *Value {
	v.unitAxes = unitAxes & (1<<v.Rank - 1)
	return v
}

// Attrs holds an operator's attributes. Each is an int, a float32, a string or a []int64.
type Attrs map[string]any

// Input declares a tensor that each run supplies, in any shape of the given rank.
func (g *Graph) Input(name string, t Type, rank int) *Value {
	return g.declare(&Value{Name: name, Type: t, Rank: rank})
}

// Weight declares a parameter. Asking for a name again gives the same value, which ties weights.
// Whether it is stored in the model or supplied by each run is decided in Marshal.
func (g *Graph) Weight(name string, shape ...int64) *Value {
	if v := g.named[name]; v != nil && v.Shape != nil && slices.Equal(v.Shape, shape) {
		return v
	}
	shape = append([]int64{}, shape...)
	return g.declare(&Value{Name: name, Type: Float, Rank: len(shape), Shape: shape, unitAxes: unitAxesOf(shape)})
}

// Constant returns a fixed tensor.
func (g *Graph) Constant(t Tensor) *Value {
	v := &Value{Name: g.uniqueName("constant"), Type: t.Type(), Rank: len(t.Shape), Constant: &t}
	return g.declare(v).withUnitAxes(unitAxesOf(t.Shape))
}

// Scalar returns a Float constant of rank 0.
func (g *Graph) Scalar(x float32) *Value { return g.Constant(Tensor{Data: []float32{x}}) }

// Int returns an Int64 constant of rank 0.
func (g *Graph) Int(x int64) *Value { return g.Constant(Tensor{Data: []int64{x}}) }

// Ints returns an Int64 constant of rank 1, such as a shape or a list of axes.
func (g *Graph) Ints(xs ...int64) *Value { return g.Constant(Vector(xs...)) }

// Apply adds an operator with one result of the given type and rank. The functions named after
// operators call it, and work those two out.
func Apply(op string, t Type, rank int, attrs Attrs, inputs ...*Value) *Value {
	g := inputs[0].graph
	for _, input := range inputs {
		require(input.graph == g, op, "operands of one graph")
	}
	return g.declare(&Value{Name: g.uniqueName(op), Type: t, Rank: rank, Op: op, Inputs: inputs, Attrs: attrs})
}

// Named gives a result the name by which a run asks for it, and returns it.
func (v *Value) Named(name string) *Value {
	delete(v.graph.named, v.Name)
	v.Name = name
	return v.graph.declare(v)
}

func (g *Graph) uniqueName(stem string) string {
	g.count++
	return fmt.Sprintf("%s:%d", stem, g.count)
}

func (g *Graph) declare(v *Value) *Value {
	require(g.named[v.Name] == nil, v.Name, "a name of its own")
	if g.named == nil {
		g.named = map[string]*Value{}
	}
	if v.graph == nil {
		v.graph, v.serial = g, len(g.named)
	}
	g.named[v.Name] = v
	return v
}

// NewestFirst compares two values of a graph by when they were made.
func NewestFirst(a, b *Value) int { return b.serial - a.serial }

// Sorted returns the results and all that they depend on, each value after its inputs.
func Sorted(results ...*Value) []*Value {
	return sorted(results, func(v *Value) []*Value { return v.Inputs })
}

func sorted(results []*Value, inputs func(*Value) []*Value) []*Value {
	var order []*Value
	seen := map[*Value]bool{}
	var visit func([]*Value)
	visit = func(values []*Value) {
		for _, v := range values {
			if !seen[v] {
				seen[v] = true
				visit(inputs(v))
				order = append(order, v)
			}
		}
	}
	visit(results)
	return order
}

func require(ok bool, subject, what string) {
	if !ok {
		panic("onnx: " + subject + " needs " + what)
	}
}
