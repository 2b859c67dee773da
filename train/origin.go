package train

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/shard"
)

// Checkpoints store these digests, so what goes into them must not change.

// digestOfModel covers a model's tokens and weights. A checkpoint has no vocabulary of its own, and with that of a
// changed base its weights would spell other words.
func digestOfModel(m *modeldir.Model) string {
	sum := sha256.New()
	for id := range int64(m.Vocabulary.Size()) {
		sum.Write([]byte(m.Vocabulary.Token(id) + "\x00"))
	}
	sum.Write([]byte(checksum(m.Weights)))
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

func digestOfVectors(vectors map[string][]float32) string {
	sum := sha256.New()
	for _, word := range slices.Sorted(maps.Keys(vectors)) {
		_, _ = fmt.Fprintf(sum, "%s %x\n", word, vectors[word])
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// trainsInPlace reports whether the base is the output, which the run itself replaces.
func (r *run) trainsInPlace() bool {
	base, err := os.Stat(r.Model)
	output, outputErr := os.Stat(r.Output)
	return err == nil && outputErr == nil && os.SameFile(base, output)
}

// legibleRows is how many rows tell whether a model can read a corpus.
const legibleRows = 200

// checkLegible refuses a base that cannot spell most of the targets, as T5 cannot Chinese. Its loss would fall as
// usual, while it learnt to write the unknown token.
func (r *run) checkLegible() error {
	v, rows, all, unknown := r.model.Vocabulary, 0, 0, 0
	for row, err := range r.build.Rows(shard.Train) {
		if err != nil {
			return err
		}
		if v.HasWords() {
			_, lacking := v.Words(row.TargetTokens)
			all, unknown = all+len(row.TargetTokens), unknown+len(lacking)
		} else {
			_, lacking := v.Output(row.Target)
			all, unknown = all+utf8.RuneCountInString(strings.ReplaceAll(row.Target, " ", "")), unknown+len(lacking)
		}
		if rows++; rows == legibleRows {
			break
		}
	}
	if 2*unknown > all {
		return fault.Inputf("the vocabulary of %s lacks %d%% of the training text: start from a model of its language, or from nothing "+
			"with --model %s or --model %s", r.Model, 100*unknown/all, Transformer, KEPN)
	}
	return nil
}
