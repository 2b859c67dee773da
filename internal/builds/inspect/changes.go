package inspect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/phrasemill/phrasemill/shard"
)

// maxInputChanges keeps the list short where a glob names thousands of files.
const maxInputChanges = 10

// Changes returns, in words, how the making of two builds differs: program, resources, settings and
// input. If it returns none, their shards are the same.
func Changes(before, after *shard.Manifest) []string {
	changes := changed(fingerprints(before), fingerprints(after), "the %s changed from %s to %s")
	changes = append(changes, changed(settings(before), settings(after), "the setting %s changed from %s to %s")...)
	return append(changes, inputChanges(before, after)...)
}

func changed(before, after map[string]string, format string) (changes []string) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if before[name] != after[name] {
			changes = append(changes, fmt.Sprintf(format, name, brief(before[name]), brief(after[name])))
		}
	}
	return changes
}

// brief shortens a long value, such as the list that a shell made of a glob.
func brief(value string) string {
	const kept = 50 // This many characters stay at each end.
	if runes := []rune(value); len(runes) > 2*kept {
		return string(runes[:kept]) + "…" + string(runes[len(runes)-kept:])
	}
	return cmp.Or(value, "none")
}

func fingerprints(m *shard.Manifest) map[string]string {
	f := m.Fingerprints
	all := map[string]string{"program": f.Program, "parser": f.Parser, "thesaurus": f.Thesaurus}
	all["index of --exemplars"] = f.Exemplars
	for use, model := range f.Models {
		all[use+" model"] = model
	}
	return all
}

func settings(m *shard.Manifest) map[string]string {
	var values map[string]json.RawMessage
	var compact bytes.Buffer
	// Settings that are no JSON object compare as none at all.
	_ = json.Compact(&compact, m.Settings)
	_ = json.Unmarshal(compact.Bytes(), &values)
	all := map[string]string{}
	for name, value := range values {
		all[name] = string(value)
	}
	return all
}

// inputFiles returns the input files in order, each named as in "the train input a.tsv", and the same by name.
func inputFiles(m *shard.Manifest) (files []shard.File, byName map[string]shard.File) {
	byName = map[string]shard.File{}
	for _, in := range m.Inputs {
		for _, file := range in.Files {
			file.Path = fmt.Sprintf("the %s input %s", in.Split, file.Path)
			files = append(files, file)
			byName[file.Path] = file
		}
	}
	return files, byName
}

func inputChanges(before, after *shard.Manifest) (changes []string) {
	oldFiles, oldByName := inputFiles(before)
	newFiles, newByName := inputFiles(after)
	for _, f := range newFiles {
		if old, ok := oldByName[f.Path]; !ok {
			changes = append(changes, f.Path+" is new")
		} else if old != f {
			changes = append(changes, fmt.Sprintf("%s changed, from %d to %d bytes", f.Path, old.Size, f.Size))
		}
	}
	for _, f := range oldFiles {
		if _, ok := newByName[f.Path]; !ok {
			changes = append(changes, f.Path+" is gone")
		}
	}
	if len(changes) == 0 && !slices.Equal(oldFiles, newFiles) {
		return []string{"the order or the repeats of the inputs changed"}
	}
	if more := len(changes) - maxInputChanges; more > 1 {
		changes = append(changes[:maxInputChanges], fmt.Sprintf("%d more inputs changed", more))
	}
	return changes
}
