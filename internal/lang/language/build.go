package language

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

// In these files a build keeps any thesaurus but an embedded one, and the lexicon that it mined.
const (
	ThesaurusName = "thesaurus.bin"
	LexiconName   = "lexicon.bin"
)

const (
	thesaurusSetting = fault.Setting("pipeline.Config.Thesaurus")
	chineseSetting   = fault.Setting(`pipeline.Config.Lang = "zh"`)
)

// Settings are those of a build that the analysis of a new sentence must follow.
type Settings struct {
	Language    Language `json:"lang"`
	MaxSynonyms int      `json:"max_synonyms"`
	// SynonymModel names the model that reranked the synonyms, if one did.
	SynonymModel string `json:"synonym_model"`
}

// SettingsOf reads a manifest's settings. What it lacks has its default.
func SettingsOf(m *shard.Manifest) Settings {
	s := Settings{Language: English, MaxSynonyms: synonyms.DefaultLimit}
	_ = json.Unmarshal(m.Settings, &s) // A field of another type keeps its default too.
	return s
}

// Thesaurus returns the given thesaurus, unless it is plainly of the other language. For nil it returns the
// language's embedded one.
func (l Language) Thesaurus(given synonyms.Thesaurus) (synonyms.Thesaurus, error) {
	switch {
	case given == nil && l == Chinese:
		return thesaurus.Chinese(), nil
	case given == nil:
		return thesaurus.English(), nil
	case l == Chinese && thesaurus.IsEnglish(given):
		return nil, fault.Inputf("the text is Chinese, and %s is the English WordNet: "+
			"leave it out, or give Tongyici Cilin or a list of Chinese words", thesaurusSetting)
	case l != Chinese && thesaurus.IsChinese(given):
		return nil, fault.Inputf("%s is a Chinese thesaurus, and the text is read as English: "+
			"add %s, or give another thesaurus", thesaurusSetting, chineseSetting)
	}
	return given, nil
}

// The errors that ThesaurusOf wraps where a build is whole, but has no thesaurus to give.
var (
	ErrNoThesaurus = errors.New("the build has no thesaurus, so its rows have no synonyms")
	ErrNotStored   = errors.New("the build does not hold its thesaurus")
)

// ThesaurusOf returns the thesaurus that a build was prepared with, merged with the lexicon that it mined.
func ThesaurusOf(b *shard.Build) (synonyms.Thesaurus, error) {
	given, err := givenThesaurus(b)
	if err != nil {
		return nil, err
	}
	lexicon, err := Stored(b, LexiconName)
	if err == nil && given == nil && lexicon == nil {
		err = fault.Inputf("%w: run 'phrasemill prepare' again", ErrNoThesaurus)
	}
	return thesaurus.Merge(given, lexicon), err
}

func givenThesaurus(b *shard.Build) (synonyms.Thesaurus, error) {
	used := b.Manifest.Fingerprints.Thesaurus
	if stored, err := Stored(b, ThesaurusName); stored != nil || err != nil || used == "" {
		return stored, err
	}
	for _, embedded := range []func() thesaurus.Thesaurus{thesaurus.English, thesaurus.Chinese, thesaurus.PlainWordNet} {
		if embedded().Fingerprint() == used {
			return embedded(), nil
		}
	}
	return nil, fault.Inputf("%w, %s, which is a program's own or that of an older phrasemill: "+
		"run 'phrasemill prepare' again, with the thesaurus as a file for %s", ErrNotStored, used, thesaurusSetting)
}

// Stored returns the thesaurus in one of a build's files, or nil if the build has no such file.
func Stored(b *shard.Build, name string) (synonyms.Thesaurus, error) {
	at := slices.IndexFunc(b.Manifest.Files, func(file shard.File) bool { return file.Path == name })
	if at < 0 {
		return nil, nil
	}
	if err := b.Check(b.Manifest.Files[at]); err != nil {
		return nil, err
	}
	return thesaurus.Open(filepath.Join(b.Dir, name))
}
