package seq2seq

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// KEPN is the Architecture.Type of the model of Lin et al. (2020), whose tokens are words.
const KEPN = "kepn"

// kepn is a Transformer whose output layer also reads the synonyms of the source's words. Comments give
// the numbers of the paper's equations. Its 1, 4 and 5 are misprinted: positions and blocks
// are those of Vaswani et al. (2017), which it cites for them.
type kepn struct {
	*transformer
	parts     KEPNParts
	sinusoids onnx.Tensor
}

// KEPNParts says which of the paper's additions a model has. With none it is a plain Transformer.
type KEPNParts struct {
	Synonyms  bool `json:"synonyms"`
	Positions bool `json:"synonym_positions"`
	Labelling bool `json:"labelling"`
	// CopySlots, if it is above 0, adds a pointer, and is the number of its slots. The paper has none.
	CopySlots int `json:"copy_slots"`
}

// KEPNSize is the size of the encoder and of the decoder.
type KEPNSize struct {
	Width, Layers, Heads, Inner int
	Dropout                     float64
}

// KEPNPositions is the most words that a new model reads or writes.
const KEPNPositions = 512

// NewKEPN returns a KEPN model for a vocabulary of that size.
func NewKEPN(size KEPNSize, parts KEPNParts, vocabulary int, start, end, pad int64) (*Architecture, error) {
	return Parse(fmt.Appendf(nil, `{
		"model_type": "kepn", "vocab_size": %d, "decoder_start_token_id": %d, "eos_token_id": %d, "pad_token_id": %d,
		"synonyms": %t, "synonym_positions": %t, "labelling": %t, "copy_slots": %d,
		"d_model": %d, "dropout": %g, "max_position_embeddings": %d, "activation_function": "relu",
		"encoder_layers": %d, "encoder_attention_heads": %d, "encoder_ffn_dim": %d,
		"decoder_layers": %[12]d, "decoder_attention_heads": %d, "decoder_ffn_dim": %d
	}`, vocabulary, start, end, pad, parts.Synonyms, parts.Positions, parts.Labelling, parts.CopySlots,
		size.Width, size.Dropout, KEPNPositions, size.Layers, size.Heads, size.Inner))
}

func newKEPN(a *Architecture, config []byte) (family, error) {
	blocks, err := parseTransformer(a, config, "KEPN")
	if err != nil {
		return nil, err
	}
	m := &kepn{transformer: blocks}
	if err := json.Unmarshal(config, &m.parts); err != nil {
		return nil, err
	}
	if !m.parts.Synonyms && (m.parts.Positions || m.parts.Labelling) {
		return nil, errors.New("it has synonym_positions or labelling, but no synonyms")
	}
	a.head, a.LearningRate, a.CopySlots = ownHead, 1e-3, m.parts.CopySlots
	a.Synonyms, a.Labelling = m.parts.Synonyms, m.parts.Labelling
	m.sinusoids, err = m.placeBySinusoids(true) // Equations 1 to 3.
	return m, err
}

func (m *kepn) decode(n *net, target *sequence) *onnx.Value {
	draft := m.decoderStates(n, target) // Equation 10.
	joined := []*onnx.Value{draft}
	var synonyms synonymBatch
	if m.parts.Synonyms {
		synonyms = m.readSynonyms(n)
		joined = append(joined, m.synonymContexts(n, target, draft, synonyms)...) // Equation 11.
	}
	width := int64(len(joined)) * m.Model
	logits := n.linear("lm_head", onnx.Concat(1, joined...), width, int64(m.a.Vocabulary), false) // Equation 14.
	if m.parts.CopySlots > 0 {
		return m.withCopying(n, target, draft, logits, m.pointable(n, synonyms))
	}
	return logits
}

// synonymBatch is the synonyms of a batch's sources.
type synonymBatch struct {
	// ids and positions are the inputs. positions is nil if the model lacks that part.
	ids, positions *onnx.Value
	// vectors is [sources, 1, synonyms, width]. present is [sources, 1, 1, synonyms], and 0 for padding.
	vectors, present *onnx.Value
}

func (m *kepn) readSynonyms(n *net) (s synonymBatch) {
	s.ids = n.Input(SynonymIDs, onnx.Int64, 3)
	isWord := onnx.Cast(onnx.Less(n.Int(noWord), s.ids), onnx.Float)
	// A phrase's vector is the sum of its words', and that of padding is 0.
	words := onnx.Gather(n.Weight(m.a.embedding, int64(m.a.Vocabulary), m.Model), s.ids)
	s.vectors = onnx.Transpose(onnx.MatMul(onnx.Unsqueeze(isWord, 2), words), 0, 2, 1, 3)
	hasWord := onnx.Slice(isWord, 2, n.Ints(0), n.Ints(1))
	s.present = n.fromEncoder("synonyms", onnx.Unsqueeze(onnx.Transpose(hasWord, 0, 2, 1), 1))
	if m.parts.Positions {
		s.positions = n.Input(SynonymPositions, onnx.Int64, 2)
	}
	return s
}

