package prepare

import (
	"cmp"
	"context"

	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

// Tools are the models and word lists that the stages use. Each machine opens its own, and their fingerprints
// tell whether two machines will give the same results.
type Tools struct {
	Fingerprints shard.Fingerprints

	analyser  *language.Analyser
	thesaurus synonyms.Thesaurus // nil where there are no synonyms
	keyBERT   *keywords.KeyBERT  // nil unless it is among the keyword methods
}

// OpenTools opens what a config asks for. Its language must be set.
func OpenTools(ctx context.Context, config Config, indexOnly bool) (*Tools, error) {
	lang := language.Language(config.Lang)
	analyser, err := lang.Analyser(config.Parser)
	if err != nil {
		return nil, err
	}
	t := &Tools{analyser: analyser}
	t.Fingerprints = shard.Fingerprints{Program: Program(), Parser: analyser.Fingerprint()}
	if indexOnly {
		return t, nil
	}
	t.thesaurus, err = lang.Thesaurus(config.Thesaurus)
	if err != nil {
		return nil, err
	}
	if t.thesaurus != nil {
		t.Fingerprints.Thesaurus = t.thesaurus.Fingerprint()
	}
	if config.uses(methodKeyBERT) {
		config.KeyBERT.Log = cmp.Or(config.KeyBERT.Log, config.Log)
		t.keyBERT, err = keywords.OpenKeyBERT(ctx, config.KeyBERT)
		if err != nil {
			return nil, err
		}
		t.Fingerprints.Models = map[string]string{methodKeyBERT: t.keyBERT.Fingerprint()}
	}
	return t, nil
}

// Close frees the neural models.
func (t *Tools) Close() {
	if t.keyBERT != nil {
		_ = t.keyBERT.Close()
	}
}

// OwnThesaurus returns the thesaurus as synonyms.Encode stores it, or nil if there is none but the embedded one.
func (t *Tools) OwnThesaurus() ([]byte, error) {
	if t.thesaurus == nil || t.Fingerprints.Thesaurus == synonyms.WordNet().Fingerprint() {
		return nil, nil
	}
	return synonyms.Encode(t.thesaurus)
}
