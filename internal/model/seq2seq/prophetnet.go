package seq2seq

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// prophetNet is the model of Qi et al. (2020). Its decoder has a main stream, which reads the
// tokens, and predicting streams, which read the main stream and give the logits. All share one set
// of weights. Predicting stream k names each label without seeing the k-1 tokens before it, which
// is to predict k tokens ahead.
//
// States hold the rows of each stream in turn, the main one first.
type prophetNet struct {
	sublayers
	Model         int64 `json:"hidden_size"`
	EncoderLayers int64 `json:"num_encoder_layers"`
	DecoderLayers int64 `json:"num_decoder_layers"`
	EncoderHeads  int64 `json:"num_encoder_attention_heads"`
	DecoderHeads  int64 `json:"num_decoder_attention_heads"`
	Ngram         int64 `json:"ngram"`
	NextOnly      bool  `json:"disable_ngram_loss"`
	Buckets       int64 `json:"num_buckets"`
	MaxDistance   int64 `json:"relative_max_distance"`
	Cross         bool  `json:"add_cross_attention"`
	Pad           int64 `json:"pad_token_id"`
}

const maxNgram = 8

func newProphetNet(a *Architecture, config []byte) (family, error) {
	m := &prophetNet{
		Model: 1024, EncoderLayers: 12, DecoderLayers: 12, EncoderHeads: 16, DecoderHeads: 16,
		Ngram: 2, Buckets: 32, MaxDistance: 128, Cross: true,
		sublayers: sublayers{
			EncoderInner: 4096, DecoderInner: 4096, Positions: 512, Activation: "gelu",
			Dropout: 0.1, AttentionDropout: 0.1, InnerDropout: 0.1, Tied: true, a: a,
		},
	}
	if err := json.Unmarshal(config, m); err != nil {
		return nil, err
	}
	m.model = m.Model
	m.encoder = stack{layers: m.EncoderLayers, heads: m.EncoderHeads}
	m.decoder = stack{layers: m.DecoderLayers, heads: m.DecoderHeads}
	m.names = weightNames{
		root: "prophetnet.", embedding: "word_embeddings.weight", copies: "word_embeddings.weight",
		projections: [3]string{".query_proj", ".key_proj", ".value_proj"}, cross: "cross_attn",
		widen: "feed_forward.intermediate", narrow: "feed_forward.output", lastNorm: "feed_forward_layer_norm",
	}
	err := cmp.Or(m.complete("ProphetNetForConditionalGeneration"),
		checkSizes("predicting streams", maxNgram, m.Ngram), checkBuckets(m.Buckets, m.MaxDistance))
	switch {
	case err != nil:
		return nil, err
	case m.Positions < 3:
		return nil, unsupported("max_position_embeddings", m.Positions)
	case !m.Cross:
		return nil, unsupported("add_cross_attention", false)
	case m.Pad != 0: // Transformers counts positions from this id, and cannot generate with another.
		return nil, unsupported("pad_token_id", m.Pad)
	}
	if !m.NextOnly {
		a.predictions = m.Ngram
	}
	a.TokenIDs = TokenIDs{Vocabulary: 30522, End: 2}
	a.LearningRate, a.streams = 1e-4, 1+a.predictions
	// Positions count from 1, and a predicting stream stands one further.
	a.Longest = int(m.Positions) - 2
	return m, nil
}

func (m *prophetNet) encode(n *net, source *sequence) *onnx.Value {
	x := onnx.Add(m.tokens(n, source), m.position(n, m.encoder, source, 1))
	return m.encoderLayers(n, source, m.normaliseEmbeddings(n, m.encoder, x))
}

func (m *prophetNet) decode(n *net, target *sequence) *onnx.Value {
	x := m.embedStreams(n, target)
	view := m.view(n, target)
	for i := range m.decoder.layers {
		x = m.streamAttention(n, i, target, view, x)
		x = m.crossAttention(n, i, &sequence{bySource: streams{n, target.bySource, 1 + n.predictions}}, x)
		x = m.feedForward(n, m.decoder, i, x)
	}
	return m.logits(n, onnx.Slice(x, 0, onnx.Dim(target.ids, 0), onnx.Dim(x, 0)))
}

// embedStreams starts the main stream from the tokens, and each other from a vector of its own.
func (m *prophetNet) embedStreams(n *net, target *sequence) *onnx.Value {
	parts := []*onnx.Value{onnx.Add(m.tokens(n, target), m.position(n, m.decoder, target, 1))}
	starts := n.Weight(m.decoder.name+"ngram_embeddings.weight", m.Ngram, m.Model)
	next := m.position(n, m.decoder, target, 2)
	for k := range n.predictions {
		// In checkpoints the first stream's vector is the last row.
		parts = append(parts, onnx.Add(next, onnx.Gather(starts, n.Int((k+m.Ngram-1)%m.Ngram))))
	}
	return m.normaliseEmbeddings(n, m.decoder, onnx.Concat(0, parts...))
}

