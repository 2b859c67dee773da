package prepare

import (
	"cmp"
	"context"

	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/rerank"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

// Tools are the models and word lists that the stages use. Each machine opens its own, and their fingerprints
// tell whether two machines will give the same results.
type Tools struct {
	Fingerprints shard.Fingerprints

	analyser  *language.Analyser
	thesaurus synonyms.Thesaurus // nil unless it is among the sources of synonyms
	reranker  *rerank.Reranker   // nil unless synonyms are weighed in context
	keyBERT   *keywords.KeyBERT  // nil unless it is among the keyword methods
	scorer    *meaning.Scorer    // nil unless it is among the filters
}

// OpenTools opens what a config asks for. Its language must be set. If the run's keys must be comparable with stored
// ones, storedParser is the fingerprint of the parser that made those.
func OpenTools(ctx context.Context, config Config, indexOnly bool, storedParser string) (*Tools, error) {
	lang := language.Language(config.Lang)
	analyser, err := lang.AnalyserFor(storedParser, config.Parser)
	if err != nil {
		return nil, err
	}
	t := &Tools{analyser: analyser}
	t.Fingerprints = shard.Fingerprints{Program: Program(), Parser: analyser.Fingerprint()}
	if indexOnly {
		return t, nil
	}
	if config.usesThesaurus() {
		t.thesaurus, err = lang.Thesaurus(config.Thesaurus)
		if err != nil {
			return nil, err
		}
		t.Fingerprints.Thesaurus = t.thesaurus.Fingerprint()
	}
	if err := t.openModels(ctx, config); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tools) openModels(ctx context.Context, config Config) (err error) {
	t.Fingerprints.Models = map[string]string{}
	if config.uses(methodKeyBERT) {
		config.KeyBERT.Log = cmp.Or(config.KeyBERT.Log, config.Log)
		t.keyBERT, err = keywords.OpenKeyBERT(ctx, config.KeyBERT)
		if err != nil {
			return err
		}
		t.Fingerprints.Models[methodKeyBERT] = t.keyBERT.Fingerprint()
	}
	if config.reranksSynonyms() {
		runtime := ort.Options{Library: config.KeyBERT.Library, Device: config.KeyBERT.Device, Log: progress.New(config.Log)}
		t.reranker, err = rerank.Open(ctx, config.synonymModel(), runtime)
		if err != nil {
			return err
		}
		t.Fingerprints.Models[synonymsContext] = t.reranker.Fingerprint()
	}
	if config.drops(shard.ReasonUnfaithful) {
		t.scorer, err = meaning.Open(ctx, meaning.Config{
			Language:       t.analyser.Language,
			EmbeddingModel: config.EmbeddingModel, EntailmentModel: config.EntailmentModel,
			Device: config.KeyBERT.Device, Library: config.KeyBERT.Library, Log: config.Log,
		})
		if err != nil {
			return err
		}
		t.Fingerprints.Models[meaningName] = t.scorer.Fingerprint()
	}
	return nil
}

// Close frees the neural models.
func (t *Tools) Close() {
	if t.keyBERT != nil {
		_ = t.keyBERT.Close()
	}
	if t.reranker != nil {
		_ = t.reranker.Close()
	}
	if t.scorer != nil {
		_ = t.scorer.Close()
	}
}

// OwnThesaurus returns the thesaurus as synonyms.Encode stores it, or nil if there is none but the embedded one.
func (t *Tools) OwnThesaurus() ([]byte, error) {
	if t.thesaurus == nil {
		return nil, nil
	}
	if embedded, err := t.analyser.Thesaurus(nil); err != nil || t.Fingerprints.Thesaurus == embedded.Fingerprint() {
		return nil, err
	}
	return synonyms.Encode(t.thesaurus)
}
