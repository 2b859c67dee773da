package spanparser

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
)

// VectorSize is the length of a word's vector.
const VectorSize = 96

const (
	lanes         = 2   // shares of a batch that are computed at once; fixed, so that cores do not change the model
	laneWords     = 500 // in a share
	peakRate      = 3e-3
	warmUpSteps   = 100
	dropout       = 1.0 / 8
	lowerCaseRate = 0.5
	noPeriodRate  = 0.2
	// A word is hidden with the chance rareWord/(rareWord+count), so that affixes learn to stand in.
	rareWord     = 2.0
	noVectorRate = 0.05
	vectorScale  = 0.4
)

// Training says how to train.
type Training struct {
	Epochs int
	Seed   uint64
	// Vectors holds pretrained vectors of VectorSize for lower-case words. It may be nil.
	Vectors map[string][]float32
	// Progress, if set, is told of each few trees that were learnt from.
	Progress func(trees int)
	// Epoch gets the model file after each epoch, with the mean loss for a word.
	Epoch func(epoch int, loss float64, file []byte) error
}

type trainer struct {
	header
	bank     *Treebank
	rng      *rand.Rand
	network  *network
	keys     []feature
	rows     map[feature]int32
	counts   map[feature]int
	learnt   int       // the vectors after these are pretrained
	owners   []feature // the word of each pretrained vector
	vectors  matrix.Matrix
	learners [lanes]*learner
	used     [lanes][]use
	adam     *adam
}

// use records that a learnt vector went into a row of a pass's input.
type use struct {
	vector, row int32
}

// Train trains a model on a treebank. The same trees and settings give the same model on one kind
// of processor.
func Train(ctx context.Context, bank *Treebank, config Training) error {
	t := newTrainer(bank, shape{Input: VectorSize, State: 128, Hidden: 128, Layers: 3}, config)
	for epoch := range config.Epochs {
		batches := t.batches()
		var words, loss float64
		for i, examples := range batches {
			if err := ctx.Err(); err != nil {
				return err
			}
			done := (float64(epoch) + float64(i)/float64(len(batches))) / float64(config.Epochs)
			loss += t.step(examples, done)
			for _, e := range examples {
				words += float64(len(e.words))
			}
			if config.Progress != nil {
				config.Progress(len(examples))
			}
		}
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return errors.New("the loss is not finite")
		}
		file, err := t.modelFile()
		if err != nil {
			return err
		}
		if err := config.Epoch(epoch+1, loss/words, file); err != nil {
			return err
		}
	}
	return nil
}

func newTrainer(bank *Treebank, s shape, config Training) *trainer {
	t := &trainer{bank: bank, rng: rand.New(rand.NewPCG(config.Seed, 0)), rows: map[feature]int32{}}
	t.keys, t.counts = bank.commonFeatures()
	t.learnt = len(t.keys)
	t.vectors = matrix.New(t.learnt+len(config.Vectors), s.Input)
	t.randomize(t.vectors.Block(0, 0, t.learnt, s.Input), 0.05)
	for _, word := range slices.Sorted(maps.Keys(config.Vectors)) {
		form, _ := appendForm(nil, word)
		matrix.AddScaled(t.vectors.Row(len(t.keys)), config.Vectors[word], vectorScale)
		t.keys = append(t.keys, hash(vectorFeature, form))
		t.owners = append(t.owners, hash(wordFeature, form))
	}
	for row, key := range t.keys {
		t.rows[key] = int32(row)
	}

	chains, places := bank.commonChains()
	t.header = header{Version: formatVersion, Shape: s, Tags: bank.tags.list, Chains: chains}
	t.network = newNetwork(t.header)
	for _, l := range t.network.all {
		t.randomize(l.matrix(), 0.7/math.Sqrt(float64(l.inputs())))
		l.pack()
	}
	for lane := range t.learners {
		t.learners[lane] = newLearner(t.network, places, rand.New(rand.NewPCG(config.Seed, uint64(lane+1))))
		t.learners[lane].dropout = dropout
	}
	t.adam = newAdam(t.network, t.learnt)
	return t
}

func (t *trainer) randomize(m matrix.Matrix, deviation float64) {
	for i := range m.Rows {
		for j := range m.Cols {
			m.Row(i)[j] = float32(t.rng.NormFloat64() * deviation)
		}
	}
}

func (l *linear) pack() {
	l.packed.Pack(l.matrix())
	l.transposed.PackTransposed(l.matrix())
}

