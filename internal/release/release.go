// Package release tells which version of phrasemill is running.
package release

import (
	"runtime/debug"

	modules "golang.org/x/mod/module"
)

const module = "github.com/phrasemill/phrasemill"

// Unversioned is the version of code that was built from no commit or tag.
const Unversioned = "(devel)"

// Version returns phrasemill's version, also where it is a library of another program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" {
				return m.Version
			}
		}
	}
	return Unversioned
}

// Describe returns the version with its commit. Go records none for a tag that 'go install' fetched.
func Describe() string {
	version := Version()
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == module {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return version + ", commit " + setting.Value
			}
		}
	}
	if commit, err := modules.PseudoVersionRev(version); err == nil {
		return version + ", commit " + commit
	}
	return version
}
