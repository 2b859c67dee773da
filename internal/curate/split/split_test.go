package split

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"
)

// pair names its sentences by number.
type pair [2]int

type answer struct {
	split Split
	cause Cause
}

func identity(sentence int) xxh3.Uint128 { return xxh3.HashString128(strconv.Itoa(sentence)) }

func placeAll(s *Splitter, pairs []pair) []answer {
	answers := make([]answer, len(pairs))
	for i, p := range pairs {
		answers[i].split, answers[i].cause = s.Place(Pair{Source: identity(p[0]), Target: identity(p[1])})
	}
	return answers
}

func keptCounts(answers []answer) (counts [splits]int, total int) {
	for _, a := range answers {
		if a.cause == "" {
			counts[a.split]++
			total++
		}
	}
	return counts, total
}

// randomPairs draws pairs within topics, of which a few are far larger than the rest.
func randomPairs(rng *rand.Rand, count int) []pair {
	pairs := make([]pair, count)
	for i := range pairs {
		topic := int(math.Pow(rng.Float64(), 4) * float64(count))
		size := 3 + count/10/(topic+1)
		pairs[i] = pair{topic*count + rng.IntN(size), topic*count + rng.IntN(size)}
	}
	return pairs
}

// naiveSplitter labels each sentence with its cluster, and counts a cluster's pairs anew each time.
type naiveSplitter struct {
	cluster map[int]int
	split   map[int]Split
	kept    []pair
}

func (n *naiveSplitter) place(p pair, split Split) Cause {
	touched := map[int]bool{}
	for _, sentence := range p {
		if own, ok := n.split[sentence]; ok && own != split {
			return Bridge
		} else if ok {
			touched[n.cluster[sentence]] = true
		}
	}
	inCluster, inSplit := 0, 0
	for _, earlier := range n.kept {
		if touched[n.cluster[earlier[0]]] {
			inCluster++
		}
		if n.split[earlier[0]] == split {
			inSplit++
		}
	}
	if split != Train && inCluster >= max(minHeldOutPairs, inSplit/heldOutParts) {
		return HeldOutFull
	}
	n.kept = append(n.kept, p)
	for sentence, cluster := range n.cluster {
		if touched[cluster] {
			n.cluster[sentence] = len(n.kept)
		}
	}
	for _, sentence := range p {
		n.cluster[sentence], n.split[sentence] = len(n.kept), split
	}
	return ""
}

func TestPlacesAgreeWithNaiveClusters(t *testing.T) {
	causes := map[Cause]int{}
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := New(Config{rng.Float64() / 3, rng.Float64() / 3, seed})
		pairs := randomPairs(rng, 300)
		naive := naiveSplitter{cluster: map[int]int{}, split: map[int]Split{}}
		for i, got := range placeAll(s, pairs) {
			if want := naive.place(pairs[i], got.split); got.cause != want {
				t.Fatalf("seed %d, pair %d: got %v, want %q", seed, i, got, want)
			}
			causes[got.cause]++
		}
		for _, a := range naive.kept {
			for _, b := range naive.kept {
				if naive.split[a[0]] != Train || naive.split[b[1]] != Train {
					continue
				}
				if got := s.Cluster(identity(a[0])) == s.Cluster(identity(b[1])); got != (naive.cluster[a[0]] == naive.cluster[b[1]]) {
					t.Fatalf("seed %d: for %v and %v, being in one cluster is %v", seed, a, b, got)
				}
			}
		}
	}
	if len(causes) != 3 {
		t.Errorf("some outcome never came up: %v", causes)
	}
}

func TestTheSeedAndTheEarlierPairsAloneDecide(t *testing.T) {
	pairs := randomPairs(rand.New(rand.NewPCG(1, 2)), 3000)
	config := Config{DevShare: 0.1, TestShare: 0.1, Seed: 7}
	whole := placeAll(New(config), pairs)
	if !slices.Equal(placeAll(New(config), pairs[:2000]), whole[:2000]) {
		t.Error("appended pairs moved earlier ones")
	}
	config.Seed++
	if slices.Equal(placeAll(New(config), pairs), whole) {
		t.Error("the seed changes nothing")
	}
}