func (m *prophetNet) position(n *net, in stack, s *sequence, offset int64) *onnx.Value {
	table := n.Weight(in.name+"position_embeddings.weight", m.Positions, m.Model)
	return onnx.Gather(table, onnx.Add(s.positions, n.Int(offset)))
}

func (m *prophetNet) normaliseEmbeddings(n *net, in stack, x *onnx.Value) *onnx.Value {
	return n.dropout(m.norm(n, in.name+"embeddings_layer_norm", x), m.Dropout)
}

// streamView relates the queries of all streams to their keys: first the main stream's of all tokens
// so far, and then those of the predicting streams. Both fields are [queries, keys].
type streamView struct{ mask, buckets *onnx.Value }

// view lets a query see a beginning of the main stream, which is never empty, and itself.
func (m *prophetNet) view(n *net, target *sequence) streamView {
	lastSeen := []*onnx.Value{target.queries}
	var ahead []*onnx.Value // These are the positions of the predicting streams.
	for k := range n.predictions {
		lastSeen = append(lastSeen, onnx.Clip(onnx.Sub(target.queries, n.Int(k)), 0, math.MaxInt32))
		ahead = append(ahead, onnx.Add(target.queries, n.Int(1)))
	}
	withAhead := func(main *onnx.Value) *onnx.Value {
		return onnx.Concat(0, slices.Concat([]*onnx.Value{main}, ahead)...)
	}
	all := &sequence{queries: withAhead(target.queries), keys: withAhead(target.keys)}
	later := onnx.Less(onnx.Unsqueeze(onnx.Concat(0, lastSeen...), 1), target.keys)
	row := onnx.Range(onnx.Dim(all.queries, 0))
	apart := onnx.Sub(onnx.Unsqueeze(row, 1), onnx.Slice(row, 0, onnx.Dim(target.queries, 0), onnx.Dim(row, 0)))
	unseen := onnx.Concat(1, later, onnx.Less(n.Int(0), onnx.Mul(apart, apart)))
	return streamView{maskOf(unseen), n.buckets(all.distances(), m.Buckets, m.MaxDistance, false)}
}

// streamAttention is the paper's n-stream self-attention. Only the main stream is remembered.
func (m *prophetNet) streamAttention(n *net, i int64, target *sequence, view streamView, x *onnx.Value) *onnx.Value {
	a := m.attention(n, m.decoder, m.decoder.layer(i)+"self_attn")
	all := streams{n, target.own, 1 + n.predictions}
	// Where T5 has a table of scores by bucket, here each query computes its own.
	scores := n.linear(a.name+".relative_pos_embeddings", x, m.Model, m.Buckets*a.heads, true)
	scores = onnx.Transpose(onnx.Reshape(scores, n.Ints(-1), n.Ints(m.Buckets), n.Ints(a.heads)), 0, 2, 1)
	scores = all.split(n.matrix(scores, a.heads*m.Buckets), a.heads, m.Buckets)
	bias := onnx.Add(onnx.Pick(scores, view.buckets), view.mask)

	part := func(name string, r role) *onnx.Value {
		each := all.splitEach(a.project(r, x), a.heads, a.width)
		each[0] = target.remember(a.name+name, each[0])
		return onnx.Concat(2, each...)
	}
	y := n.attend(a, all.split(a.project(query, x), a.heads, a.width), part(".key", key), part(".value", value), bias)
	return m.endAttention(n, a, x, all.join(y, a.heads, a.width))
}

// streams is a grouping of several streams' rows. In each group, one stream's tokens follow another's.
type streams struct {
	n     *net
	one   grouping
	count int64
}

func (s streams) splitEach(x *onnx.Value, heads, width int64) []*onnx.Value {
	parts := s.cut(x, 0)
	for i, part := range parts {
		parts[i] = s.one.split(part, heads, width)
	}
	return parts
}

func (s streams) split(x *onnx.Value, heads, width int64) *onnx.Value {
	return onnx.Concat(2, s.splitEach(x, heads, width)...)
}

func (s streams) join(x *onnx.Value, heads, width int64) *onnx.Value {
	parts := s.cut(x, 2)
	for i, part := range parts {
		parts[i] = s.one.join(part, heads, width)
	}
	return onnx.Concat(0, parts...)
}

// cut divides an axis evenly among the streams.
func (s streams) cut(x *onnx.Value, axis int) (parts []*onnx.Value) {
	length := onnx.Div(onnx.Dim(x, axis), s.n.Int(s.count))
	for i := range s.count {
		parts = append(parts, onnx.Slice(x, axis, onnx.Mul(length, s.n.Int(i)), onnx.Mul(length, s.n.Int(i+1))))
	}
	return parts
}
