package cluster

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/phrasemill/phrasemill/internal/cluster/blobstore"
	"github.com/phrasemill/phrasemill/internal/prepare"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWorkersGetAModelFolderByItsAbsolutePath(t *testing.T) {
	here, err := os.Getwd()
	must(t, err)
	for given, want := range map[string]string{".": here, "owner/model": "owner/model", "": ""} {
		w := &prepare.Workspace{Tools: new(prepare.Tools)}
		w.Config.KeyBERT.Model = given
		spec, err := newJobSpec(w, "")
		must(t, err)
		if spec.Config.KeyBERT.Model != want {
			t.Errorf("%q became %q", given, spec.Config.KeyBERT.Model)
		}
	}
}

func TestAStoredSpoolReadsAcrossBlocksAndUploads(t *testing.T) {
	store, err := blobstore.Open(t.Context(), t.TempDir())
	must(t, err)
	files := sealedFiles{t.Context(), store, "job"}
	spool := make([]byte, 3*spoolBlockBytes)
	_, err = rand.NewChaCha8([32]byte{}).Read(spool)
	must(t, err)
	const first = spoolBlockBytes + 100
	must(t, uploadSpool(t.Context(), files, bytes.NewReader(spool[:first]), 0, first))
	must(t, uploadSpool(t.Context(), files, bytes.NewReader(spool), first, int64(len(spool))))

	stored := &storedSpool{files: files}
	for _, part := range [][2]int{{0, len(spool)}, {first - 5, first + 5}, {10, 20}, {2*spoolBlockBytes - 1, len(spool)}} {
		got := make([]byte, part[1]-part[0])
		if _, err := stored.ReadAt(got, int64(part[0])); err != nil || !bytes.Equal(got, spool[part[0]:part[1]]) {
			t.Errorf("the bytes from %d to %d are wrong: %v", part[0], part[1], err)
		}
	}
	if _, err := stored.ReadAt(make([]byte, 2), int64(len(spool)-1)); err == nil {
		t.Error("a read past the end gave no error")
	}
}
