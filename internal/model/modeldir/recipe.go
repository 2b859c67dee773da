package modeldir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/shard"
)

// FormatVersion is the version of the folders that this package writes, and the newest that it reads.
// New fields and files do not raise it.
const FormatVersion = 1

// The tasks of a model.
const (
	Paraphrase = "paraphrase"
	Keywords   = "keywords" // it reads a source alone, and writes keywords with spaces between
)

// Recipe says how a model was made, and so what it can be asked.
type Recipe struct {
	FormatVersion  int               `json:"format_version"` // set by Write
	Task           string            `json:"task"`
	Base           string            `json:"base"`               // the checkpoint that it came from
	Conditions     string            `json:"conditions"`         // as conditions.Parse reads them
	DropConditions float64           `json:"drop_conditions"`    // above 0, a request may leave out a condition
	Parser         string            `json:"parser"`             // the fingerprint in the build's manifest
	Build          string            `json:"build"`              // the build's ID
	Version        string            `json:"phrasemill_version"` // set by Write
	MaxTokens      int               `json:"max_tokens"`
	Language       language.Language `json:"language,omitempty"`     // English if empty
	MaxSynonyms    int               `json:"max_synonyms,omitempty"` // for one source
	Style          textstyle.Style   `json:"style"`                  // how the training text was written
	Training       json.RawMessage   `json:"training,omitempty"`
	Files          []shard.File      `json:"files"` // set by Write
}

// styleSentences is how much of a corpus its style is told from.
const styleSentences = 1000

// TrainedOn sets Build, Parser, Language and Style from the build that has the model's training rows.
func (r *Recipe) TrainedOn(build *shard.Build) error {
	var sample []string
	for row, err := range build.Rows(shard.Train) {
		if err != nil {
			return err
		}
		if sample = append(sample, row.Source, row.Target); len(sample) >= styleSentences {
			break
		}
	}
	r.Build, r.Parser, r.Style = build.Manifest.ID, build.Manifest.Fingerprints.Parser, textstyle.Detect(sample)
	r.Language = language.SettingsOf(build.Manifest).Language
	return nil
}

// ReadRecipe returns the recipe of a model folder, without looking at the other files.
func ReadRecipe(dir string) (*Recipe, error) {
	file, err := openCurrent(dir, recipeName)
	if err != nil {
		return nil, notAModel(dir, err)
	}
	defer func() { _ = file.Close() }() // only read from
	return parseRecipe(dir, file)
}

func parseRecipe(dir string, file io.Reader) (*Recipe, error) {
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	// The version comes first, since a newer format may give the other fields other types.
	var head struct {
		Version int `json:"format_version"`
	}
	if json.Unmarshal(data, &head) == nil && head.Version > FormatVersion {
		return nil, fault.Inputf("the model %s has format %d, and this phrasemill reads up to format %d: upgrade phrasemill", dir, head.Version, FormatVersion)
	}
	var r Recipe
	if err = json.Unmarshal(data, &r); err == nil {
		err = r.check()
	}
	if err != nil {
		return nil, damaged(dir, fmt.Errorf("%s: %w", recipeName, err))
	}
	return &r, nil
}

func (r *Recipe) check() error {
	switch {
	case r.FormatVersion < 1:
		return errors.New("it has no format_version")
	case r.Task != Paraphrase && r.Task != Keywords:
		return fmt.Errorf("the task %q is neither %s nor %s", r.Task, Paraphrase, Keywords)
	case r.MaxTokens < 0 || r.DropConditions < 0 || r.DropConditions > 1:
		return errors.New("max_tokens or drop_conditions is out of range")
	}
	_, err := conditions.Parse(r.Conditions)
	return errors.Join(err, r.Language.Check())
}

func damaged(dir string, cause error) error {
	return fault.Inputf("the model %s is damaged: %v\nCopy it again, or train it again. After a change on purpose, make a new model of it with phrasemill import", dir, cause)
}

// notAModel explains why dir has no recipe to open.
func notAModel(dir string, cause error) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.Inputf("there is no model folder %s: make one with phrasemill train or phrasemill import", dir)
	case err == nil && !info.IsDir():
		return fault.Inputf("%s is a file: give the model's folder", dir)
	case !errors.Is(cause, fs.ErrNotExist):
		return fault.Inputf("%w", cause)
	case exists(dir, configName):
		return fault.Inputf("%s has no %s, so its conditions are not known. If it is a checkpoint that was fine-tuned on exported rows, run\n"+
			"  phrasemill import %[1]s -o MODEL --conditions LIST", dir, recipeName)
	case exists(dir, "checkpoint"):
		return fault.Inputf("%s holds no model yet, only the checkpoint of a run: run phrasemill train again to finish it", dir)
	}
	return fault.Inputf("%s is not a model folder: it has no %s", dir, recipeName)
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
