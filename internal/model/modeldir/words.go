package modeldir

import (
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/shard"
)

// KeepThesaurus gives a model that reads synonyms the thesaurus of its build, so that a new sentence
// gets the synonyms that it would have had there.
func (m *Model) KeepThesaurus(build *shard.Build) (err error) {
	if m.Architecture.Synonyms {
		m.Recipe.MaxSynonyms = language.SettingsOf(build.Manifest).MaxSynonyms
		m.Thesaurus, err = language.ThesaurusOf(build)
	}
	return err
}
