package onnx

// Add returns a + b, with broadcasting.
func Add(a, b *Value) *Value { return elementwise("Add", a, b) }

// Mul returns a * b, with broadcasting.
func Mul(a, b *Value) *Value { return elementwise("Mul", a, b) }

func elementwise(op string, a, b *Value) *Value {
	require(a.Type == b.Type, op, "operands of one type")
	return Apply(op, a.Type, max(a.Rank, b.Rank), nil, a, b)
}

// Gelu returns the Gaussian error linear unit of x, in its exact form.
func Gelu(x *Value) *Value { return activation("Gelu", x) }

// Relu returns max(x, 0).
func Relu(x *Value) *Value { return activation("Relu", x) }

// Softmax normalises the last axis.
func Softmax(x *Value) *Value { return activation("Softmax", x) }

func activation(op string, x *Value) *Value {
	require(x.Type == Float, op, "a Float operand")
	return Apply(op, Float, x.Rank, nil, x)
}

// MatMul multiplies the matrices in the last two axes, with broadcasting over the others.
func MatMul(a, b *Value) *Value {
	require(a.Rank >= 2 && b.Rank >= 2, "MatMul", "operands of rank 2 or more")
	return elementwise("MatMul", a, b)
}

// Linear returns x wᵀ + bias. The weight is laid out as PyTorch does it: outputs by inputs.
func Linear(x, w, bias *Value) *Value {
	require(x.Rank == 2 && w.Rank == 2 && bias.Rank == 1, "Gemm", "two matrices and a vector")
	return Apply("Gemm", Float, 2, Attrs{"transB": 1}, x, w, bias)
}

// LayerNorm gives the last axis a mean of 0 and a variance of 1, then scales and shifts it.
func LayerNorm(x, scale, bias *Value, epsilon float32) *Value {
	require(scale.Rank == 1 && bias.Rank == 1, "LayerNormalization", "vectors for scale and bias")
	return Apply("LayerNormalization", Float, x.Rank, Attrs{"epsilon": epsilon}, x, scale, bias)
}

// Gather returns the rows of table that the indices name.
func Gather(table, indices *Value) *Value {
	require(indices.Type == Int64 && table.Rank >= 1, "Gather", "a table and Int64 indices")
	return Apply("Gather", table.Type, table.Rank-1+indices.Rank, nil, table, indices)
}

// Transpose returns x with its axis perm[i] as axis i.
func Transpose(x *Value, perm ...int64) *Value {
	require(len(perm) == x.Rank, "Transpose", "a place for each axis")
	return Apply("Transpose", x.Type, x.Rank, Attrs{"perm": perm}, x)
}

// Dim returns the length of one axis of x, as a vector of one element.
func Dim(x *Value, axis int) *Value {
	require(0 <= axis && axis < x.Rank, "Shape", "an axis of its operand")
	return Apply("Shape", Int64, 1, Attrs{"start": axis, "end": axis + 1}, x)
}

// Concat joins its operands along an axis.
func Concat(axis int, parts ...*Value) *Value {
	for _, part := range parts {
		require(part.Type == parts[0].Type && part.Rank == parts[0].Rank, "Concat", "operands of one type and rank")
	}
	return Apply("Concat", parts[0].Type, parts[0].Rank, Attrs{"axis": axis}, parts...)
}

// Reshape returns x in a new shape. Each length comes from Dim, or from Graph.Ints with one number;
// one of them may be -1, for whatever is left.
func Reshape(x *Value, lengths ...*Value) *Value {
	for _, n := range lengths {
		require(n.Type == Int64 && n.Rank == 1 && (n.Constant == nil || n.Constant.Shape[0] == 1),
			"Reshape", "one Int64 for each length")
	}
	return Apply("Reshape", x.Type, len(lengths), nil, x, Concat(0, lengths...))
}
