package seq2seq

import (
	"math"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// leastProbability keeps the logarithm finite for a token that can be neither generated nor copied.
const leastProbability = 1e-20

// pointable is what a pointer can copy. keys is [sources, 1, items, width]. The other two are [sources, 1, 1, items]: the
// ids as floats, and what is added to the scores to hide the padding.
type pointable struct {
	keys, ids, mask *onnx.Value
}

// withCopying returns the logits of a pointer-generator (See et al., 2017), which KEPN's paper does not have. A gate
// shares the probability between the output layer and a pointer to the source's words and their synonyms. The last ids of
// the vocabulary are slots for the source's unknown words, and only the pointer gives those.
func (m *kepn) withCopying(n *net, target *sequence, draft, logits *onnx.Value, items pointable) *onnx.Value {
	hideSlots := make([]float32, m.a.Vocabulary)
	for id := m.a.Vocabulary - m.parts.CopySlots; id < m.a.Vocabulary; id++ {
		hideSlots[id] = maskedScore
	}
	generated := onnx.Softmax(onnx.Add(logits, n.Constant(onnx.Vector(hideSlots...))))

	queries := target.bySource.split(n.linear("pointer.query", draft, m.Model, m.Model, true), 1, m.Model)
	scores := onnx.Scale(onnx.MatMulT(queries, items.keys), 1/math.Sqrt(float64(m.Model)))
	weights := onnx.Softmax(onnx.Add(scores, items.mask))
	toRows := target.bySource.(anyWidth).toRows
	ids := onnx.Cast(toRows(onnx.Expand(items.ids, weights)), onnx.Int64)

	gate := onnx.Softmax(n.linear("pointer.gate", draft, m.Model, 2, true))
	share := func(i int64) *onnx.Value { return onnx.Sum(onnx.Slice(gate, 1, n.Ints(i), n.Ints(i+1)), 1) }
	mixed := onnx.AddAt(onnx.Mul(generated, share(0)), ids, onnx.Mul(toRows(weights), share(1)))
	return onnx.Log(onnx.Add(mixed, n.Scalar(leastProbability)))
}

// pointable returns the source's words and then, if the model reads them, their synonyms.
func (m *kepn) pointable(n *net, s synonymBatch) pointable {
	items := pointable{
		keys: n.source.own.split(n.linear("pointer.key", n.memory, m.Model, m.Model, false), 1, m.Model),
		ids:  onnx.Unsqueeze(onnx.Cast(n.sourceIDs, onnx.Float), 1, 2),
		mask: n.source.mask,
	}
	if m.parts.Synonyms {
		synonyms := m.pointableSynonyms(n, s, items.keys)
		items.keys = onnx.Concat(2, items.keys, synonyms.keys)
		items.ids = onnx.Concat(3, items.ids, synonyms.ids)
		items.mask = onnx.Concat(3, items.mask, synonyms.mask)
	}
	return pointable{
		n.fromEncoder("pointer.keys", items.keys),
		n.fromEncoder("pointer.ids", items.ids),
		n.fromEncoder("pointer.mask", items.mask),
	}
}

// pointableSynonyms gives a synonym the key of the word that it is for, plus one of its own. So where the decoder would copy
// a word, it weighs the word's synonyms too. Of a phrase it copies the first word.
func (m *kepn) pointableSynonyms(n *net, s synonymBatch, wordKeys *onnx.Value) pointable {
	keys := n.linear("pointer.synonym_key", n.matrix(s.vectors, m.Model), m.Model, m.Model, true)
	keys = onnx.ReshapeAs(keys, s.vectors)
	if m.parts.Positions {
		positions := onnx.Unsqueeze(s.positions, 1, 3)
		isFor := onnx.Cast(onnx.Equal(positions, onnx.Range(onnx.Dim(wordKeys, 2))), onnx.Float)
		keys = onnx.Add(keys, onnx.MatMul(isFor, wordKeys))
	}
	first := onnx.Cast(onnx.Slice(s.ids, 2, n.Ints(0), n.Ints(1)), onnx.Float)
	ids := onnx.Mul(onnx.Unsqueeze(onnx.Transpose(first, 0, 2, 1), 1), s.present)
	return pointable{keys, ids, onnx.Scale(onnx.Sub(n.Scalar(1), s.present), maskedScore)}
}
