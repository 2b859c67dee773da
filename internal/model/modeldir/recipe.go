package modeldir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
	// A model for Keywords reads a source alone, and writes keywords with spaces between.
	Keywords = "keywords"
)

// Recipe says how a model was made, and so what it can be asked. Write sets FormatVersion, Version and Files.
type Recipe struct {
	FormatVersion int    `json:"format_version"`
	Task          string `json:"task"`
	// Base is the checkpoint that the model came from.
	Base string `json:"base"`
	// Prompt is the task prefix, such as "paraphrase:", that the model saw before each source. See Prompted.
	Prompt string `json:"prompt,omitempty"`
	// Conditions is a list that conditions.Parse reads. If DropConditions is above 0, a request may leave one out.
	Conditions     string  `json:"conditions"`
	DropConditions float64 `json:"drop_conditions"`
	// Parser is the fingerprint in the build's manifest, and Build is the build's ID.
	Parser    string `json:"parser"`
	Build     string `json:"build"`
	Version   string `json:"phrasemill_version"`
	MaxTokens int    `json:"max_tokens"`
	// Language is taken for English if it is empty.
	Language language.Language `json:"language,omitempty"`
	// MaxSynonyms limits the synonyms of one source.
	MaxSynonyms int `json:"max_synonyms,omitempty"`
	// SynonymModel names the masked language model that reranks them, if the build had one.
	SynonymModel string `json:"synonym_model,omitempty"`
	// CommonWords are those that a masked exemplar keeps. Other models have none.
	CommonWords []string `json:"common_words,omitempty"`
	// Style is how the training text was written.
	Style    textstyle.Style `json:"style"`
	Training json.RawMessage `json:"training,omitempty"`
	Files    []shard.File    `json:"files"`
}

// SettingImport stands, in an error, for the arguments of the command that imports a checkpoint.
const SettingImport fault.Setting = "with an output folder and those conditions"

// styleSentences is how much of a corpus its style is told from.
const styleSentences = 1000

// TrainedOn sets Build, Parser, Language, Style and CommonWords from the build that has the model's training rows.
func (r *Recipe) TrainedOn(build *shard.Build) error {
	var sample []string
	for row, err := range build.Rows(shard.Train) {
		if err != nil {
			return err
		}
		sample = append(sample, row.Source, row.Target)
		if len(sample) >= styleSentences {
			break
		}
	}
	r.Build, r.Parser = build.Manifest.ID, build.Manifest.Fingerprints.Parser
	r.Style = textstyle.Detect(sample)
	r.Language = language.SettingsOf(build.Manifest).Language
	set, err := conditions.Parse(r.Conditions)
	if set.Syntax == conditions.ExemplarMasked {
		r.CommonWords, err = conditions.CommonWords(build.Rows(shard.Train))
	}
	return err
}

// Set returns the model's conditions, ready to render its input.
func (r *Recipe) Set() (conditions.Set, error) {
	set, err := conditions.Parse(r.Conditions)
	if err != nil {
		return set, err
	}
	return set.WithMasker(r.Language, r.CommonWords)
}

// Prompted returns a source as the model reads it: after the prompt and one space, if it has a prompt. Model cards
// give a prompt with or without that space, so both mean the same.
func (r *Recipe) Prompted(source string) string {
	prompt := strings.TrimSpace(r.Prompt)
	if prompt == "" {
		return source
	}
	return prompt + " " + source
}

// HasPaperPreset reports whether the model is a KEPN that was trained in its paper's form.
func (r *Recipe) HasPaperPreset() bool {
	var training struct {
		Settings struct{ KEPN struct{ Preset string } }
	}
	return json.Unmarshal(r.Training, &training) == nil && training.Settings.KEPN.Preset == "paper"
}

// ReadRecipe returns the recipe of a model folder, without looking at the other files.
func ReadRecipe(dir string) (*Recipe, error) {
	file, err := openCurrent(dir, recipeName)
	if err != nil {
		return nil, notAModel(dir, err)
	}
	defer func() { _ = file.Close() }() // It was only read.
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
		return nil, fault.Inputf("the model %s has format %d, and this phrasemill reads up to format %d: "+
			"upgrade phrasemill", dir, head.Version, FormatVersion)
	}
	var r Recipe
	err = json.Unmarshal(data, &r)
	if err := cmp.Or(err, r.check()); err != nil {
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
	return fault.Inputf("the model %s is damaged: %v\nCopy it again, or train it again. "+
		"After a change on purpose, make a new model of it with phrasemill import", dir, cause)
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
		return fault.Inputf("%s has no %s, so its conditions are not known. If it is a checkpoint that was "+
			"fine-tuned on exported rows, run\n  phrasemill import %[1]s %[3]s", dir, recipeName, SettingImport)
	case exists(dir, "checkpoint"):
		return fault.Inputf("%s holds no model yet, only the checkpoint of a run: "+
			"run phrasemill train again to finish it", dir)
	}
	return fault.Inputf("%s is not a model folder: it has no %s", dir, recipeName)
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
