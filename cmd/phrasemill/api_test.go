package main

import (
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/apitest"
)

func TestCommandsAndFlagsAreThosePromised(t *testing.T) {
	apitest.Compare(t, "phrasemill.txt", apitest.Commands(rootCommand()))
}
