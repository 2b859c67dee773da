package outdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/phrasemill/phrasemill/internal/disk"
	"github.com/phrasemill/phrasemill/shard"
)

func TestABuildIsFoundThroughLinks(t *testing.T) {
	root := t.TempDir()
	build := filepath.Join(root, "build")
	manifest, err := (&shard.Manifest{FormatVersion: shard.FormatVersion, ID: noon.Format(idLayout)}).Encode()
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(build, "index"), 0o777))
	must(t, os.WriteFile(filepath.Join(build, shard.ManifestName), manifest, 0o666))
	must(t, os.Symlink(filepath.Join(build, "index"), filepath.Join(root, "link")))
	t.Chdir(filepath.Join(root, "link"))
	for path, inside := range map[string]bool{
		build: true, root + "/link/new/deeper": true, ".": true, "../new": true,
		root: false, root + "/build-2": false, "../../new": false,
	} {
		if got := disk.BuildAround(path); (got != "") != inside || (Dir(path).Check() != nil) != inside {
			t.Errorf("%s is in the build %q", path, got)
		}
	}
}
