// Package release tells which version of phrasemill is running.
package release

import "runtime/debug"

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
