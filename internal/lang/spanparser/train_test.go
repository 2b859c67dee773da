package spanparser

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
	"github.com/phrasemill/phrasemill/syntax"
)

var lessons = []string{
	"(ROOT (S (NP (PRP She)) (VP (VBZ reads) (NP (DT a) (NN book))) (. .)))",
	"(ROOT (SBARQ (WHNP (WP Who)) (SQ (VP (VBZ reads) (NP (NP (DT a) (NN book)) (PP (IN of) (NP (NNS poems)))))) (. ?)))",
	"(ROOT (S (VP (VB Book) (NP (DT a) (NN room)) (PP (IN for) (NP (NN tonight))))))",
	"(ROOT (INTJ (UH Yes)))",
}

func lessonBank(t testing.TB, repeats int) (*Treebank, [][]string) {
	t.Helper()
	var bank Treebank
	var sentences [][]string
	for i := range repeats * len(lessons) {
		tree, err := syntax.ParseTree(lessons[i%len(lessons)])
		if err != nil || !bank.Add(tree) {
			t.Fatal(err)
		}
		sentences = append(sentences, tree.Words())
	}
	return &bank, sentences[:len(lessons)]
}

var tinyShape = shape{Input: 16, State: 16, Hidden: 16, Layers: 2}

// tinyModel is the file of a small network that has learnt the lessons.
func tinyModel(t testing.TB) []byte {
	t.Helper()
	bank, _ := lessonBank(t, minChainCount)
	trainer := newTrainer(bank, tinyShape, Training{Seed: 1})
	const steps = 400
	for step := range steps {
		trainer.step([]example{bank.examples[1], bank.examples[0], bank.examples[2], bank.examples[3]}, float64(step)/steps/4)
	}
	file, err := trainer.modelFile()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestLearnsItsLessonsThroughAModelFile(t *testing.T) {
	model, err := Load(tinyModel(t))
	if err != nil {
		t.Fatal(err)
	}
	_, sentences := lessonBank(t, 1)
	trees, err := model.Parse(t.Context(), sentences)
	if err != nil {
		t.Fatal(err)
	}
	for i, tree := range trees {
		if tree.String() != lessons[i] {
			t.Errorf("got  %s\nwant %s", tree, lessons[i])
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	bank, _ := lessonBank(t, minChainCount)
	trainer := newTrainer(bank, tinyShape, Training{Seed: 2})
	trainer.randomize(trainer.vectors, 0.5)
	l, batch := trainer.learners[0], []example{bank.examples[1], bank.examples[0], bank.examples[3]}
	loss := func() float64 {
		l.rng, l.loss, trainer.used[0] = rand.New(rand.NewPCG(3, 4)), 0, nil
		for _, w := range trainer.network.all {
			w.pack()
		}
		trainer.embed(0, batch)
		l.learn(batch)
		return l.loss
	}
	loss()
	var gradients [][]float32
	for _, g := range l.gradients {
		gradients = append(gradients, append([]float32{}, g.Data...))
	}
	dVectors := make([]float32, len(trainer.vectors.Data))
	for _, u := range trainer.used[0] {
		for j, g := range l.dInput.Row(int(u.row)) {
			dVectors[int(u.vector)*trainer.vectors.Stride+j] += g
		}
	}
	// A step along the gradient must change the loss by the gradient's length.
	check := func(name int, weights, gradient []float32) {
		var length float64
		for _, g := range gradient {
			length = math.Hypot(length, float64(g))
		}
		const step = 2e-3
		move := func(by float64) {
			for i, g := range gradient {
				weights[i] += float32(by * float64(g) / length)
			}
		}
		move(step)
		above := loss()
		move(-2 * step)
		below := loss()
		move(step)
		if slope := (above - below) / (2 * step); !(math.Abs(slope-length) < 0.03*length) {
			t.Errorf("matrix %d: the gradient's length is %g, and the slope along it %g", name, length, slope)
		}
	}
	for i, w := range trainer.network.all {
		check(i, w.weights.Data, gradients[i])
	}
	check(-1, trainer.vectors.Data, dVectors)
}

// A word that training never saw keeps its pretrained vector, and one that it saw gets the sum of both.
func TestAModelFileHasOneVectorAWord(t *testing.T) {
	bank, _ := lessonBank(t, minChainCount)
	ones := slices.Repeat([]float32{1}, tinyShape.Input)
	trainer := newTrainer(bank, tinyShape, Training{Vectors: map[string][]float32{"book": ones, "zebra": ones}})
	file, err := trainer.modelFile()
	if err != nil {
		t.Fatal(err)
	}
	model, err := Load(file)
	if err != nil || model.Features != trainer.learnt+1 {
		t.Fatalf("%v, or not one more vector than the %d learnt ones", err, trainer.learnt)
	}
	for _, f := range appendFeatures(nil, []string{"book", "zebra"}, false) {
		got, want := make([]float32, tinyShape.Input), make([]float32, tinyShape.Input)
		model.embed(got, &f)
		for _, key := range f {
			if row, ok := trainer.rows[key]; ok {
				matrix.AddScaled(want, trainer.vectors.Row(int(row)), 1)
			}
		}
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.01 }) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
}

func TestSentencesAreParsedApart(t *testing.T) {
	model, err := Load(tinyModel(t))
	if err != nil {
		t.Fatal(err)
	}
	_, sentences := lessonBank(t, 1)
	trees, err := model.Parse(t.Context(), [][]string{sentences[3], slices.Concat(sentences[:3]...), sentences[0]})
	if err != nil {
		t.Fatal(err)
	}
	joined := strings.ReplaceAll(strings.Join(lessons[:3], ""), ")(ROOT", "")
	for i, want := range []string{lessons[3], joined, lessons[0]} {
		if trees[i].String() != want {
			t.Errorf("got  %s\nwant %s", trees[i], want)
		}
	}
}

func TestTrainingIsRepeatable(t *testing.T) {
	train := func(seed uint64) (file []byte) {
		bank, _ := lessonBank(t, 3)
		err := Train(t.Context(), bank, Training{Epochs: 2, Seed: seed, Epoch: func(_ int, _ float64, f []byte) error { file = f; return nil }})
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	if first := train(1); !bytes.Equal(first, train(1)) || bytes.Equal(first, train(2)) {
		t.Error("the model is not a function of the seed")
	}
}

func TestATreeDoesNotDependOnItsBatch(t *testing.T) {
	model, err := Load(tinyModel(t))
	if err != nil {
		t.Fatal(err)
	}
	rng, words := rand.New(rand.NewPCG(5, 6)), strings.Fields("She reads a book of poems for tonight ( ) ? , 1984 zebras 🙂")
	sentences := make([][]string, 150)
	for i := range sentences {
		for range 1 + rng.IntN(1+i) {
			sentences[i] = append(sentences[i], words[rng.IntN(len(words))])
		}
	}
	together, err := model.Parse(t.Context(), sentences)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i := range sentences {
		group.Go(func() {
			alone, err := model.Parse(t.Context(), sentences[i:i+1])
			if err != nil || alone[0].String() != together[i].String() || strings.Join(alone[0].Words(), " ") != strings.Join(sentences[i], " ") {
				t.Errorf("%q: alone %v, in a batch %v, %v", sentences[i], alone, together[i], err)
			}
		})
	}
	group.Wait()
}

func TestLoadRefusesDamage(t *testing.T) {
	file := tinyModel(t)
	for at := 0; at < len(file); at += 1 + at/8 {
		changed := bytes.Clone(file)
		changed[at] ^= 0x10
		for _, damaged := range [][]byte{changed, file[:at]} {
			if _, err := Load(damaged); err == nil {
				t.Fatalf("a model damaged at byte %d was loaded", at)
			}
		}
	}
	file[len(magic)] = formatVersion + 1
	if _, err := Load(file); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestReadVectors(t *testing.T) {
	row := func(word, x string) string { return word + strings.Repeat(" "+x, VectorSize) + "\n" }
	vectors, err := ReadVectors("v.txt", strings.NewReader(row("The", "0.5")+"\n"+row("the", "2")))
	if err != nil || len(vectors) != 1 || vectors["the"][VectorSize-1] != 0.5 {
		t.Errorf("got %v, %v", vectors, err)
	}
	for _, bad := range []string{"a 1 2 3\n", row("a", "NaN"), row("a", "x")} {
		if _, err := ReadVectors("v.txt", strings.NewReader(row("b", "1")+bad)); err == nil || !strings.HasPrefix(err.Error(), "v.txt:2: ") {
			t.Errorf("%.12q gave %v", bad, err)
		}
	}
}
