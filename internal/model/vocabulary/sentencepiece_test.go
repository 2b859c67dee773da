package vocabulary_test

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/phrasemill/phrasemill/internal/model/hub"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/subword"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func message(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

func integer(number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value)
}

func piece(text string, score float32, kind uint64) []byte {
	scored := protowire.AppendFixed32(protowire.AppendTag(nil, 2, protowire.Fixed32Type), math.Float32bits(score))
	return message(1, slices.Concat(message(1, []byte(text)), scored, integer(3, kind)))
}

// spiece returns a model in which "the cats" is the pieces 3, 4 and 5, with further fields after its 7 pieces.
func spiece(further ...[]byte) []byte {
	return slices.Concat(piece("<pad>", 0, 3), piece("</s>", 0, 3), piece("<unk>", 0, 2), piece("▁the", -1, 1),
		piece("▁cat", -2, 1), piece("s", -3, 1), piece("▁", -4, 1), slices.Concat(further...), message(3, nil))
}

func TestSentencePieceHasTheIDsOfItsFamily(t *testing.T) {
	mT5 := spiece(piece("<0x7B>", 0, 6), piece("▁<extra_id_0>", 0, 1))
	added := map[int64]subword.AddedToken{1: {Content: "</s>", Special: true}, 7: {Content: "{"}}
	for name, c := range map[string]struct {
		file     []byte
		settings vocabulary.Settings
		ids      []int64
		// last is the token with the highest id, and banned counts those that have no place in an output.
		last         string
		size, banned int
	}{
		"t5":  {spiece(), vocabulary.Settings{ModelType: "t5"}, []int64{3, 4, 5, 6, 2, 1}, "<extra_id_0>", 107, 102},
		"mt5": {mT5, vocabulary.Settings{ModelType: "mt5"}, []int64{3, 4, 5, 6, 2, 1}, "▁<extra_id_0>", 9, 4},
		"pegasus": {spiece(), vocabulary.Settings{Class: "PegasusTokenizer", ModelType: "bart"},
			[]int64{106, 107, 108, 109, 105, 1}, "▁", 110, 105},
		"added": {spiece(), vocabulary.Settings{ExtraIDs: new(0), Added: added}, []int64{3, 4, 5, 7, 1}, "{", 8, 2},
	} {
		v, err := vocabulary.FromSentencePiece(c.file, c.settings)
		neuraltest.Check(t, err)
		ids, _ := v.Output("the  cats {")
		last, banned := v.Token(int64(v.Size()-1)), len(v.Banned(v.Size()))
		if !slices.Equal(ids, c.ids) || v.Size() != c.size || last != c.last || banned != c.banned {
			t.Errorf("%s: got %v, of %d tokens up to %s, with %d banned", name, ids, v.Size(), last, banned)
		}
		if text := v.Decode(ids[:3]); text != "the cats" {
			t.Errorf("%s: the ids spell %q", name, text)
		}
	}
}

func TestUnusableSentencePieceIsRefused(t *testing.T) {
	taken := map[int64]subword.AddedToken{4: {Content: "dog"}}
	for _, c := range []struct {
		file     []byte
		settings vocabulary.Settings
		want     string
	}{
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), vocabulary.Settings{}, "not a SentencePiece model"},
		{spiece(message(2, integer(3, 2))), vocabulary.Settings{}, "not a unigram model"},
		{spiece(message(3, integer(3, 0))), vocabulary.Settings{}, "add_dummy_prefix"},
		{spiece(piece("x", float32(math.NaN()), 1)), vocabulary.Settings{}, "its piece 7 is damaged"},
		{spiece(), vocabulary.Settings{ModelType: "albert"}, "the tokenizer of albert"},
		{spiece(), vocabulary.Settings{ExtraIDs: new(-1)}, "its extra_ids is -1"},
		{spiece(), vocabulary.Settings{Added: taken}, `"dog" has the id 4`},
	} {
		_, err := vocabulary.FromSentencePiece(c.file, c.settings)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	for length := range len(spiece()) {
		if _, err := vocabulary.FromSentencePiece(spiece()[:length], vocabulary.Settings{}); err == nil {
			t.Errorf("the first %d bytes were taken for a model", length)
		}
	}
}

func TestT5sSentencePieceEqualsItsTokenizerJSON(t *testing.T) {
	const name = "google-t5/t5-small"
	source, err := hub.Open(name, nil)
	neuraltest.Check(t, err)
	path, err := source.File(t.Context(), "spiece.model")
	neuraltest.Check(t, err)
	content, err := os.ReadFile(path)
	neuraltest.Check(t, err)
	got, err := vocabulary.FromSentencePiece(content, vocabulary.Settings{})
	neuraltest.Check(t, err)
	want, err := modeldir.Tokenizer(t.Context(), name, nil)
	neuraltest.Check(t, err)
	for id := range int64(want.Size() + 1) {
		if got.Token(id) != want.Token(id) {
			t.Fatalf("the token %d is %q, want %q", id, got.Token(id), want.Token(id))
		}
	}
	if !slices.Equal(got.Banned(got.Size()), want.Banned(want.Size())) {
		t.Error("other tokens are banned")
	}
	texts := neuraltest.Cases[struct{ Texts []string }](t, "../subword/testdata/cases.json")[0].Texts
	for _, text := range slices.Concat(texts, mixtures(texts)) {
		gotIDs, _ := got.Output(text)
		wantIDs, _ := want.Output(text)
		if !slices.Equal(gotIDs, wantIDs) || got.Decode(gotIDs) != want.Decode(wantIDs) {
			t.Fatalf("%+q:\n got %v\nwant %v", text, gotIDs, wantIDs)
		}
	}
}
