// Package meaning scores whether the two sides of a pair say the same thing.
//
// A pair passes three judges, the cheapest first. Rules on its tokens and trees find the small changes
// that models miss: another number or name, a negation, and phrases that have changed places. The cosine
// of two sentence embeddings says whether the sides are about the same things. A model of natural language
// inference says whether each follows from the other. A logistic regression joins the last two.
package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/encoder"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/syntax"
)

// DefaultThreshold is the least score of a paraphrase, in both languages.
const DefaultThreshold = 0.5

// The models that the weights of the score were fitted to. With others the threshold must be chosen anew.
const (
	DefaultEmbeddingModel  = "sentence-transformers/all-MiniLM-L6-v2"
	DefaultEntailmentModel = "cross-encoder/nli-MiniLM2-L6-H768"
	ChineseEmbeddingModel  = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

// SettingEntailmentModel is the setting that an error of Open may name.
const SettingEntailmentModel fault.Setting = "pipeline.Config.EntailmentModel"

// version changes whenever the same models would give other scores.
const version = 1

// Config holds the settings of a Scorer. The zero value is the default for English.
type Config struct {
	Language language.Language
	// EmbeddingModel is a folder or a Hugging Face name of a BERT or RoBERTa model of sentence-transformers.
	EmbeddingModel string
	// EntailmentModel names a RoBERTa classifier with the labels "entailment" and "contradiction".
	// Chinese is scored without one.
	EntailmentModel string
	// Device is "cpu" or "cuda".
	Device string
	// Library is ONNX Runtime's shared library or its folder. If empty, one is found or fetched.
	Library string
	// Log receives the progress of downloads.
	Log io.Writer
}

// Pair is two analysed sentences. A side without a tree is judged by its tokens alone.
type Pair struct {
	Source, Target syntax.Sentence
}

// Scorer is safe for concurrent use. A call runs on one core.
type Scorer struct {
	embedder    *encoder.Encoder
	entailer    *entailer // It is nil for Chinese.
	weights     weights
	fingerprint string
}

// Open loads the models, and downloads them and ONNX Runtime first if need be. It needs cgo.
func Open(ctx context.Context, config Config) (*Scorer, error) {
	if err := config.Language.Check(); err != nil {
		return nil, err
	}
	runtime := ort.Options{Library: config.Library, Device: config.Device, Log: progress.New(config.Log)}
	s := &Scorer{weights: englishWeights}
	embeddingModel := DefaultEmbeddingModel
	if config.Language == language.Chinese {
		if config.EntailmentModel != "" {
			return nil, fault.Inputf("Chinese is scored without entailment: leave out %s", SettingEntailmentModel)
		}
		s.weights = chineseWeights
		embeddingModel = ChineseEmbeddingModel
	}
	var err error
	s.embedder, err = encoder.Open(ctx, encoder.Config{
		Model:     cmp.Or(config.EmbeddingModel, embeddingModel),
		Sentences: true,
		Int8:      true,
		Runtime:   runtime,
	})
	if err != nil {
		return nil, err
	}
	s.fingerprint = fmt.Sprintf("meaning/%d language=%s device=%s embedding=%s",
		version, cmp.Or(config.Language, language.English), cmp.Or(config.Device, "cpu"), s.embedder.Fingerprint())
	if config.Language == language.Chinese {
		return s, nil
	}
	s.entailer, err = openEntailer(ctx, cmp.Or(config.EntailmentModel, DefaultEntailmentModel), runtime)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.fingerprint += " entailment=" + s.entailer.Fingerprint()
	return s, nil
}

// Fingerprint covers the content of the models and the settings, but not where the models came from.
// A score also depends on the parser that made the pair's trees.
func (s *Scorer) Fingerprint() string { return s.fingerprint }

// Close frees the models. No call of Score may be under way.
func (s *Scorer) Close() error {
	if s.entailer == nil {
		return s.embedder.Close()
	}
	return errors.Join(s.embedder.Close(), s.entailer.Close())
}

// Score returns a number from 0 to 1 for each pair, which is the same for either order of its sides.
// On a CPU it depends on that pair alone, to the last bit. A pair that breaks a rule has exactly 0. Below
// DefaultThreshold a score may rest on the cosine alone. Some hundreds of pairs a call fill the batches.
func (s *Scorer) Score(ctx context.Context, pairs []Pair) ([]float32, error) {
	scores := make([]float32, len(pairs))
	var open []*evidence
	for i, pair := range pairs {
		a := sideOf(pair.Source)
		b := sideOf(pair.Target)
		switch {
		case sameWording(a.reading, b.reading):
			scores[i] = 1
		case brokenRule(a, b) != "":
			scores[i] = 0
		case turnedRound(a, b):
			scores[i] = 1
		default:
			open = append(open, newEvidence(i, pair))
		}
	}
	if err := s.addCosines(ctx, open); err != nil {
		return nil, err
	}
	if err := s.addEntailment(ctx, open); err != nil {
		return nil, err
	}
	for _, e := range open {
		scores[e.pair] = s.weights.score(e.cosine, e.inference)
	}
	return scores, nil
}

// Embed returns a vector of length 1 for each text, from the model whose cosines go into the scores.
func (s *Scorer) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return s.embedder.Embed(ctx, texts)
}

func (s *Scorer) addCosines(ctx context.Context, pairs []*evidence) error {
	var texts []string
	for _, e := range pairs {
		texts = append(texts, e.shorter, e.longer)
	}
	vectors, err := s.embedder.Embed(ctx, texts)
	if err != nil {
		return err
	}
	for i, e := range pairs {
		e.cosine = encoder.Dot(vectors[2*i], vectors[2*i+1])
	}
	return nil
}

// addEntailment runs the costly model only where its answer can matter. The shorter side goes first as the
// premise, since it is the less likely to imply the other. If the model is sure of that answer, it stands for both.
func (s *Scorer) addEntailment(ctx context.Context, pairs []*evidence) error {
	if s.entailer == nil {
		return nil
	}
	hopeful := slices.DeleteFunc(slices.Clone(pairs), func(e *evidence) bool {
		return s.weights.score(e.cosine, entailed) < DefaultThreshold
	})
	forward, err := s.entailer.infer(ctx, hopeful, (*evidence).forward)
	if err != nil {
		return err
	}
	for i, e := range hopeful {
		e.inference = forward[i]
	}
	doubtful := slices.DeleteFunc(hopeful, func(e *evidence) bool { return e.inference.sure() })
	backward, err := s.entailer.infer(ctx, doubtful, (*evidence).backward)
	if err != nil {
		return err
	}
	for i, e := range doubtful {
		e.inference = mean(e.inference, backward[i])
	}
	return nil
}
