package ortlib

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/phrasemill/phrasemill/internal/fault"
)

var testRelease = release{
	"any", fmt.Sprintf("%x", sha256.Sum256([]byte("good wheel"))),
	"linux/x64", fmt.Sprintf("%x", sha256.Sum256([]byte("good tarball"))),
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// clients makes a PATH of stand-ins for pip and npm, each of which brings a library with the given
// content, or fails if that is empty. It gives the test an empty cache, too.
func clients(t *testing.T, contents map[string]string) {
	dir := t.TempDir()
	cp, err := exec.LookPath("cp")
	must(t, err)
	for name, content := range contents {
		var archive bytes.Buffer
		file := filepath.Join(dir, name+".whl")
		if name == "npm" {
			file = filepath.Join(dir, "npm.tgz")
			packed := gzip.NewWriter(&archive)
			w := tar.NewWriter(packed)
			must(t, w.AddFS(fstest.MapFS{
				"package/bin/napi-v6/linux/arm64/libonnxruntime.so.1": {Data: []byte("another platform's")},
				"package/bin/napi-v6/linux/x64/libonnxruntime.so.1":   {Data: []byte(content)},
			}), w.Close(), packed.Close())
		} else {
			w := zip.NewWriter(&archive)
			must(t, w.AddFS(fstest.MapFS{
				"onnxruntime/capi/libonnxruntime.so.1.27.0":           {Data: []byte(content)},
				"onnxruntime/capi/libonnxruntime_providers_shared.so": {Data: []byte("a plug-in")},
			}), w.Close())
		}
		script := fmt.Sprintf("#!/bin/sh\n'%s' '%s' .\n", cp, file)
		if content == "" {
			script = "#!/bin/sh\necho 'no connection'\nexit 1\n"
		}
		must(t, os.WriteFile(file, archive.Bytes(), 0o644), os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755))
	}
	t.Setenv("PATH", dir)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
}

// loader takes any library whose content starts with "good".
type loader struct{ path, content string }

func (l *loader) open(path string) error {
	data, err := os.ReadFile(path)
	if !bytes.HasPrefix(data, []byte("good")) {
		return errors.Join(errors.New("not a library"), err)
	}
	l.path, l.content = path, string(data)
	return nil
}

func folderWith(t *testing.T, content string) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "libonnxruntime.so.1"), []byte(content), 0o644))
	return dir
}

func TestFetch(t *testing.T) {
	for name, c := range map[string]struct {
		clients       map[string]string
		want, failure string
	}{
		"pip first":       {map[string]string{"pip": "good wheel", "npm": "good tarball"}, "good wheel", ""},
		"pip3":            {map[string]string{"pip3": "good wheel"}, "good wheel", ""},
		"npm":             {map[string]string{"npm": "good tarball"}, "good tarball", ""},
		"npm after pip":   {map[string]string{"pip": "", "npm": "good tarball"}, "good tarball", ""},
		"another library": {map[string]string{"pip": "good but not Microsoft's"}, "", "SHA-256"},
		"offline":         {map[string]string{"pip": ""}, "", "no connection"},
		"no client":       {nil, "", "neither pip nor npm"},
	} {
		t.Run(name, func(t *testing.T) {
			clients(t, c.clients)
			var l loader
			err := search(t.Context(), nil, testRelease, nil, l.open)
			if l.content != c.want || (err == nil) != (c.failure == "") {
				t.Fatalf("loaded %q, want %q: %v", l.content, c.want, err)
			}
			if err != nil && (!errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), c.failure) || !strings.Contains(err.Error(), "pip install")) {
				t.Errorf("the message lacks the cause or the remedy: %v", err)
			}
		})
	}
}

func TestCacheIsUsedUnlessDamaged(t *testing.T) {
	clients(t, map[string]string{"pip": "good wheel"})
	var l loader
	must(t, search(t.Context(), nil, testRelease, nil, l.open))
	must(t, os.WriteFile(l.path, []byte("good whe"), 0o755))
	if must(t, search(t.Context(), nil, testRelease, nil, l.open)); l.content != "good wheel" {
		t.Errorf("loaded %q", l.content)
	}
	t.Setenv("PATH", t.TempDir())
	must(t, search(t.Context(), nil, testRelease, nil, l.open))
}

func TestInstalledLibrariesComeBeforeAFetch(t *testing.T) {
	clients(t, map[string]string{"pip": "good wheel"})
	t.Chdir(folderWith(t, "good, but in the working folder"))
	var l loader
	must(t, search(t.Context(), []string{"", ".", folderWith(t, "too old"), folderWith(t, "good install")}, testRelease, nil, l.open))
	if l.content != "good install" {
		t.Errorf("loaded %q", l.content)
	}
	program, err := os.Executable()
	if must(t, err); searchFolders()[0] != filepath.Dir(program) {
		t.Errorf("the search starts in %s, not beside the program", searchFolders()[0])
	}
}

func TestChosenLibraryIsTheOnlyOneTried(t *testing.T) {
	clients(t, nil)
	t.Setenv(Variable, folderWith(t, "good variable"))
	for chosen, want := range map[string]string{
		"":                           "good variable",
		folderWith(t, "good folder"): "good folder",
		filepath.Join(folderWith(t, "good file"), "libonnxruntime.so.1"): "good file",
	} {
		var l loader
		if must(t, Load(t.Context(), chosen, nil, l.open)); l.content != want {
			t.Errorf("loaded %q, want %q", l.content, want)
		}
	}
	if err := Load(t.Context(), folderWith(t, "too old"), nil, new(loader).open); fault.Status(err) != fault.StatusInput {
		t.Errorf("got %v", err)
	}
}
