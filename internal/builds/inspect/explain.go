package inspect

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/internal/builds/origins"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
)

const minIDPrefix = 4

// Explanation is how a row came to be, or why it is in no shard.
type Explanation struct {
	Build string `json:"build"`
	Split string `json:"split"`
	File  string `json:"file"`
	Line  int    `json:"line"`

	// These are nil if no such row was kept.
	Row       *shard.Row       `json:"row,omitzero"`
	Exemplars []ExemplarChoice `json:"exemplars,omitzero"`
	Keywords  []MethodScores   `json:"keywords,omitzero"`

	LeftOut []shard.Rejection `json:"left_out,omitempty"` // the first few that have the ID, or are from the line
}

const maxLeftOut = 20

// Explain takes the start of an ID, or FILE:LINE. It works out how the columns of the first such row were chosen, and
// finds why the others were left out.
func Explain(ctx context.Context, build *shard.Build, name string) (*Explanation, error) {
	list, err := readChecked(build, origins.Name)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Build: build.Manifest.ID}
	if place := fileAndLine.FindStringSubmatch(name); place != nil {
		line, _ := strconv.Atoi(place[2]) // The pattern has checked it.
		err = e.findLine(ctx, build, list, place[1], line)
	} else {
		err = e.findID(ctx, build, list, strings.ToLower(name))
	}
	if err != nil || e.Row == nil {
		return e, err
	}
	e.Exemplars, err = explainExemplars(ctx, build, e.Split, e.Row)
	if err != nil {
		return nil, err
	}
	e.Keywords, err = scoreKeywords(ctx, build, e.Row)
	return e, err
}

var fileAndLine = regexp.MustCompile(`^(.+):(\d{1,18})$`)

func (e *Explanation) findID(ctx context.Context, build *shard.Build, originList []byte, id string) error {
	number, err := e.findKept(ctx, build, id)
	if err != nil {
		return err
	}
	if e.Row != nil {
		id = e.Row.ID
		e.File, e.Line, err = origins.Find(bytes.NewReader(originList), e.Split, number)
		if err != nil {
			return err
		}
	}
	err = e.findLeftOut(ctx, build, func(r shard.Rejection) bool { return strings.HasPrefix(r.ID, id) })
	if err == nil && e.File == "" {
		return fault.Inputf("build %s has no row with the ID %s; rows that were left out are in its %s, and "+
			"FILE:LINE names one too", build.Manifest.ID, id, shard.RejectedName)
	}
	return err
}

// findKept finds the row that an ID or the start of one names, if there is one, and returns its number in its split.
func (e *Explanation) findKept(ctx context.Context, build *shard.Build, id string) (number int, err error) {
	if len(id) < minIDPrefix {
		return 0, fault.Inputf("%q is too short for a row's ID: give at least its first %d characters", id, minIDPrefix)
	}
	for _, split := range splits {
		n := 0
		for row, err := range build.Rows(split) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return 0, err
			}
			switch {
			case !strings.HasPrefix(row.ID, id):
			case e.Row == nil:
				e.Split, e.Row = split, new(row)
				number = n
			case row.ID != e.Row.ID:
				return 0, fault.Inputf("several IDs start with %s, such as %s and %s", id, e.Row.ID, row.ID)
			}
			if row.ID == id {
				return number, nil
			}
			n++
		}
	}
	return number, nil
}

func (e *Explanation) findLine(
	ctx context.Context, build *shard.Build, originList []byte, file string, line int,
) error {
	split, number, err := origins.Locate(bytes.NewReader(originList), file, line)
	if err != nil {
		return err
	}
	for row, err := range build.Rows(split) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if number == 0 {
			e.Split, e.Row = split, new(row)
			e.File, e.Line = file, line
			break
		}
		number--
	}
	err = e.findLeftOut(ctx, build, func(r shard.Rejection) bool { return r.File == file && r.Line == line })
	if err == nil && e.File == "" {
		return fault.Inputf("build %s has no row that starts at %s:%d; name the file as its manifest does",
			build.Manifest.ID, file, line)
	}
	return err
}

func (e *Explanation) findLeftOut(ctx context.Context, build *shard.Build, wanted func(shard.Rejection) bool) error {
	for r, err := range build.Rejections() {
		if err := cmp.Or(err, ctx.Err()); err != nil || len(e.LeftOut) == maxLeftOut {
			return err
		}
		if !wanted(r) {
			continue
		}
		e.LeftOut = append(e.LeftOut, r)
		if e.File == "" {
			e.Split, e.File, e.Line = r.Split, r.File, r.Line
		}
	}
	return nil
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
