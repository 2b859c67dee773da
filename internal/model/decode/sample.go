package decode

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// sampler has a stream of random numbers for each sample. It depends on the seed and the source, so
// the sentences of a file do not all get the same luck, and not on the batch or the number of samples.
type sampler struct {
	streams []*rand.Rand
	choices []choice
}

type choice struct {
	token  int64
	weight float64
}

func heavierFirst(a, b choice) int { return cmp.Compare(b.weight, a.weight) }

// longestShortlist bounds the cost of insertion, which is quadratic.
const longestShortlist = 256

func newSampler(job Job) *sampler {
	const prime = 0x9E3779B97F4A7C15
	var hash uint64
	for _, id := range job.Source {
		hash = (hash ^ uint64(id)) * prime
	}
	s := &sampler{}
	seeds := rand.NewPCG(job.Sampling.Seed, hash)
	for range job.N {
		s.streams = append(s.streams, rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64())))
	}
	return s
}

// sample draws each live hypothesis's next token. Scores are those of the model, before any shaping.
func (s *search) sample(logProbs func(row int) []float32) {
	var next []hypothesis
	for row, h := range s.live {
		choices := s.distribution(row, logProbs(row))
		if len(choices) == 0 {
			continue
		}
		left := s.sampler.streams[h.draw].Float64() * total(choices)
		for len(choices) > 1 && left >= choices[0].weight {
			left, choices = left-choices[0].weight, choices[1:]
		}
		token := choices[0].token
		c := candidate{row, token, h.sum + logProbs(row)[token]}
		if s.ends(c) {
			s.finish(c)
		} else {
			next = append(next, s.extend(c))
		}
	}
	s.live = next
	if len(next) == 0 {
		s.sampler.choices = nil
	}
}

// distribution returns the tokens that a row may draw, with weights in proportion to their chances.
func (s *search) distribution(row int, logProbs []float32) []choice {
	choices := s.sampler.choices[:0]
	k := s.Sampling.TopK
	if k > 0 && k <= longestShortlist {
		best := shortlist{size: k}
		s.offerRow(&best, row, logProbs)
		for _, c := range best.items {
			choices = append(choices, choice{c.token, float64(logProbs[c.token])})
		}
	} else {
		for token, p := range logProbs {
			if float64(p) > math.Inf(-1) && s.allows(row, int64(token)) {
				choices = append(choices, choice{int64(token), float64(p)})
			}
		}
	}
	s.sampler.choices = choices
	if k > 0 && k < len(choices) {
		slices.SortStableFunc(choices, heavierFirst)
		choices = choices[:k]
	}
	top := math.Inf(-1)
	for _, c := range choices {
		top = max(top, c.weight)
	}
	temperature := cmp.Or(s.Sampling.Temperature, 1)
	for i, c := range choices {
		choices[i].weight = math.Exp((c.weight - top) / temperature)
	}
	if p := s.Sampling.TopP; p > 0 && p < 1 {
		return nucleus(choices, p)
	}
	return choices
}

// nucleus returns the fewest choices that have the share p of the weight.
func nucleus(choices []choice, p float64) []choice {
	// Choices under this floor weigh less than 1-p together, so they need not be sorted.
	all := total(choices)
	floor := all * (1 - p) / float64(len(choices))
	choices = slices.DeleteFunc(choices, func(c choice) bool { return c.weight < floor })
	slices.SortStableFunc(choices, heavierFirst)
	sum := 0.0
	for i, c := range choices {
		sum += c.weight
		if sum >= p*all {
			return choices[:i+1]
		}
	}
	return choices
}

func total(choices []choice) (sum float64) {
	for _, c := range choices {
		sum += c.weight
	}
	return sum
}