// modelFile encodes the model. A word's pretrained vector goes into its learnt one, since parsing only needs their sum.
func (t *trainer) modelFile() ([]byte, error) {
	keys := slices.Clone(t.keys[:t.learnt])
	vectors := matrix.New(t.vectors.Rows, t.vectors.Cols)
	copy(vectors.Data, t.vectors.Data[:t.learnt*t.vectors.Stride])
	for i, word := range t.owners {
		row, ok := t.rows[word]
		if !ok {
			row, keys = int32(len(keys)), append(keys, word)
		}
		matrix.AddScaled(vectors.Row(int(row)), t.vectors.Row(t.learnt+i), 1)
	}
	t.Features, vectors.Rows = len(keys), len(keys)
	return encode(t.header, keys, vectors, t.network)
}

// batches deals an epoch's examples into shuffled batches of sentences of about one length.
func (t *trainer) batches() [][]example {
	examples := slices.Clone(t.bank.examples)
	t.rng.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	for i, e := range examples {
		if t.rng.Float64() < noPeriodRate {
			examples[i] = t.bank.unpunctuated(e)
		}
	}
	var batches [][]example
	for pool := range slices.Chunk(examples, 2000) {
		slices.SortStableFunc(pool, func(a, b example) int { return cmp.Compare(len(b.words), len(a.words)) })
		for len(pool) > 0 {
			size := min(len(pool), lanes*sentencesIn(laneWords, len(pool[0].words)))
			batches = append(batches, pool[:size])
			pool = pool[size:]
		}
	}
	t.rng.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}

// step learns from a batch, when the share done of the training is behind, and returns its loss.
func (t *trainer) step(examples []example, done float64) (loss float64) {
	var shares [lanes][]example
	for i, e := range examples {
		shares[i%lanes] = append(shares[i%lanes], e)
	}
	inLanes(func(lane int) {
		t.learners[lane].loss, t.used[lane] = 0, t.used[lane][:0]
		if len(shares[lane]) > 0 {
			t.embed(lane, shares[lane])
			t.learners[lane].learn(shares[lane])
		}
	})
	for lane, l := range t.learners {
		loss += l.loss
		for _, u := range t.used[lane] {
			t.adam.addVectorGradient(u.vector, l.dInput.Row(int(u.row)))
		}
	}

	t.adam.startStep(peakRate * min(float64(t.adam.steps+1)/warmUpSteps, 1, 1.5*(1-done)))
	t.adam.updateVectors(t.vectors)
	inLanes(func(lane int) {
		for _, w := range t.network.all {
			// Each direction of a layer has two matrices, so this gives the lanes equal work.
			if w.id/2%lanes == lane {
				t.update(w)
			}
		}
	})
	return loss
}

func inLanes(work func(lane int)) {
	var group sync.WaitGroup
	for lane := range lanes {
		group.Go(func() { work(lane) })
	}
	group.Wait()
}

// update moves w against the sum of its gradients, and clears them.
func (t *trainer) update(w *linear) {
	sum := t.learners[0].gradients[w.id].Data
	for _, l := range t.learners[1:] {
		matrix.AddScaled(sum, l.gradients[w.id].Data, 1)
		clear(l.gradients[w.id].Data)
	}
	t.adam.updateWeights(w, sum)
	clear(sum)
	w.pack()
}

// embed lays a batch out in a lane, with case and words hidden at random.
func (t *trainer) embed(lane int, examples []example) {
	l := t.learners[lane]
	l.lengths = l.lengths[:0]
	for _, e := range examples {
		l.lengths = append(l.lengths, len(e.words))
	}
	l.layOut(l.Input)
	var all []features
	for s, e := range examples {
		all = appendFeatures(all[:0], e.words, l.rng.Float64() < lowerCaseRate)
		for at, f := range all {
			if l.rng.Float64()*(rareWord+float64(t.counts[f[wordFeature]])) < rareWord {
				f[wordFeature] = 0
			}
			if l.rng.Float64() < noVectorRate {
				f[vectorFeature] = 0
			}
			row := l.wordRow(s, at)
			for _, key := range f {
				vector, ok := t.rows[key]
				if !ok {
					continue
				}
				matrix.AddScaled(l.input.Row(row), t.vectors.Row(int(vector)), 1)
				if int(vector) < t.learnt {
					t.used[lane] = append(t.used[lane], use{vector, int32(row)})
				}
			}
		}
	}
}
