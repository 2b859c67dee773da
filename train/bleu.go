package train

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/phrasemill/phrasemill/internal/metrics"
	"github.com/phrasemill/phrasemill/internal/model/decode"
)

// devBLEU decodes the first development rows with the defaults of generate, and scores them as eval
// does.
func (r *run) devBLEU(ctx context.Context) (bleu float64, err error) {
	// Decoding needs a copy of the weights, packed for the runtime.
	defer debug.FreeOSMemory()
	options := decode.Options{Runtime: r.runtime, Workers: r.runtime.Threads, Tokens: r.model.Vocabulary}
	options.Runtime.Threads = 1
	decoder, err := decode.Open(ctx, r.model.Architecture, r.model.Weights, options)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, decoder.Close()) }()

	var jobs []decode.Job
	for _, e := range r.dev.examples[:min(r.BLEURows, len(r.dev.examples))] {
		jobs = append(jobs, decode.Job{Source: e.Source, Synonyms: e.Synonyms, Beam: decode.DefaultBeam, LengthPenalty: decode.DefaultLengthPenalty})
	}
	outputs, err := decoder.Run(ctx, jobs)
	if err != nil {
		return 0, err
	}
	rows := make([]metrics.Row, len(jobs))
	for i, best := range outputs {
		rows[i].References = metrics.References(r.dev.references[i])
		if len(best) > 0 {
			rows[i].Output = r.model.Vocabulary.Decode(best[0].Tokens)
		}
	}
	return r.score(ctx, "bleu", rows)
}
