package seq2seq

import "github.com/phrasemill/phrasemill/internal/nn/onnx"

// bartOffset is the row of the first position. The rows before it are unused.
const bartOffset = 2

// newBART makes the model of Lewis et al. (2020): a Transformer that learns its positions, and
// normalises their sum with the tokens.
func newBART(a *Architecture, config []byte) (family, error) {
	m, err := parseTransformer(a, config, "BartForConditionalGeneration")
	if err != nil {
		return nil, err
	}
	a.Vocabulary, a.Start, a.End, a.Pad, a.LearningRate = 50265, 2, 2, 1, 5e-5
	m.place = func(n *net, in stack, s *sequence, x *onnx.Value) *onnx.Value {
		table := n.Weight(in.name+"embed_positions.weight", bartOffset+m.Positions, m.Model)
		return m.norm(n, in.name+"layernorm_embedding", onnx.Add(x, onnx.Gather(table, onnx.Add(s.positions, n.Int(bartOffset)))))
	}
	return m, nil
}
