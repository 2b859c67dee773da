package cache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestKeysKeepPartsApart(t *testing.T) {
	if KeyOf("ab", "c") == KeyOf("a", "bc") || KeyOf("a") == KeyOf("a", "") {
		t.Error("different lists have one key")
	}
}

func TestAnyDamageIsFoundAndMended(t *testing.T) {
	s, key, other := Store{filepath.Join(t.TempDir(), "new")}, KeyOf("a"), KeyOf("b")
	artifact := bytes.Repeat([]byte("tree "), 50)
	if _, err := s.Get(key); !errors.Is(err, ErrMissing) {
		t.Fatalf("an empty cache gave %v", err)
	}
	if err := errors.Join(s.Put(key, artifact), s.Put(other, artifact)); err != nil {
		t.Fatal(err)
	}
	whole, _ := os.ReadFile(s.Path(key))
	misplaced, _ := os.ReadFile(s.Path(other))
	damaged := [][]byte{misplaced, append(bytes.Clone(whole), 0)}
	for at := range whole {
		changed := bytes.Clone(whole)
		changed[at] ^= 1
		damaged = append(damaged, changed, whole[:at])
	}
	for _, file := range damaged {
		if err := os.WriteFile(s.Path(key), file, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Get(key); !errors.Is(err, ErrDamaged) {
			t.Fatalf("%q gave %v", file, err)
		}
	}
	err := s.Put(key, artifact)
	if got, getErr := s.Get(key); err != nil || getErr != nil || !bytes.Equal(got, artifact) {
		t.Errorf("got %q, %v, %v", got, err, getErr)
	}
}

func TestFilesListsOnlyItsOwn(t *testing.T) {
	s := Store{t.TempDir()}
	scratch, err := s.Scratch()
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(s.Put(KeyOf("a"), nil), os.WriteFile(filepath.Join(s.Dir, "notes.txt"), nil, 0o666),
		os.WriteFile(filepath.Join(s.Dir, unfinished+"x"), nil, 0o666))
	files, listErr := s.Files()
	if err = errors.Join(err, listErr, scratch.Close()); err != nil || len(files) != 2 || files[0].Key != KeyOf("a") || !files[1].Unfinished {
		t.Errorf("got %+v, %v", files, err)
	}
}