// synonymContexts returns what each row of draft reads from the synonyms and, if the model has that part, from
// their positions.
func (m *kepn) synonymContexts(n *net, target *sequence, draft *onnx.Value, s synonymBatch) []*onnx.Value {
	ofSynonyms, weights := m.additiveAttention(n, "synonym_attention", target, draft, s.vectors, s.present)
	n.synonymWeights = weights
	if !m.parts.Positions {
		return []*onnx.Value{ofSynonyms}
	}
	positions := onnx.Gather(n.Constant(m.sinusoids), onnx.Unsqueeze(s.positions, 1))
	ofPositions, _ := m.additiveAttention(n, "position_attention", target, draft, positions, s.present)
	return []*onnx.Value{ofSynonyms, ofPositions}
}

// additiveAttention lets each row of draft attend to items, which are [sources, 1, synonyms, width]. present is
// [sources, 1, 1, synonyms], and 0 for padding. A source with no synonyms has a context of 0.
func (m *kepn) additiveAttention(n *net, name string, target *sequence,
	draft, items, present *onnx.Value) (context, weights *onnx.Value) {
	// W [y ⊕ s] is the sum of its halves' products, so that each is made once.
	keys := onnx.ReshapeAs(n.linear(name+".key", n.matrix(items, m.Model), m.Model, m.Model, false), items)
	keys = n.fromEncoder(name+".key", keys)
	items = n.fromEncoder(name+".value", items)
	queries := target.bySource.split(n.linear(name+".query", draft, m.Model, m.Model, false), 1, m.Model)
	inner := onnx.Tanh(onnx.Add(onnx.Unsqueeze(queries, 3), onnx.Unsqueeze(keys, 2)))
	scores := onnx.Sum(onnx.Mul(inner, n.Weight(name+".score.weight", 1, m.Model)), 4) // Equation 13.
	scores = onnx.Reshape(scores, onnx.Dim(queries, 0), n.Ints(1), onnx.Dim(queries, 2), n.Ints(-1))
	scores = onnx.Add(scores, onnx.Scale(onnx.Sub(n.Scalar(1), present), maskedScore))
	weights = onnx.Mul(onnx.Softmax(scores), present) // Equation 12.
	return target.bySource.join(onnx.MatMul(weights, items), 1, m.Model), weights
}

// labellingLogits returns a column with a row for each word of the sources, by equation 16.
func (a *Architecture) labellingLogits(n *net) *onnx.Value {
	return n.linear("labeller", n.memory, a.family.(*kepn).Model, 1, true)
}

// labellingLoss is binary cross-entropy, summed over the words. The paper's 17 lacks a bracket.
func (a *Architecture) labellingLoss(n *net) *onnx.Value {
	logits := a.labellingLogits(n)
	labels := onnx.Cast(n.Input(replaceableInput, onnx.Bool, 1), onnx.Float)
	return onnx.Sum(onnx.Sub(onnx.Softplus(logits), onnx.Mul(logits, onnx.Unsqueeze(labels, 1))), 0)
}

// EmbeddingSpread is the deviation of a new embedding's elements. Equation 3 does not scale
// embeddings, so they must start out about as large as the sinusoids that are added to them.
const EmbeddingSpread = 0.7

func (m *kepn) initial(weight *onnx.Value, r *rand.Rand) float64 {
	if weight.Name == m.a.embedding {
		return EmbeddingSpread * r.NormFloat64()
	}
	return m.transformer.initial(weight, r)
}

// Embedding names the weight that holds a vector for each token.
func (a *Architecture) Embedding() string { return a.embedding }

// StartHead makes KEPN's output layer read the draft with the embeddings, and the contexts not at all.
// The two then learn apart, but a word that the decoder attends to is likely from the first step, as it
// is where they are tied.
func (a *Architecture) StartHead(w Weights) {
	embedding, head := w[a.embedding], w[a.head]
	width := int(embedding.Shape[1])
	stride := int(head.Shape[1])
	to := head.Floats()
	clear(to)
	scale := float32(1 / (EmbeddingSpread * math.Sqrt(float64(width))))
	for i, x := range embedding.Floats() {
		to[i/width*stride+i%width] = scale * x
	}
}
