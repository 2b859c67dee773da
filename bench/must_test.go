package main

import (
	"errors"
	"io"
	"testing"
)

func TestAFailureEndsABenchmarkWithItsError(t *testing.T) {
	err := catch(func() {
		drive(4, 100, func(_, i int) {
			if i == 50 {
				check(io.ErrShortWrite)
			}
		})
		t.Error("the benchmark went on")
	})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

func TestOtherPanicsAreNotCaught(t *testing.T) {
	defer func() {
		if got := recover(); got != "a bug" {
			t.Errorf("got %v", got)
		}
	}()
	t.Errorf("catch returned %v", catch(func() { panic("a bug") }))
}
