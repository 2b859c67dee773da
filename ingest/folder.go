package ingest

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// folder returns the Parquet parts in and below a folder, sorted by name. Like Spark, it passes over names that
// start with a dot or an underscore.
func (e *Expander) folder(ctx context.Context, name string) (Input, error) {
	var parts []string
	err := fs.WalkDir(os.DirFS(name), ".", func(part string, entry fs.DirEntry, err error) error {
		hidden := part != "." && strings.ContainsAny(path.Base(part)[:1], "._")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir() && parquetName.MatchString(part):
			parts = append(parts, part)
		}
		return err
	})
	if err != nil {
		return Input{}, pathError(name, err)
	}
	if len(parts) == 0 {
		return Input{}, fault.Inputf("%s: this is a folder without Parquet parts; name its files, as in '%s'",
			name, filepath.Join(name, "*.tsv"))
	}
	input := Input{Name: name}
	for _, part := range parts {
		if tableOf(part) != tableOf(parts[0]) {
			return Input{}, fault.Inputf("%s: the parts %s and %s seem to be of different splits or tables; "+
				"name the folder of one, or its files with a glob", name, parts[0], part)
		}
		file, err := e.file(ctx, filepath.Join(name, part))
		if err != nil {
			return Input{}, err
		}
		file.part = part
		input.Files = append(input.Files, file)
	}
	return input, nil
}

var (
	parquetName = regexp.MustCompile(`(?i)\.(parquet|parq|pq)$`)
	splitName   = regexp.MustCompile(`(?i)(?:^|[^a-z])(train|test|dev|val)(?:ing|id|idation)?[^a-z]`)
)

// tableOf returns what the parts of one table have in common. A repository on the Hugging Face Hub keeps each
// configuration in a folder, and names the split in each part's path.
func tableOf(part string) string {
	folders := strings.Split(path.Dir(part), "/")
	folders = slices.DeleteFunc(folders, func(name string) bool { return strings.Contains(name, "=") })
	split := splitName.FindStringSubmatch(part)
	if split != nil {
		folders = append(folders, split[1])
	}
	return path.Join(folders...)
}

// partition returns the columns that a part has in its path instead of its rows, as in label=1/part-0.parquet.
func (f File) partition() (names, values []string) {
	for folder := range strings.SplitSeq(path.Dir(f.part), "/") {
		name, value, ok := strings.Cut(folder, "=")
		if !ok {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		names = append(names, name)
		values = append(values, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))
	}
	return names, values
}
