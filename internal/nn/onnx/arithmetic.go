package onnx

import "math"

// Add returns a + b, with broadcasting.
func Add(a, b *Value) *Value {
	return pairwise("Add", a, b, func(g, _ *Value, _ int) *Value { return g })
}

// Sub returns a - b, with broadcasting.
func Sub(a, b *Value) *Value {
	return pairwise("Sub", a, b, func(g, _ *Value, i int) *Value {
		if i == 0 {
			return g
		}
		return Scale(g, -1)
	})
}

// Mul returns a * b, with broadcasting.
func Mul(a, b *Value) *Value {
	return pairwise("Mul", a, b, func(g, _ *Value, i int) *Value { return Mul(g, []*Value{b, a}[i]) })
}

// Div returns a / b, with broadcasting. Integers are rounded toward 0.
func Div(a, b *Value) *Value {
	return pairwise("Div", a, b, func(g, y *Value, i int) *Value {
		if i == 0 {
			return Div(g, b)
		}
		return Scale(Div(Mul(g, y), b), -1)
	})
}

// Scale returns x times a number.
func Scale(x *Value, factor float64) *Value { return Mul(x, x.graph.Scalar(float32(factor))) }

func elementwise(op string, t Type, a, b *Value) *Value {
	require(a.Type == b.Type, op, "operands of one type")
	return Apply(op, t, max(a.Rank, b.Rank), nil, a, b).withUnitAxes(a.broadcastAxes() & b.broadcastAxes())
}

// pairwise adds an operator of two operands. backward gives the gradient of operand i in the shape of the result y.
func pairwise(op string, a, b *Value, backward func(g, y *Value, i int) *Value) *Value {
	y := elementwise(op, a.Type, a, b)
	return y.withRule(func(g *Value, i int) *Value { return unbroadcast(backward(g, y, i), y, y.Inputs[i]) }, a, b)
}

// unary adds an operator of one operand. backward gives its gradient from g, the gradient of the result y.
func unary(op string, attrs Attrs, x *Value, backward func(g, y *Value) *Value) *Value {
	require(x.Type == Float, op, "a Float operand")
	y := Apply(op, Float, x.Rank, attrs, x).withUnitAxes(x.unitAxes)
	return y.withRule(func(g *Value, _ int) *Value { return backward(g, y) }, x)
}

func oneMinus(x *Value) *Value { return Sub(x.graph.Scalar(1), x) }

// Sqrt returns the square root of x.
func Sqrt(x *Value) *Value {
	return unary("Sqrt", nil, x, func(g, y *Value) *Value { return Div(g, Add(y, y)) })
}

// Exp returns e to the power x.
func Exp(x *Value) *Value { return unary("Exp", nil, x, Mul) }

// Log returns the natural logarithm of x.
func Log(x *Value) *Value {
	return unary("Log", nil, x, func(g, _ *Value) *Value { return Div(g, x) })
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x *Value) *Value {
	return unary("Tanh", nil, x, func(g, y *Value) *Value { return Mul(g, oneMinus(Mul(y, y))) })
}

// Softplus returns ln(1 + eˣ).
func Softplus(x *Value) *Value {
	return unary("Softplus", nil, x, func(g, y *Value) *Value { return Mul(g, Exp(Sub(x, y))) })
}

// Relu returns max(x, 0).
func Relu(x *Value) *Value {
	return unary("Relu", nil, x, func(g, y *Value) *Value { return Mul(g, Cast(Less(x.graph.Scalar(0), y), Float)) })
}

// Gelu returns the Gaussian error linear unit of x, in its exact form.
func Gelu(x *Value) *Value {
	return unary("Gelu", nil, x, func(g, _ *Value) *Value {
		erf := Apply("Erf", Float, x.Rank, nil, Scale(x, 1/math.Sqrt2))
		density := Scale(Exp(Scale(Mul(x, x), -0.5)), 1/math.Sqrt(2*math.Pi))
		return Mul(g, Add(Scale(Add(erf, x.graph.Scalar(1)), 0.5), Mul(x, density)))
	})
}

// GeluTanh returns Gelu as Hendrycks and Gimpel (2016) approximate it: x/2 (1 + tanh(ax + bx³)).
func GeluTanh(x *Value) *Value {
	return unary("Gelu", Attrs{"approximate": "tanh"}, x, func(g, _ *Value) *Value {
		a := math.Sqrt(2 / math.Pi)
		b, square := 0.044715*a, Mul(x, x)
		t := Tanh(Mul(x, Add(Scale(square, b), x.graph.Scalar(float32(a)))))
		slope := Mul(x, Add(Scale(square, 3*b), x.graph.Scalar(float32(a))))
		one := x.graph.Scalar(1)
		return Mul(Scale(g, 0.5), Mul(Add(one, t), Add(one, Mul(oneMinus(t), slope))))
	})
}

// Softmax normalises the last axis.
func Softmax(x *Value) *Value {
	return unary("Softmax", nil, x, func(g, y *Value) *Value { return Mul(y, Sub(g, Sum(Mul(g, y), x.lastAxis()))) })
}

// LogSoftmax returns the logarithm of Softmax.
func LogSoftmax(x *Value) *Value {
	return unary("LogSoftmax", nil, x, func(g, y *Value) *Value { return Sub(g, Mul(Exp(y), Sum(g, x.lastAxis()))) })
}

func (v *Value) lastAxis() int64 { return int64(v.Rank) - 1 }

// Sum adds x up along the axes, which stay with a length of 1.
func Sum(x *Value, along ...int64) *Value {
	return reduce("ReduceSum", x, along).withRule(func(g *Value, _ int) *Value { return Expand(g, x) }, x)
}

// Mean averages x along the axes, which stay with a length of 1.
func Mean(x *Value, along ...int64) *Value {
	y := reduce("ReduceMean", x, along)
	return y.withRule(func(g *Value, _ int) *Value {
		return Expand(Mul(g, Div(Cast(Size(y), Float), Cast(Size(x), Float))), x)
	}, x)
}

func reduce(op string, x *Value, along []int64) *Value {
	require(len(along) > 0, op, "an axis")
	unitAxes := x.unitAxes
	for _, axis := range along {
		require(0 <= axis && axis <= x.lastAxis(), op, "axes of its operand")
		unitAxes |= x.bit(axis)
	}
	return Apply(op, x.Type, x.Rank, nil, x, x.graph.Ints(along...)).withUnitAxes(unitAxes)
}
