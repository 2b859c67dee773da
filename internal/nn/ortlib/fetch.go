package ortlib

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/phrasemill/phrasemill/internal/progress"
)

const version = "1.27.0"

var libraryName = regexp.MustCompile(`^(lib)?onnxruntime(\.so[.0-9]*|[.0-9]*\.dylib|\.dll)$`)

// release tells where Microsoft's two packages keep one platform's library, and its SHA-256.
type release struct {
	wheelPlatform, wheelSum string
	npmFolder, npmSum       string
}

var releases = map[string]release{
	"linux/amd64": {
		"manylinux_2_28_x86_64", "b5c9d4f124d24707f514dad926dc181820807178855df1c528e3addb2dd0e6f7",
		"linux/x64", "d8aff4aa8abee8fb2abb2f2f2459ffc94461e781e41b9f7c072829dd0d470221",
	},
	"linux/arm64": {
		"manylinux_2_28_aarch64", "9275ef52956228686ae47b0219f67476a1148505084bdc5571e7bf1bf69b11f2",
		"linux/arm64", "c36bc200e7e6c093b8abb0b34590fbdd8c52fd3fb5e33795b9523ffdde2fce0f",
	},
	"darwin/arm64": {
		"macosx_14_0_arm64", "49422a138fff12d7fcbd544373aefbffd510e473e08e18af28a8ecc3581029bf",
		"darwin/arm64", "89f692a3a1a224e4ad0b796b0e7c0bd81113b0741bfe84211eceef14d05a9e59",
	},
}

// cachedOrFetched returns the path of the cached library, and fetches it first if it is absent or damaged.
func (r release) cachedOrFetched(ctx context.Context, log *progress.Log) (string, error) {
	if r == (release{}) {
		return "", fmt.Errorf("no package is pinned for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "phrasemill", "onnxruntime-"+version+"-"+runtime.GOARCH)
	target := filepath.Join(dir, "libonnxruntime.so")
	cached := func() bool {
		library, err := os.ReadFile(target)
		return err == nil && r.check(library) == nil
	}
	if cached() {
		return target, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }() // The lock ends with the process in any case.
	if cached() {
		return target, nil
	}
	library, err := r.fetch(ctx, filepath.Join(dir, "download"), log)
	if err != nil {
		return "", err
	}
	return target, renameio.WriteFile(target, library, 0o755)
}

func (r release) check(library []byte) error {
	if sum := fmt.Sprintf("%x", sha256.Sum256(library)); sum != r.wheelSum && sum != r.npmSum {
		return fmt.Errorf("the library has the SHA-256 %s, which is not that of Microsoft's release", sum)
	}
	return nil
}

// fetch downloads a package with the user's own client, which knows their mirror and proxy. The
// package is not installed and none of its code is run.
func (r release) fetch(ctx context.Context, scratch string, log *progress.Log) ([]byte, error) {
	// The wheel is named in full, so that the version of the local Python does not matter.
	pip := []string{"download", "--quiet", "--disable-pip-version-check", "--no-input", "--no-deps", "--dest=.",
		"--only-binary=:all:", "--python-version=3.12", "--platform=" + r.wheelPlatform, "onnxruntime==" + version}
	npm := []string{"pack", "--loglevel=error", "--ignore-scripts", "onnxruntime-node@" + version}
	// pip3 stands in for pip only where that is absent: it would fail in the same way.
	pipName := "pip"
	if _, err := exec.LookPath(pipName); err != nil {
		pipName = "pip3"
	}
	var failures []error
	for _, client := range []struct {
		name, pattern string
		args          []string
		extract       func(archive []byte) ([]byte, error)
	}{{pipName, "*.whl", pip, fromWheel}, {"npm", "*.tgz", npm, r.fromTarball}} {
		if _, err := exec.LookPath(client.name); err != nil {
			continue
		}
		log.Printf("fetching ONNX Runtime %s with %s, once", version, client.name)
		library, err := download(exec.CommandContext(ctx, client.name, client.args...), scratch, client.pattern)
		if err == nil {
			library, err = client.extract(library)
		}
		if err == nil {
			err = r.check(library)
		}
		if err == nil {
			return library, nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", client.name, err))
	}
	if failures == nil {
		return nil, errors.New("neither pip nor npm is on PATH")
	}
	return nil, errors.Join(failures...)
}

// download runs a client in an empty folder, and returns the one file of that pattern that it leaves there.
func download(client *exec.Cmd, scratch, pattern string) (archive []byte, err error) {
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o755)); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	client.Dir, client.WaitDelay = scratch, time.Second
	if output, err := client.CombinedOutput(); err != nil {
		output = bytes.TrimSpace(output)
		return nil, fmt.Errorf("%w: %s", err, output[bytes.LastIndexByte(output, '\n')+1:])
	}
	names, _ := fs.Glob(os.DirFS(scratch), pattern) // Only a malformed pattern fails.
	if len(names) != 1 {
		return nil, errNoLibrary
	}
	return os.ReadFile(filepath.Join(scratch, names[0]))
}

var errNoLibrary = errors.New("the download holds no library")

func fromWheel(archive []byte) ([]byte, error) {
	wheel, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	for _, file := range wheel.File {
		if libraryName.MatchString(path.Base(file.Name)) {
			return fs.ReadFile(wheel, file.Name)
		}
	}
	return nil, errNoLibrary
}

func (r release) fromTarball(tarball []byte) ([]byte, error) {
	plain, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNoLibrary, err)
		}
		folder, name := path.Split(header.Name)
		if folder == "package/bin/napi-v6/"+r.npmFolder+"/" && libraryName.MatchString(name) {
			return io.ReadAll(archive)
		}
	}
}
