package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/internal/curate/meaning"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/prepare"
)

// addCurationFlags adds the flags that filter, split and double the training pairs.
func addCurationFlags(flags *pflag.FlagSet, c *prepare.Config) {
	var filters []string
	for _, reason := range reasons.Optional() {
		filters = append(filters, reason.Filter)
	}
	flags.StringSliceVar(&c.Filters, "filters", nil,
		"drop pairs by a `LIST` of "+strings.Join(filters, ", ")+", or all (default: none)")
	flags.Float64Var(&c.MinMeaning, "min-meaning", c.MinMeaning, "the least `score` that the filter meaning keeps")
	flags.StringVar(&c.EmbeddingModel, "embedding-model", "",
		"a folder or Hugging Face `NAME`, for meaning (default "+meaning.DefaultEmbeddingModel+
			"; for Chinese "+meaning.ChineseEmbeddingModel+")")
	flags.StringVar(&c.EntailmentModel, "entailment-model", "",
		"a folder or Hugging Face `NAME`, for meaning in English (default "+meaning.DefaultEntailmentModel+")")
	flags.Float64Var(&c.NearOverlap, "near-overlap", c.NearOverlap,
		"the least Jaccard overlap of words at which two sentences are near")
	flags.Float64Var(&c.DevShare, "dev-share", 0, "hold out this `share` of the training input for development")
	flags.Float64Var(&c.TestShare, "test-share", 0, "hold out this `share` of the training input for the test")
	flags.IntVar(&c.MaxClusterPairs, "max-cluster-pairs", 0,
		"the most training pairs from one cluster of connected sentences (default: no limit)")
	flags.BoolVar(&c.BothDirections, "both-directions", false, "add each training pair reversed")
	for _, reason := range reasons.Optional() {
		flags.Float64(gateFlag(reason), 1,
			"fail if the filter "+reason.Filter+" drops more than this `share` of the training rows; 1 is off")
	}
}

// gateFlag returns the name of a filter's gate, such as max-near-leaked.
func gateFlag(reason reasons.Reason) string {
	return "max-" + strings.ReplaceAll(reason.Name, "_", "-")
}

// resolveCuration fills in the gates, and refuses a flag whose filter is not asked for.
func resolveCuration(flags *pflag.FlagSet, c *prepare.Config) error {
	c.Filters = listOrNone(c.Filters)
	c.MaxFiltered = map[string]float64{}
	for _, reason := range reasons.Optional() {
		if flags.Changed(gateFlag(reason)) {
			c.MaxFiltered[reason.Name], _ = flags.GetFloat64(gateFlag(reason)) // The flag has that type.
		}
	}
	asked := func(filter string) bool {
		return slices.Contains(c.Filters, filter) || slices.Contains(c.Filters, "all")
	}
	for _, name := range []string{"min-meaning", "embedding-model", "entailment-model"} {
		if flags.Changed(name) && !asked("meaning") {
			return fault.Inputf("--%s needs meaning among --filters", name)
		}
	}
	if flags.Changed("near-overlap") && !asked("near-leaks") && !asked("near-duplicates") && !c.StrictExemplars {
		return fault.Inputf("--near-overlap needs near-leaks or near-duplicates among --filters, or --sse strict")
	}
	return nil
}
