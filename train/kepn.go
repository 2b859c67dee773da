package train

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/model/wordvectors"
	"github.com/phrasemill/phrasemill/shard"
)

// KEPNConfig holds the settings of a Config whose Model is KEPN. The zero value is the whole model of
// the paper, at a size that a CPU can train, and with a pointer that copies the source's words and their synonyms.
type KEPNConfig struct {
	// Preset is "small" or "paper", which has no pointer and so may write <unk>. Empty means "small".
	Preset string `json:"preset,omitempty"`
	// Words is the size of the vocabulary. If it is 0, the preset decides.
	Words int `json:"words,omitempty"`
	// MaxWords is the length that sentences are cut to in training. If it is 0, the preset decides.
	MaxWords int `json:"max_words,omitempty"`
	// Vectors is a file of word vectors in GloVe's format. Their length becomes the model's width.
	Vectors string `json:"vectors,omitempty"`

	// LabellingSteps is how many of the steps train the labelling alone: if 0 a twentieth, if -1 none.
	LabellingSteps int `json:"labelling_steps,omitempty"`
	// Alpha is the generation loss's share in the steps after those. If it is 0, the share is 0.9.
	Alpha float64 `json:"alpha,omitempty"`

	// NoPositions leaves out the attention over the synonyms' positions, and NoLabelling the labelling task.
	// NoSynonyms leaves out all use of synonyms, for a plain Transformer on words.
	NoPositions bool `json:"no_positions,omitempty"`
	NoLabelling bool `json:"no_labelling,omitempty"`
	NoSynonyms  bool `json:"no_synonyms,omitempty"`
}

// preset is the size of a KEPN model, with its vocabulary's size, its learning rate and its cut of sentences.
type preset struct {
	size     seq2seq.KEPNSize
	words    int
	rate     float64
	maxWords map[language.Language]int
}

var presets = map[string]preset{
	"small": {words: 10000, rate: 2e-3,
		size: seq2seq.KEPNSize{Width: 128, Layers: 2, Heads: 4, Inner: 512, Dropout: 0.1}},
	// The paper's vectors have 300 numbers, which the 8 heads of the base Transformer cannot share. It
	// gives no size for its vocabulary.
	"paper": {
		size: seq2seq.KEPNSize{Width: 300, Layers: 6, Heads: 6, Inner: 2048, Dropout: 0.3}, words: 30000, rate: 1e-5,
		maxWords: map[language.Language]int{language.English: 15, language.Chinese: 30},
	},
}

func (k KEPNConfig) preset() preset { return presets[cmp.Or(k.Preset, "small")] }

// resumesWithoutCopying reports whether the run goes on with a checkpoint of the first release, whose KEPN could not copy.
func (r *run) resumesWithoutCopying() bool {
	old := r.earlierState()
	if old == nil || old.Settings["copies"] != nil {
		return false
	}
	settings, _ := r.settings()            // takeState reports the error.
	delete(old.Settings, "starting_point") // The vectors have not been read yet.
	return !old.Finished || r.differencesFrom(old, settings) == nil
}

// blankKEPN returns a model with the words of the training rows, and weights to start from.
func (r *run) blankKEPN(ctx context.Context) (*modeldir.Model, error) {
	k, size := r.KEPN, r.KEPN.preset().size
	r.MaxTokens = min(r.MaxTokens, seq2seq.KEPNPositions) // A checkpoint has this limit among its settings.
	r.copies = k.Preset != "paper" && !r.resumesWithoutCopying()
	counts, hasSynonyms := map[string]int{}, false
	for row, err := range r.build.Rows(shard.Train) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, word := range slices.Concat(row.SourceTokens, row.TargetTokens) {
			counts[strings.Clone(strings.ToLower(word))]++
		}
		hasSynonyms = hasSynonyms || len(row.Synonyms) > 0
	}
	if !hasSynonyms && !k.NoSynonyms {
		const message = "no training row of the build has a synonym: prepare it with others, such as those of %s, or give %s"
		return nil, fault.Inputf(message, settingThesaurus, kepnField+"NoSynonyms")
	}
	v, err := vocabulary.OfWords(counts, cmp.Or(k.Words, k.preset().words), r.copies)
	if err != nil {
		return nil, err
	}
	var vectors map[string][]float32
	if k.Vectors != "" {
		vectors, size.Width, err = wordvectors.Read(ctx, k.Vectors, func(word string) bool {
			_, unknown := v.Words([]string{word})
			return unknown == nil
		})
		if err != nil {
			return nil, err
		}
		r.baseDigest = digestOfVectors(vectors)
		for size.Width%size.Heads != 0 {
			size.Heads--
		}
		r.log.Printf("%s has vectors for %d of the %d words", k.Vectors, len(vectors), v.Size())
	}
	var parts seq2seq.KEPNParts
	if !k.NoSynonyms {
		parts = seq2seq.KEPNParts{Synonyms: true, Positions: !k.NoPositions, Labelling: !k.NoLabelling}
	}
	if r.copies {
		parts.CopySlots = vocabulary.CopySlots
	}
	a, err := seq2seq.NewKEPN(size, parts, v.Size(), vocabulary.LearntStart, vocabulary.LearntEnd, vocabulary.LearntPad)
	if err != nil {
		return nil, fault.Inputf("cannot make the model: %v", err)
	}
	a.LearningRate = k.preset().rate
	m := &modeldir.Model{Architecture: a, Vocabulary: v, Weights: a.Random(r.Seed)}
	embed(m, vectors)
	a.StartHead(m.Weights)
	return m, nil
}

// embed puts vectors in a model's embedding. One factor brings them all to the size of the random ones,
// since published sets differ tenfold in theirs.
func embed(m *modeldir.Model, vectors map[string][]float32) {
	table := m.Weights[m.Architecture.Embedding()].Floats()
	squares, count := 0.0, 0
	// In the order of the ids, so that the sum is the same each time.
	for id := range int64(m.Vocabulary.Size()) {
		for _, x := range vectors[m.Vocabulary.Token(id)] {
			squares += float64(x) * float64(x)
			count++
		}
	}
	if squares == 0 {
		return
	}
	factor := float32(seq2seq.EmbeddingSpread / math.Sqrt(squares/float64(count)))
	for word, vector := range vectors {
		id, _ := m.Vocabulary.ID(word)
		for j, x := range vector {
			table[int(id)*len(vector)+j] = factor * x
		}
	}
}
