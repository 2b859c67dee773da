package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// InUse returns the IDs of the builds in which a process has a file open or mapped. It finds readers
// that take no lock, such as a trainer on pyarrow, but only on Linux, on this machine, and among the
// processes that this user may inspect.
func (d Dir) InUse() map[string]bool {
	used := map[string]bool{}
	// The system lists open files by their real paths.
	builds, err := filepath.Abs(d.join("builds"))
	if err != nil {
		return used
	}
	builds, err = filepath.EvalSymlinks(builds)
	if err != nil {
		return used
	}
	note := func(text string) {
		for _, after := range strings.Split(text, builds+"/")[1:] {
			used[after[:min(len(after), len(idLayout))]] = true
		}
	}
	// Processes come and go meanwhile, so errors mean nothing.
	links, _ := fs.Glob(os.DirFS("/proc"), "[0-9]*/fd/*")
	for _, link := range links {
		target, _ := os.Readlink("/proc/" + link)
		note(target)
	}
	maps, _ := fs.Glob(os.DirFS("/proc"), "[0-9]*/maps")
	for _, name := range maps {
		text, _ := os.ReadFile("/proc/" + name)
		note(string(text))
	}
	return used
}
