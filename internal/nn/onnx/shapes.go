package onnx

import "slices"

// Dim returns the length of one axis of x, as a vector of one element.
func Dim(x *Value, axis int) *Value {
	require(0 <= axis && axis < x.Rank, "Shape", "an axis of its operand")
	return Apply("Shape", Int64, 1, Attrs{"start": axis, "end": axis + 1}, x).withUnitAxes(1)
}

// Size returns the number of elements of x, with rank 0.
func Size(x *Value) *Value { return Apply("Size", Int64, 0, nil, x) }

func shapeOf(x *Value) *Value { return Apply("Shape", Int64, 1, nil, x) }

// Transpose returns x with its axis perm[i] as axis i.
func Transpose(x *Value, perm ...int64) *Value {
	require(len(perm) == x.Rank, "Transpose", "a place for each axis")
	y := Apply("Transpose", x.Type, x.Rank, Attrs{"perm": perm}, x)
	inverse := make([]int64, x.Rank)
	for to, from := range perm {
		inverse[from] = int64(to)
		if x.unitAxes&x.bit(from) != 0 {
			y.unitAxes |= y.bit(int64(to))
		}
	}
	return y.withRule(func(g *Value, _ int) *Value { return Transpose(g, inverse...) }, x)
}

// Concat joins its operands along an axis.
func Concat(axis int, parts ...*Value) *Value {
	y := Apply("Concat", parts[0].Type, parts[0].Rank, Attrs{"axis": axis}, parts...)
	for _, part := range parts {
		require(part.Type == y.Type && part.Rank == y.Rank, "Concat", "operands of one type and rank")
		y.unitAxes |= part.unitAxes &^ y.bit(int64(axis))
	}
	return y.withRule(func(g *Value, i int) *Value {
		start := g.graph.Ints(0)
		for _, part := range parts[:i] {
			start = Add(start, Dim(part, axis))
		}
		return Slice(g, axis, start, Add(start, Dim(parts[i], axis)))
	}, parts...)
}

// Reshape returns x in a new shape. Each length comes from Dim, or from Graph.Ints with one number;
// one of them may be -1, for whatever is left.
func Reshape(x *Value, lengths ...*Value) *Value {
	known := make([]int64, len(lengths))
	for i, n := range lengths {
		require(n.Type == Int64 && n.Rank == 1 && (n.Constant == nil || n.Constant.Shape[0] == 1),
			"Reshape", "one Int64 for each length")
		if n.Constant != nil {
			known[i] = n.Constant.Data.([]int64)[0]
		}
	}
	return reshaped(Apply("Reshape", x.Type, len(lengths), nil, x, Concat(0, lengths...)), unitAxesOf(known))
}

// ReshapeAs returns x in the shape of like.
func ReshapeAs(x, like *Value) *Value {
	return reshaped(Apply("Reshape", x.Type, like.Rank, nil, x, shapeOf(like)), like.unitAxes)
}

// Flatten returns x as a vector.
func Flatten(x *Value) *Value { return Reshape(x, x.graph.Ints(-1)) }

// Unsqueeze adds axes of length 1, at the given places of the result.
func Unsqueeze(x *Value, places ...int64) *Value {
	y := Apply("Unsqueeze", x.Type, x.Rank+len(places), nil, x, x.graph.Ints(places...))
	var unitAxes axes
	var old int64 // This is the next axis of x.
	for axis := range int64(y.Rank) {
		added := slices.Contains(places, axis)
		if added || x.unitAxes&x.bit(old) != 0 {
			unitAxes |= y.bit(axis)
		}
		if !added {
			old++
		}
	}
	return reshaped(y, unitAxes)
}

// reshaped completes y, which holds the elements of its first input in their order.
func reshaped(y *Value, unitAxes axes) *Value {
	x := y.Inputs[0]
	return y.withUnitAxes(unitAxes).withRule(func(g *Value, _ int) *Value { return ReshapeAs(g, x) }, x)
}

// Expand broadcasts x to the shape of like.
func Expand(x, like *Value) *Value {
	require(x.Rank <= like.Rank, "Expand", "a shape of no lower rank")
	y := Apply("Expand", x.Type, like.Rank, nil, x, shapeOf(like)).withUnitAxes(like.unitAxes)
	return y.withRule(func(g *Value, _ int) *Value { return unbroadcast(g, y, x) }, x)
}
