package nearest

// eachKernel runs test with the portable kernel, and with the vector one where the processor has it.
func eachKernel(test func(name string)) {
	if vector {
		test("avx2")
		vector = false
		defer func() { vector = true }()
	}
	test("portable")
}
