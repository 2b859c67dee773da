package index_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"

	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/ssetest"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

func TestEntriesComeBack(t *testing.T) {
	odd := []sse.Entry{
		{Text: "İstanbul's  ẞ (big)", Tokens: []string{"İstanbul", "'s", "ẞ", "-LRB-", "big", ")"}, Truncated: "(NP)", POS: "NNP POS"},
		{Text: "你好世界", Tokens: []string{"你好", "世界"}, POS: "l n"},
		{Text: "no tokens", POS: "X"},
	}
	// These fill more than one table, and more than one part of a directory.
	for i := range 20 {
		odd = append(odd, sse.Entry{Text: fmt.Sprint(i, strings.Repeat("x", 300_000)), POS: fmt.Sprint(i, strings.Repeat("Y", 20_000))})
	}
	r := rand.New(rand.NewPCG(2, 0))
	for _, entries := range [][]sse.Entry{nil, ssetest.Entries(r, 16, 5), ssetest.Entries(r, 17, 5), ssetest.Entries(r, 900, 9), odd} {
		dir, d := write(t, guarded, entries), ssetest.Dictionary(guarded, entries)
		want := index.Info{Parser: "test", Rule: guarded, Sentences: len(entries), TruncatedKeys: d.NumKeys(sse.Truncated), POSKeys: d.NumKeys(sse.POS)}
		if info, err := index.Verify(t.Context(), filepath.Join(dir, index.Folder)); err != nil || info != want {
			t.Fatalf("Verify gave %+v, %v; want %+v", info, err, want)
		}
		seen := map[string]bool{}
		for e, err := range open(t, dir, index.Options{}).Entries() {
			must(t, err)
			if want, _ := d.Lookup(e.Text); fmt.Sprintf("%q", e) != fmt.Sprintf("%q", want) || seen[e.Text] {
				t.Fatalf("got %.200q, want it once as %.200q", e, want)
			}
			seen[e.Text] = true
		}
		if len(seen) != len(entries) {
			t.Errorf("got %d entries of %d", len(seen), len(entries))
		}
	}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func TestFilesAreRepeatableSharedAndNeverChanged(t *testing.T) {
	entries := ssetest.Entries(rand.New(rand.NewPCG(3, 0)), 300, 6)
	dir := write(t, guarded, entries)
	before := contents(t, dir)
	a, b := open(t, dir, index.Options{}), open(t, dir, index.Options{})
	for _, x := range []*index.Index{a, b} {
		_, err := x.Query(t.Context(), index.Query{Tree: "(S (NP))", Match: "w0"})
		must(t, err)
	}
	must(t, a.Close())
	if !reflect.DeepEqual(contents(t, dir), before) {
		t.Error("reading changed the index")
	}
	for name, again := range contents(t, write(t, guarded, entries)) {
		// Bleve lists a segment's sections in the order of a map.
		ordered := filepath.Ext(name) != ".zap" && filepath.Base(name) != "index.json"
		if first, ok := before[name]; !ok || (ordered && first != again) {
			t.Errorf("%s differs in a new index of the same sentences", name)
		}
	}
	// The manifest was written with every permission that the umask allows.
	want, err := os.Stat(filepath.Join(dir, shard.ManifestName))
	must(t, err)
	for name := range contents(t, dir) {
		if got, err := os.Stat(filepath.Join(dir, name)); err != nil || got.Mode() != want.Mode() {
			t.Errorf("%s does not have the mode %v", name, want.Mode())
		}
	}
}

func TestBadgerAcceptsTheStoreWithItsDefaults(t *testing.T) {
	dir := write(t, guarded, ssetest.Entries(rand.New(rand.NewPCG(4, 0)), 300, 6))
	db, err := badger.Open(badger.DefaultOptions(filepath.Join(dir, index.Folder)).WithReadOnly(true).WithLogger(nil))
	must(t, err)
	if len(db.Tables()) == 0 {
		t.Error("Badger sees no tables")
	}
	must(t, errors.Join(db.VerifyChecksum(), db.Close()))
}

func TestOpenIndexKeepsItsBuild(t *testing.T) {
	dir := write(t, guarded, nil)
	x, lock := open(t, dir, index.Options{}), flock.New(filepath.Join(dir, shard.ManifestName))
	if locked, _ := lock.TryLock(); locked || x.Build() != "one" {
		t.Errorf("the build %q could be locked for deletion while open", x.Build())
	}
	must(t, x.Close())
	if locked, err := lock.TryLock(); !locked {
		t.Errorf("the build is still locked after Close: %v", err)
	}
	must(t, lock.Close())
}

func TestDamageIsRefused(t *testing.T) {
	replace := func(old, new string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(new), 1) }
	}
	half := func(b []byte) []byte { return b[:len(b)/2] }
	for _, c := range []struct {
		file   string
		change func([]byte) []byte // nil deletes the file
		want   string
	}{
		{"000001.sst", replace("chess", "chest"), "000001.sst does not match its checksum"},
		{"000001.sst", half, "000001.sst does not match"},
		{"000001.sst", nil, "000001.sst is missing"},
		{"MANIFEST", half, "MANIFEST does not match"},
		{"index.json", half, "is damaged: index.json"},
		{"index.json", nil, "there is no index"},
		{"index.json", replace(`"seed": 0`, `"seed": 1`), "differs from index.json"},
		{"index.json", replace(`"MANIFEST"`, `"../manifest.json"`), "not in its folder"},
		{"index.json", replace(`"format_version": 1`, `"format_version": 2`), "upgrade phrasemill"},
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
		path := filepath.Join(dir, index.Folder, c.file)
		data, err := os.ReadFile(path)
		must(t, errors.Join(err, os.Remove(path)))
		if c.change != nil {
			must(t, os.WriteFile(path, c.change(data), 0o644))
		}
		_, openErr := index.Open(dir, index.Options{})
		_, verifyErr := index.Verify(t.Context(), filepath.Dir(path))
		for _, err := range []error{openErr, verifyErr} {
			if fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		}
	}
}

func TestFirstFormatStillVerifies(t *testing.T) {
	if info, err := index.Verify(t.Context(), "testdata/format1/index"); err != nil || info.Sentences != 6 {
		t.Errorf("got %+v, %v", info, err)
	}
}

func TestWriteRefuses(t *testing.T) {
	d := ssetest.Dictionary(guarded, []sse.Entry{{Text: "a", POS: "DT"}})
	if err := (index.Contents{Dictionary: d}).Write(t.Context(), write(t, guarded, nil)); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a folder in use gave %v", err)
	}
	keyless := ssetest.Dictionary(guarded, []sse.Entry{{Text: "a", Truncated: "(S)"}})
	if err := (index.Contents{Dictionary: keyless}).Write(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "no POS key") {
		t.Errorf("a sentence without a POS key gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (index.Contents{Dictionary: d}).Write(ctx, t.TempDir()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled write gave %v", err)
	}
}
