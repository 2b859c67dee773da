package subword

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/hub"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

var casesFile = flag.String("cases", "testdata/cases.json", "a file from scripts/references/tokenizer_cases.py")

var learntFile = flag.String("learnt", "testdata/learnt.json", "a file from scripts/references/bpe_cases.py")

func fileOf(tb testing.TB, name string) []byte {
	tb.Helper()
	model, err := hub.Open(neuraltest.Model(tb, name), nil)
	neuraltest.Check(tb, err)
	path, err := model.File(tb.Context(), "tokenizer.json")
	neuraltest.Check(tb, err)
	data, err := os.ReadFile(path)
	neuraltest.Check(tb, err)
	return data
}

func load(tb testing.TB, name string) *Tokenizer {
	tb.Helper()
	tokenizer, err := Parse(fileOf(tb, name))
	neuraltest.Check(tb, err)
	return tokenizer
}

func TestIDsEqualThoseOfHuggingFace(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Model string
		Texts []string
		IDs   [][]int64
	}](t, *casesFile) {
		t.Run(c.Model, func(t *testing.T) {
			tokenizer, wrong := load(t, c.Model), 0
			for i, text := range c.Texts {
				if got, _ := tokenizer.Encode(text, 0); !slices.Equal(got, c.IDs[i]) {
					if wrong++; wrong <= 5 {
						t.Errorf("%+q:\n got %v\nwant %v", text, got, c.IDs[i])
					}
				}
			}
			t.Logf("%d of %d texts differ", wrong, len(c.Texts))
		})
	}
}

func TestDecodedTextEqualsThatOfHuggingFace(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Model      string
		IDs, Drawn [][]int64
		Decoded    []string
	}](t, *casesFile) {
		t.Run(c.Model, func(t *testing.T) {
			codec, err := ParseCodec(fileOf(t, c.Model), func(string) bool { return false })
			neuraltest.Check(t, err)
			wrong := 0
			for i, ids := range slices.Concat(c.IDs, c.Drawn) {
				if got := codec.Decode(ids); got != c.Decoded[i] {
					if wrong++; wrong <= 5 {
						t.Errorf("%v:\n got %+q\nwant %+q", ids, got, c.Decoded[i])
					}
				}
			}
			t.Logf("%d of %d texts differ", wrong, len(c.Decoded))
		})
	}
}

func TestLearntMergesEqualThoseOfHuggingFace(t *testing.T) {
	for _, c := range neuraltest.Cases[struct {
		Texts, Pieces []string
		Size          int
		Merges        [][2]string
	}](t, *learntFile) {
		pieces, merges := LearnBPE(slices.Values(c.Texts), c.Size)
		if !slices.Equal(pieces, c.Pieces) || !slices.Equal(merges, c.Merges) {
			same := 0
			for same < min(len(merges), len(c.Merges)) && merges[same] == c.Merges[same] {
				same++
			}
			t.Errorf("size %d: %d pieces, want %d; the first %d of %d merges agree", c.Size, len(pieces), len(c.Pieces), same, len(c.Merges))
		}
	}
}
