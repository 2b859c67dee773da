package metrics

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Intervals returns the ends of each metric's 95% confidence interval, by the percentile bootstrap
// over rows (Koehn, 2004).
func (r *Result) Intervals(ctx context.Context, samples int, seed uint64) (low, high Scores, err error) {
	values := make([]float64, len(r.metrics)*samples) // by metric, then by sample
	err = r.config.parallel(ctx, samples, func(_ context.Context, sample int) error {
		random := rand.New(rand.NewPCG(seed, uint64(sample)))
		// Drawing first lets the counts be read in order, and once.
		draws := make([]int32, r.rows)
		for range draws {
			draws[random.IntN(r.rows)]++
		}
		sums := make([]float64, r.width)
		for row, times := range draws {
			for range times {
				r.add(sums, row)
			}
		}
		for m, score := range r.scores(sums, false) {
			values[m*samples+sample] = score
		}
		return nil
	})
	for m := range r.metrics {
		scores := values[m*samples:][:samples]
		low = append(low, quantile(scores, 0.025))
		high = append(high, quantile(scores, 0.975))
	}
	return low, high, err
}

// quantile interpolates between the two nearest values that are not NaN.
func quantile(values []float64, q float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	whole, part := math.Modf(q * float64(len(values)-1))
	below := values[int(whole)]
	above := values[min(int(whole)+1, len(values)-1)]
	return below + part*(above-below)
}
