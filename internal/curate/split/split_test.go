package split

import (
	"fmt"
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
		answers[i].split, answers[i].cause = s.Place(identity(p[0]), identity(p[1]))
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

func ExampleSplitter() {
	s := New(Config{MaxClusterPairs: 1})
	a, b, c := xxh3.HashString128("a"), xxh3.HashString128("b"), xxh3.HashString128("c")
	split, _ := s.Place(a, b)
	_, cause := s.Place(b, c)
	fmt.Println(split == Train, cause)
	// Output: true its cluster has already given training as many pairs as one cluster may
}

// naiveSplitter labels each sentence with its cluster, and counts a cluster's pairs anew each time.
type naiveSplitter struct {
	maxTrain int
	cluster  map[int]int
	split    map[int]Split
	kept     []pair
}

// place takes the split that the pair gets if it starts a cluster.
func (n *naiveSplitter) place(p pair, drawn Split) answer {
	var touched []Split
	for _, sentence := range p {
		if split, ok := n.split[sentence]; ok {
			touched = append(touched, split)
		} else {
			n.cluster[sentence] = sentence
		}
	}
	if len(slices.Compact(slices.Clone(touched))) == 2 {
		return answer{Train, Bridge}
	}
	split := append(touched, drawn)[0]
	n.split[p[0]], n.split[p[1]] = split, split
	joined, absorbed := n.cluster[p[0]], n.cluster[p[1]]
	for sentence, cluster := range n.cluster {
		if cluster == absorbed {
			n.cluster[sentence] = joined
		}
	}
	inCluster, inSplit := 0, 0
	for _, earlier := range n.kept {
		if n.cluster[earlier[0]] == joined {
			inCluster++
		}
		if n.split[earlier[0]] == split {
			inSplit++
		}
	}
	if split != Train && inCluster >= max(minHeldOutPairs, inSplit/heldOutParts) {
		return answer{split, HeldOutFull}
	}
	if split == Train && n.maxTrain > 0 && inCluster >= n.maxTrain {
		return answer{split, TrainFull}
	}
	n.kept = append(n.kept, p)
	return answer{split, ""}
}

func TestPlacesAgreeWithNaiveClustersAndShareNoSentence(t *testing.T) {
	causes := map[Cause]int{}
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		config := Config{rng.Float64() / 3, rng.Float64() / 3, 5 * rng.IntN(3), seed}
		pairs := randomPairs(rng, 300)
		naive := naiveSplitter{maxTrain: config.MaxClusterPairs, cluster: map[int]int{}, split: map[int]Split{}}
		splitOf := map[int]Split{}
		for i, got := range placeAll(New(config), pairs) {
			if want := naive.place(pairs[i], got.split); got != want {
				t.Fatalf("seed %d, pair %d: got %v, want %v", seed, i, got, want)
			}
			causes[got.cause]++
			if got.cause != "" {
				continue
			}
			for _, sentence := range pairs[i] {
				if earlier, ok := splitOf[sentence]; ok && earlier != got.split {
					t.Fatalf("seed %d: sentence %d is in two splits", seed, sentence)
				}
				splitOf[sentence] = got.split
			}
		}
	}
	if len(causes) != 4 {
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

func TestAppendingToOneInputLeavesAnUnrelatedOneAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	first, second := randomPairs(rng, 2000), randomPairs(rng, 2000)
	for i, p := range second {
		second[i] = pair{-1 - p[0], -1 - p[1]}
	}
	placeSecond := func(first []pair) []answer {
		s := New(Config{DevShare: 0.05, TestShare: 0.1})
		placeAll(s, first)
		s.StartInput()
		return placeAll(s, second)
	}
	if !slices.Equal(placeSecond(first[:1000]), placeSecond(first)) {
		t.Error("pairs of the second input moved")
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
