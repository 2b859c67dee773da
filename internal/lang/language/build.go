package language

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

// ThesaurusName is the file in which a build keeps any thesaurus but the embedded WordNet.
const ThesaurusName = "thesaurus.bin"

const (
	thesaurusSetting = fault.Setting("pipeline.Config.Thesaurus")
	chineseSetting   = fault.Setting(`pipeline.Config.Lang = "zh"`)
)

// Settings are those of a build that the analysis of a new sentence must follow.
type Settings struct {
	Language    Language `json:"lang"`
	MaxSynonyms int      `json:"max_synonyms"`
}

// SettingsOf reads a manifest's settings. What it lacks has its default.
func SettingsOf(m *shard.Manifest) Settings {
	s := Settings{English, synonyms.DefaultLimit}
	_ = json.Unmarshal(m.Settings, &s) // A field of another type keeps its default too.
	return s
}

// Thesaurus returns the given thesaurus, unless it is plainly of the other language. For nil it returns the
// embedded WordNet for English, and nil for Chinese.
func (l Language) Thesaurus(given synonyms.Thesaurus) (synonyms.Thesaurus, error) {
	switch {
	case given == nil && l != Chinese:
		return synonyms.WordNet(), nil
	case given == nil:
		return nil, nil
	case l == Chinese && strings.HasPrefix(given.Fingerprint(), "wordnet/"):
		return nil, fault.Inputf("the text is Chinese, and %s is the English WordNet: "+
			"give Tongyici Cilin, or a list of Chinese words", thesaurusSetting)
	case l != Chinese && strings.HasPrefix(given.Fingerprint(), "cilin/"):
		return nil, fault.Inputf("%s is the Chinese Cilin, and the text is read as English: "+
			"add %s, or give another thesaurus", thesaurusSetting, chineseSetting)
	}
	return given, nil
}

// The errors that ThesaurusOf wraps where a build is whole, but has no thesaurus to give.
var (
	ErrNoThesaurus = errors.New("the build has no thesaurus, so its rows have no synonyms")
	ErrNotStored   = errors.New("the build does not hold its thesaurus")
)

// ThesaurusOf returns the thesaurus that a build was prepared with, as synonyms.Decode reads it.
func ThesaurusOf(b *shard.Build) ([]byte, error) {
	for _, file := range b.Manifest.Files {
		if file.Path == ThesaurusName {
			if err := b.Check(file); err != nil {
				return nil, err
			}
			return os.ReadFile(filepath.Join(b.Dir, ThesaurusName))
		}
	}
	switch used := b.Manifest.Fingerprints.Thesaurus; used {
	case "":
		return nil, fault.Inputf("%w: prepare it with %s, which for Chinese takes Tongyici Cilin",
			ErrNoThesaurus, thesaurusSetting)
	case synonyms.WordNet().Fingerprint():
		return synonyms.Encode(synonyms.WordNet())
	default:
		return nil, fault.Inputf("%w, %s, which is a program's own or that of an older phrasemill: "+
			"run 'phrasemill prepare' again, with the thesaurus as a file for %s", ErrNotStored, used, thesaurusSetting)
	}
}
