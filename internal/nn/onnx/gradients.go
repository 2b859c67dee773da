package onnx

import "slices"

// rule is an operator's part in reverse-mode differentiation. An operator that is made of several
// others may have one rule for the whole, which then needs fewer passes over memory.
type rule struct {
	operands []*Value
	// backward turns g, the gradient of the result, into that of operand i.
	backward func(g *Value, i int) *Value
	// accumulate replaces backward where the gradient is sparse. It adds that of the one operand to sum.
	accumulate func(sum, g *Value) *Value
}

func (v *Value) withRule(backward func(g *Value, i int) *Value, operands ...*Value) *Value {
	v.rule = &rule{operands: operands, backward: backward}
	return v
}

// operands returns what a gradient may pass to from v.
func (v *Value) operands() []*Value {
	switch {
	case v.Type != Float:
		return nil
	case v.rule != nil:
		return v.rule.operands
	}
	return v.Inputs
}

// Gradients adds to the graph the gradient of the sum of loss with respect to each of the given
// weights or inputs, and returns them in order. Each is a result of its own, free to be named.
//
// An operand may be broadcast only along axes that it lacks or that are known to have length 1:
// from a constant shape, a reduction or Unsqueeze.
func Gradients(loss *Value, wanted ...*Value) []*Value {
	order := sorted([]*Value{loss}, (*Value).operands)
	needsGradient := map[*Value]bool{}
	for _, v := range wanted {
		needsGradient[v] = true
	}
	for _, v := range order {
		needsGradient[v] = needsGradient[v] ||
			slices.ContainsFunc(v.operands(), func(x *Value) bool { return needsGradient[x] })
	}

	dense := map[*Value]*Value{loss: Expand(loss.graph.Scalar(1), loss)}
	// sparse holds, for an operand, the results whose rules will add to its gradient.
	sparse := map[*Value][]*Value{}
	for _, v := range slices.Backward(order) {
		if !needsGradient[v] {
			continue
		}
		if dense[v] == nil {
			dense[v] = Expand(v.graph.Scalar(0), v)
		}
		for _, result := range sparse[v] {
			dense[v] = result.rule.accumulate(dense[v], dense[result])
		}
		for i, operand := range v.operands() {
			require(v.rule != nil, v.Op, "a rule for its gradient")
			switch {
			case !needsGradient[operand]:
			case v.rule.accumulate != nil:
				sparse[operand] = append(sparse[operand], v)
			case dense[operand] == nil:
				dense[operand] = v.rule.backward(dense[v], i)
			default:
				dense[operand] = Add(dense[operand], v.rule.backward(dense[v], i))
			}
		}
	}

	gradients := make([]*Value, len(wanted))
	for i, v := range wanted {
		switch g := dense[v]; {
		case g == nil:
			gradients[i] = Expand(v.graph.Scalar(0), v)
		case slices.Contains(gradients, g):
			gradients[i] = Apply("Identity", Float, g.Rank, nil, g)
		default:
			gradients[i] = g
		}
	}
	return gradients
}

// unbroadcast sums g, a gradient of result, over the axes along which operand was repeated.
func unbroadcast(g, result, operand *Value) *Value {
	var lacking, repeated []int64
	for axis := range int64(result.Rank) {
		switch own := axis - int64(result.Rank-operand.Rank); {
		case own < 0:
			lacking = append(lacking, axis)
		case (operand.unitAxes&^result.unitAxes)&result.bit(axis) != 0:
			repeated = append(repeated, own)
		}
	}
	if lacking != nil {
		g = Apply("ReduceSum", Float, operand.Rank, Attrs{"keepdims": 0}, g, g.graph.Ints(lacking...))
	}
	if repeated != nil {
		g = Sum(g, repeated...)
	}
	return g
}
