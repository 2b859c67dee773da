package metrics

import (
	"cmp"
	"math"
	"slices"
)

// The counts of BLEU (Papineni et al., 2002) are the length of the closest reference and, for each order, the
// output's n-grams and how many of them match.
const (
	bleuOrders = 4
	bleuWidth  = 1 + 2*bleuOrders
)

// iBLEUWeight is the α of Sun and Zhou (2012), as the GCPG paper sets it.
const iBLEUWeight = 0.7

type bleuStyle struct {
	smooth         bool // The k-th order without a match counts as 1/2^k of one (Chen and Cherry, 2014).
	effectiveOrder bool // Orders that the output is too short for are left out.
}

func countReferenceBLEU(row *scoredRow, counts []float64) { countBLEU(row, counts, row.references) }
func countSourceBLEU(row *scoredRow, counts []float64) {
	countBLEU(row, counts, References(row.Source))
}
func countExemplarBLEU(row *scoredRow, counts []float64) {
	countBLEU(row, counts, References(row.Exemplar))
}

func countBLEU(row *scoredRow, counts []float64, references []Reference) {
	tokens := row.bleuTokens(row.Output)
	var others [][]string
	for _, reference := range references {
		others = append(others, row.bleuTokens(reference.Text))
	}
	// Of two references that are equally close in length, sacrebleu takes the shorter.
	gap := func(other []string) int { return max(len(other)-len(tokens), len(tokens)-len(other)) }
	closest := slices.MinFunc(others, func(a, b []string) int { return cmp.Or(gap(a)-gap(b), len(a)-len(b)) })
	counts[0] = float64(len(closest))
	for n := 1; n <= bleuOrders; n++ {
		counts[n] = float64(max(0, len(tokens)-n+1))
		counts[bleuOrders+n] = float64(overlap(n, tokens, others...))
	}
}

func bleu(sums []float64, style bleuStyle) float64 {
	if sums[bleuOrders+1] == 0 {
		return 0
	}
	var logPrecisions, orders float64
	credit := 1.0
	for n := 1; n <= bleuOrders; n++ {
		total, matches := sums[n], sums[bleuOrders+n]
		if total == 0 && style.effectiveOrder {
			break
		}
		if matches == 0 {
			if total == 0 || !style.smooth {
				return 0
			}
			credit /= 2
			matches = credit
		}
		logPrecisions += math.Log(matches / total)
		orders++
	}
	brevity := min(0, 1-sums[0]/sums[1])
	return 100 * math.Exp(brevity+logPrecisions/orders)
}

func countIBLEU(row *scoredRow, counts []float64) {
	countReferenceBLEU(row, counts)
	countSourceBLEU(row, counts[bleuWidth:])
}

func iBLEU(sums []float64, style bleuStyle) float64 {
	return iBLEUWeight*bleu(sums, style) - (1-iBLEUWeight)*bleu(sums[bleuWidth:], style)
}

func signBLEU(c *Config) string {
	if !c.Standard {
		return "bleu:lower,white-space,unsmoothed"
	}
	return "bleu:cased," + either(c.Chinese, "zh", "13a") + ",smooth-exp"
}
