//go:build !amd64

package nearest

func eachKernel(test func(name string)) { test("portable") }