func TestAppendingToOneInputTakesNoSentenceOfAnotherIntoTraining(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	first, second := randomPairs(rng, 2000), randomPairs(rng, 2000)
	splitsOfSentences := func(first []pair) map[int]Split {
		s := New(Config{DevShare: 0.05, TestShare: 0.1})
		answers := placeAll(s, first)
		s.StartInput()
		answers = append(answers, placeAll(s, second)...)
		splitOf := map[int]Split{}
		for i, p := range slices.Concat(first, second) {
			reserved := s.Reserved(identity(p[0])) || s.Reserved(identity(p[1]))
			if answers[i].cause != "" || (answers[i].split == Train && reserved) {
				continue
			}
			for _, sentence := range p {
				if earlier, ok := splitOf[sentence]; ok && earlier != answers[i].split {
					t.Fatalf("sentence %d is in two splits", sentence)
				}
				splitOf[sentence] = answers[i].split
			}
		}
		return splitOf
	}
	// The first input gains new pairs, and copies of the second's.
	before, after := splitsOfSentences(first[:500]), splitsOfSentences(slices.Concat(first, second[:1000]))
	heldOut := 0
	for sentence, split := range before {
		if now, kept := after[sentence]; split != Train && kept {
			heldOut++
			if now == Train {
				t.Errorf("sentence %d moved to training", sentence)
			}
		}
	}
	if heldOut < 100 {
		t.Errorf("only %d sentences were held out", heldOut)
	}
}

func TestAGroupHasOneSplitAndCountsAsOneCluster(t *testing.T) {
	s := New(Config{TestShare: 0.5})
	heldOut := 0
	for group := range 20 {
		var answers []answer
		for i := range 30 {
			first := 100*group + 2*i
			split, cause := s.Place(Pair{identity(first), identity(first + 1), strconv.Itoa(group)})
			answers = append(answers, answer{split, cause})
		}
		counts, _ := keptCounts(answers)
		if counts != [splits]int{Train: 30} && counts != [splits]int{Test: minHeldOutPairs} {
			t.Errorf("group %d has the pairs %v", group, counts)
		}
		heldOut += min(counts[Test], 1)
	}
	if heldOut < 5 || heldOut > 15 {
		t.Errorf("%d of 20 groups are held out", heldOut)
	}
}

func TestSharesAreMetThoughClustersGrow(t *testing.T) {
	for seed, share := range []float64{0, 0.02, 0.1, 0.3} {
		pairs := randomPairs(rand.New(rand.NewPCG(uint64(seed), 4)), 30000)
		counts, total := keptCounts(placeAll(New(Config{DevShare: share / 2, TestShare: share}), pairs))
		for split, want := range map[Split]float64{Dev: share / 2, Test: share} {
			if got := float64(counts[split]) / float64(total); math.Abs(got-want) > want/10 {
				t.Errorf("split %d has %.4f of the pairs, not %.4f", split, got, want)
			}
		}
	}
}

func TestAGiantClusterCannotTakeOverAHeldOutSplit(t *testing.T) {
	var pairs []pair
	for i := 1; i <= 2000; i++ {
		pairs = append(pairs, pair{0, 3 * i}, pair{3*i + 1, 3*i + 2})
	}
	heldOut := 0
	for seed := range uint64(30) {
		answers := placeAll(New(Config{TestShare: 0.2, Seed: seed}), pairs)
		if answers[0].split != Test {
			continue
		}
		heldOut++
		fromGiant := 0
		for i := 0; i < len(pairs); i += 2 {
			if answers[i].cause == "" {
				fromGiant++
			}
		}
		if counts, _ := keptCounts(answers); fromGiant > counts[Test]/20 {
			t.Errorf("seed %d: one cluster has %d of %d test pairs", seed, fromGiant, counts[Test])
		}
	}
	if heldOut == 0 {
		t.Error("no seed held the giant cluster out")
	}
}
