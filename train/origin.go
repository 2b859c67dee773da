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

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// coverageRows is how many rows tell whether a model can read a corpus.
const coverageRows = 200

// checkCoverage refuses a base that cannot spell most of the targets, as T5 cannot Chinese. Its loss would fall as
// usual, while it learnt to write the unknown token.
func (r *run) checkCoverage() error {
	v := r.model.Vocabulary
	var rows, all, unknown int
	for row, err := range r.build.Rows(shard.Train) {
		if err != nil {
			return err
		}
		var lacking []string
		if v.HasWords() {
			_, lacking = v.Words(row.TargetTokens)
			all += len(row.TargetTokens)
		} else {
			_, lacking = v.Output(row.Target)
			all += utf8.RuneCountInString(strings.ReplaceAll(row.Target, " ", ""))
		}
		unknown += len(lacking)
		rows++
		if rows == coverageRows {
			break
		}
	}
	if 2*unknown > all {
		return fault.Inputf("the vocabulary of %s lacks %d%% of the training text: "+
			"start from a model of its language, or from nothing with %s %s or %[3]s %[5]s",
			r.Model, 100*unknown/all, settingModel, Transformer, KEPN)
	}
	return nil
}
