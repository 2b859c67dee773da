package seq2seq

import (
	"math/rand/v2"
	"slices"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
)

// The inputs of a training graph, besides the encoder's and the weights.
const (
	targetIDs  = "decoder_input_ids"
	targetMask = "decoder_attention_mask"
	labelIDs   = "labels"
	lossScale  = "scale"
)

// Objective says what training minimises. The zero value is plain cross-entropy without dropout.
type Objective struct {
	Smoothing float64
	// Dropout is the rate in all places, or OwnDropout for the rates of the model's config.json.
	Dropout float64
	// Labelling is the share of KEPN's labelling loss, 1 - α in its equation 18.
	Labelling float64
}

// OwnDropout is a value of Objective.Dropout.
const OwnDropout = -1

// Training is the graph of a batch's loss. The weights are among its inputs.
type Training struct {
	// Logits has a row for each label of the batch, in order.
	Logits *onnx.Value
	// Loss is one number: the sum over the labels, times the scale that was given to Inputs. A label
	// that is predicted several times has the mean of its losses.
	Loss *onnx.Value
	// Parameters are the weights, by name.
	Parameters []*onnx.Value

	architecture *Architecture
	noise        *noise
}

// Training builds the graph of a batch's loss.
func (a *Architecture) Training(o Objective) *Training {
	n := newNet()
	n.noise, n.predictions = &noise{rate: o.Dropout}, a.predictions
	logits, batch := a.teacherForced(n)
	labels := batch.rows(n.Input(labelIDs, onnx.Int64, 2))
	repeated := onnx.Concat(0, slices.Repeat([]*onnx.Value{labels}, int(n.predictions))...)
	losses := onnx.CrossEntropy(logits, repeated, o.Smoothing)
	if n.predictions > 1 {
		logits = onnx.Slice(logits, 0, n.Ints(0), onnx.Dim(labels, 0))
		losses = onnx.Scale(losses, 1/float64(n.predictions))
	}
	t := &Training{architecture: a, noise: n.noise, Logits: logits.Named("logits")}
	loss := onnx.Sum(losses, 0)
	if o.Labelling == 1 {
		loss = a.labellingLoss(n)
	} else if o.Labelling > 0 {
		loss = onnx.Add(onnx.Scale(loss, 1-o.Labelling), onnx.Scale(a.labellingLoss(n), o.Labelling))
	}
	t.Loss = onnx.Mul(onnx.Flatten(loss), n.Input(lossScale, onnx.Float, 1)).Named("loss")
	t.Parameters = parameters(t.Loss)
	return t
}

// teacherForced adds the encoder, and the decoder over whole targets.
func (a *Architecture) teacherForced(n *net) (logits *onnx.Value, targets *padded) {
	a.encode(n)
	target, targets := n.sentences(n.Input(targetIDs, onnx.Int64, 2), n.Input(targetMask, onnx.Int64, 2), true)
	return a.family.decode(n, target), targets
}

// Gradients adds the loss's gradient for each of Parameters to the graph, and returns them.
func (t *Training) Gradients() []*onnx.Value {
	gradients := onnx.Gradients(t.Loss, t.Parameters...)
	for i, g := range gradients {
		g.Named("gradient." + t.Parameters[i].Name)
	}
	return gradients
}

// Pair is a source and its labels, each with the tokens that open and close it.
type Pair struct {
	Source, Labels []int64
	// These are KEPN's: the synonyms of the source's words, and for each word whether it has any.
	Synonyms    []Synonym `json:",omitempty"`
	Replaceable []bool    `json:",omitempty"`
}

// Inputs returns what a run of the graph needs, besides the weights. seed decides what is dropped.
func (t *Training) Inputs(batch []Pair, scale float64, seed uint64) map[string]onnx.Tensor {
	a := t.architecture
	inputs := a.inputs(batch)
	inputs[lossScale] = onnx.Vector(float32(scale))
	if t.noise.places > 0 {
		length := a.streams * max(inputs[SourceIDs].Shape[1], inputs[targetIDs].Shape[1])
		inputs[noiseInput] = t.noise.draw(int64(len(batch))*length*max(a.widest, a.heads*length), rand.NewPCG(seed, 3))
	}
	return inputs
}

func (a *Architecture) inputs(batch []Pair) map[string]onnx.Tensor {
	var synonyms [][]Synonym
	var replaceable []bool
	var sources, targets, labels [][]int64
	for _, pair := range batch {
		sources = append(sources, pair.Source)
		labels = append(labels, pair.Labels)
		targets = append(targets, append([]int64{a.Start}, pair.Labels[:len(pair.Labels)-1]...))
		synonyms = append(synonyms, pair.Synonyms)
		replaceable = append(replaceable, pair.Replaceable...)
	}
	inputs := map[string]onnx.Tensor{}
	inputs[SourceIDs], inputs[SourceMask] = Padded(sources, a.Pad, 1)
	inputs[targetIDs], inputs[targetMask] = Padded(targets, a.Pad, 1)
	inputs[labelIDs], _ = Padded(labels, a.Pad, 1)
	if a.Synonyms {
		inputs[SynonymIDs], inputs[SynonymPositions] = PaddedSynonyms(synonyms)
		inputs[replaceableInput] = onnx.Vector(replaceable...)
	}
	return inputs
}

// Padded returns sequences as a matrix of ids and its mask. The length of a row is rounded up to a multiple.
func Padded(sequences [][]int64, pad int64, multiple int) (ids, mask onnx.Tensor) {
	length := 0
	for _, s := range sequences {
		length = max(length, roundUp(len(s), multiple))
	}
	flat := slices.Repeat([]int64{pad}, len(sequences)*length)
	present := make([]int64, len(flat))
	for i, s := range sequences {
		for j, id := range s {
			flat[i*length+j], present[i*length+j] = id, 1
		}
	}
	shape := []int64{int64(len(sequences)), int64(length)}
	return onnx.Tensor{Shape: shape, Data: flat}, onnx.Tensor{Shape: shape, Data: present}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
