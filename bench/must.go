package main

import (
	"encoding/json"
	"fmt"
)

// A benchmark ends at its first error, as a test ends at t.Fatal. So that it reads as a list of steps, the functions
// here panic with a failure, and catch turns that back into an error once the deferred calls have run.
type failure struct{ error }

// catch runs f, and returns the error that it failed with, if any.
func catch(f func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.error
		default:
			panic(caught)
		}
	}()
	f()
	return nil
}

func failf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func fromJSON[T any](data []byte) (value T) {
	check(json.Unmarshal(data, &value))
	return value
}
