package inspect

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/builds/origins"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

const minIDPrefix = 4

// Explanation is how a row came to be.
type Explanation struct {
	Build     string           `json:"build"`
	Split     string           `json:"split"`
	File      string           `json:"file"`
	Line      int              `json:"line"`
	Row       shard.Row        `json:"row"`
	Exemplars []ExemplarChoice `json:"exemplars"`
	Keywords  []MethodScores   `json:"keywords"`
}

// Explain finds the first row whose ID starts with id, and works out how its columns were chosen.
func Explain(ctx context.Context, build *shard.Build, id string) (*Explanation, error) {
	e, number, err := findRow(ctx, build, strings.ToLower(id))
	if err != nil {
		return nil, err
	}
	list, err := readChecked(build, origins.Name)
	if err != nil {
		return nil, err
	}
	e.File, e.Line, err = origins.Find(bytes.NewReader(list), e.Split, number)
	if err != nil {
		return nil, err
	}
	e.Exemplars, err = explainExemplars(ctx, build, &e.Row)
	if err != nil {
		return nil, err
	}
	e.Keywords, err = scoreKeywords(ctx, build, &e.Row)
	return e, err
}

// findRow returns the row that an ID or the start of one names, and its number in its split.
func findRow(ctx context.Context, build *shard.Build, id string) (e *Explanation, number int, err error) {
	if len(id) < minIDPrefix {
		return nil, 0, fault.Inputf("%q is too short for a row's ID: give at least its first %d characters",
			id, minIDPrefix)
	}
	for _, split := range splits {
		n := 0
		for row, err := range build.Rows(split) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, 0, err
			}
			switch {
			case row.ID == id:
				return &Explanation{Build: build.Manifest.ID, Split: split, Row: row}, n, nil
			case !strings.HasPrefix(row.ID, id):
			case e == nil:
				e = &Explanation{Build: build.Manifest.ID, Split: split, Row: row}
				number = n
			case row.ID != e.Row.ID:
				return nil, 0, fault.Inputf("several IDs start with %s, such as %s and %s", id, e.Row.ID, row.ID)
			}
			n++
		}
	}
	if e == nil {
		return nil, 0, fault.Inputf("build %s has no row with the ID %s; rows that were left out are in its %s",
			build.Manifest.ID, id, shard.RejectedName)
	}
	return e, number, nil
}

// readChecked returns the content of a file of the build, if it has the hash that the manifest gives.
func readChecked(build *shard.Build, name string) ([]byte, error) {
	i := slices.IndexFunc(build.Manifest.Files, func(f shard.File) bool { return f.Path == name })
	if i < 0 {
		return nil, fmt.Errorf("the manifest of build %s does not list %s", build.Manifest.ID, name)
	}
	if err := build.Check(build.Manifest.Files[i]); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(build.Dir, name))
}
