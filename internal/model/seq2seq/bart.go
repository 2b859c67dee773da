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
	a.TokenIDs = TokenIDs{Vocabulary: 50265, Start: 2, End: 2, Pad: 1}
	a.LearningRate = 5e-5
	m.place = func(n *net, in stack, s *sequence, x *onnx.Value) *onnx.Value {
		table := n.Weight(in.name+"embed_positions.weight", bartOffset+m.Positions, m.Model)
		x = onnx.Add(x, onnx.Gather(table, onnx.Add(s.positions, n.Int(bartOffset))))
		return m.norm(n, in.name+"layernorm_embedding", x)
	}
	return m, nil
}
