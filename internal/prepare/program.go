package prepare

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/release"
)

// Program names the code of all stages. It is part of every cache key, so no change to the code can
// meet a stale artifact, at the price of one clean run after an upgrade. Code that no version
// identifies is named by its executable.
var Program = sync.OnceValue(func() string {
	version := release.Version()
	if version != release.Unversioned && !strings.HasSuffix(version, "+dirty") {
		return version
	}
	sum, err := hashExecutable()
	if err != nil {
		sum = rand.Text()
	}
	return version + "-" + sum
})

func hashExecutable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	h := xxh3.New()
	_, err = io.Copy(h, file)
	return fmt.Sprintf("%016x", h.Sum64()), err
}
