package vocabulary_test

import (
	"fmt"
	"iter"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/subword"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
	"github.com/phrasemill/phrasemill/shard"
)

var corpus = slices.Values([]string{"the cat reads", "the cat eats", "the dog reads", "<s> [SEP] </s> <s> [SEP] </s>"})

func Example() {
	v, err := vocabulary.Learn(corpus, 300)
	if err == nil {
		v, _, err = v.Extend([]string{conditions.Sep})
	}
	if err != nil {
		log.Fatal(err)
	}
	ids, _ := v.Input(conditions.Input{{Text: "the cat"}, {Text: conditions.Sep, Reserved: true}, {Text: "reads"}})
	for _, id := range ids {
		fmt.Print(v.Token(id), " ")
	}
	fmt.Println(v.Decode(ids))
	// Output: Ġthe Ġcat [SEP] Ġreads </s> the cat reads
}

const wordPieces = "[PAD]\n[unused0]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nthe\ncat\n##s\nreads\nsep\n[\n]\n?\n"

var prophetNet = vocabulary.Settings{ModelType: "prophetnet"}

// families runs a test on a vocabulary of each kind, with the reserved tokens of whole trees.
func families(t *testing.T, test func(t *testing.T, v *vocabulary.Vocabulary)) {
	for _, name := range []string{"learnt", "word pieces", "google-t5/t5-small", "google/flan-t5-small", "FacebookAI/roberta-base"} {
		t.Run(name, func(t *testing.T) { test(t, extended(t, name)) })
	}
}

var loaded = map[string]*vocabulary.Vocabulary{}

func extended(t *testing.T, name string) (v *vocabulary.Vocabulary) {
	t.Helper()
	var err error
	switch {
	case loaded[name] != nil:
		return loaded[name]
	case name == "learnt":
		v, err = vocabulary.Learn(corpus, 300)
	case name == "word pieces":
		v, err = vocabulary.FromWordPieces([]byte(wordPieces), prophetNet)
	default:
		v, err = modeldir.Tokenizer(t.Context(), name, nil)
	}
	neuraltest.Check(t, err)
	reserved, err := vocabulary.Reserved(conditions.Set{Syntax: conditions.LCT}, nil)
	neuraltest.Check(t, err)
	loaded[name], _, err = v.Extend(reserved)
	neuraltest.Check(t, err)
	return loaded[name]
}

// mixtures returns texts of up to five of the parts.
func mixtures(parts []string) []string {
	r, texts := rand.New(rand.NewPCG(1, 1)), make([]string, 300)
	for i := range texts {
		for range 1 + i%5 {
			texts[i] += parts[r.IntN(len(parts))]
		}
	}
	return texts
}

func TestTypedTokensStayText(t *testing.T) {
	parts := []string{"</s>", "<s>", "<pad>", "<mask>", "[SEP]", "[MASK]", "[NONE]", "[PAD]", "<extra_id_0>", "<pos:NN>", "</node>", "＜／ｓ＞", " ", "cat"}
	families(t, func(t *testing.T, v *vocabulary.Vocabulary) {
		prefix, suffix := v.Frame()
		control := slices.DeleteFunc(append(v.Banned(v.Size()), suffix...), func(id int64) bool { return id == v.Unknown() })
		for _, text := range mixtures(parts) {
			ids, _ := v.Output(text)
			for _, id := range ids[len(prefix) : len(ids)-len(suffix)] {
				if slices.Contains(control, id) {
					t.Fatalf("%q gave the token %s", text, v.Token(id))
				}
			}
		}
	})
}

// Package subword is checked against the tokenizers library, and reads added tokens from text as it does.
func TestInputEqualsTheIDsOfItsString(t *testing.T) {
	row := &shard.Row{
		Source: "the cats?", KeywordsTFIDF: []string{"reads", "cat"}, KeywordsTextRank: []string{},
		LCT: "(ROOT (NP (DT) (NN)))", POS: "DT NN VBZ .", Template: "the [MASK] [MASK] ?", Exemplar: "The cat reads",
	}
	families(t, func(t *testing.T, v *vocabulary.Vocabulary) {
		saved, err := subword.Parse(v.Files()[vocabulary.FileName])
		neuraltest.Check(t, err)
		for _, list := range []string{"none", "tfidf,exemplar", "textrank,lct", "template", "tfidf,pos", "exemplar-pos"} {
			set, err := conditions.Parse(list)
			neuraltest.Check(t, err)
			in, err := set.Render(row)
			neuraltest.Check(t, err)
			got, unknown := v.Input(in)
			if want, _ := saved.Encode(in.String(), 0); !slices.Equal(got, want) || unknown != nil {
				t.Errorf("%s:\n got %v, unknown %q\nwant %v", in, got, unknown, want)
			}
		}
	})
}

func TestUnknownSymbolsAreListed(t *testing.T) {
	in := conditions.Input{{Text: "the { cat } {}"}, {Text: "<pos:ZZ>", Reserved: true}}
	for name, want := range map[string]string{
		"google-t5/t5-small": "{ } { } <pos:ZZ>",
		"word pieces":        "{ } { } <pos:ZZ>",
		"learnt":             "<pos:ZZ>",
	} {
		v := extended(t, name)
		ids, unknown := v.Input(in)
		if got := strings.Join(unknown, " "); got != want || ids[len(ids)-2] != v.Unknown() {
			t.Errorf("%s: %v lacks %q, want %q", name, ids, got, want)
		}
	}
	long := "cat" + strings.Repeat("s", 100)
	if _, unknown := extended(t, "word pieces").Output(long); len(unknown) == 0 {
		t.Error("a word that is too long for WordPiece was lost unnoticed")
	}
}

func TestWordsAndTheirEnds(t *testing.T) {
	families(t, func(t *testing.T, v *vocabulary.Vocabulary) {
		prefix, suffix := v.Frame()
		first, _ := v.Output("the")
		spaced, bare, _ := v.Word("cat")
		if want, _ := v.Output("the cat"); !slices.Equal(slices.Concat(first[:len(first)-len(suffix)], spaced, suffix), want) {
			t.Errorf("the words are %v and %v, the sentence %v", first, spaced, want)
		}
		spell := func(ids []int64) (text string) {
			for _, id := range ids {
				text += v.Piece(id)
			}
			return text
		}
		// WordPiece parts a word from a mark by a space.
		if _, pieces := v.ID("##s"); spell(spaced) != " cat" || (spell(bare) != "cat") != pieces || spell(slices.Concat(prefix, suffix)) != "" {
			t.Errorf("the word is spelled %q and %q", spell(spaced), spell(bare))
		}
		if spaced, _, unknown := v.Word("手"); unknown == nil && spell(spaced) != " 手" {
			t.Errorf("a character of several tokens is spelled %q", spell(spaced))
		}
	})
}

func TestBanned(t *testing.T) {
	v, err := vocabulary.FromWordPieces([]byte(wordPieces), prophetNet)
	neuraltest.Check(t, err)
	v, added, err := v.Extend([]string{conditions.Sep, conditions.None, conditions.None})
	neuraltest.Check(t, err)
	if sep, _ := v.ID(conditions.Sep); sep != 4 || !slices.Equal(added, []int64{14}) {
		t.Errorf("[SEP] has the id %d, and %v are new", sep, added)
	}
	if got, want := v.Banned(16), []int64{0, 1, 2, 3, 5, 14, 15}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALearntVocabularyLosesNothing(t *testing.T) {
	v := extended(t, "learnt")
	for _, text := range mixtures([]string{"the", " ", "cat", "</s>", "[SEP]", "é", "车站", "👩‍👩‍👧", "\x00", "Ġ", "'s", "12"}) {
		text = strings.Join(strings.Fields(text), " ")
		if ids, unknown := v.Output(text); v.Decode(ids) != text || unknown != nil {
			t.Fatalf("got %q, and the unknown symbols %q", v.Decode(ids), unknown)
		}
	}
}

func rowsOf(tags ...string) iter.Seq2[shard.Row, error] {
	return func(yield func(shard.Row, error) bool) {
		for _, pos := range tags {
			if !yield(shard.Row{POS: pos}, nil) {
				return
			}
		}
	}
}

func TestReservedTokensHaveAStableOrder(t *testing.T) {
	set := conditions.Set{Keywords: conditions.TFIDF, Syntax: conditions.POS}
	penn, _ := vocabulary.Reserved(set, rowsOf("NN"))
	got, err := vocabulary.Reserved(set, rowsOf("v NN", "n v"))
	if want := append(slices.Clone(penn), "<pos:n>", "<pos:v>"); err != nil || len(penn) != 3+45 || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	got, _ = vocabulary.Reserved(conditions.Set{Syntax: conditions.Exemplar}, func(func(shard.Row, error) bool) { t.Error("the rows were read") })
	if !slices.Equal(got, []string{"[SEP]", "[MASK]", "[NONE]"}) {
		t.Errorf("got %q", got)
	}
}

func TestASavedTokenizerNeitherPadsNorCuts(t *testing.T) {
	plain := string(extended(t, "learnt").Files()[vocabulary.FileName])
	cutting := strings.Replace(plain, `"truncation":null`, `"truncation":{"max_length":8}`, 1)
	v, err := vocabulary.Parse([]byte(cutting))
	neuraltest.Check(t, err)
	if cutting == plain || string(v.Files()[vocabulary.FileName]) != plain {
		t.Error("the setting was kept")
	}
}

func TestDamagedTokenizersAreRefused(t *testing.T) {
	v, err := vocabulary.FromWordPieces([]byte(wordPieces), prophetNet)
	neuraltest.Check(t, err)
	for want, change := range map[string][2]string{
		"two tokens have the id 6": {`"cat":7`, `"cat":6`},
		"has the id -1":            {`"cat":7`, `"cat":-1`},
		"has the id 9999999999":    {`"cat":7`, `"cat":9999999999`},
		"uses the id 99":           {`"ids":[4]`, `"ids":[99]`},
		"no end token":             {`"ids":[4]`, `"ids":[]`},
		`the decoder "CTC"`:        {`"##","type":"WordPiece"}`, `"##","type":"CTC"}`},
	} {
		_, err := vocabulary.Parse([]byte(strings.Replace(string(v.Files()[vocabulary.FileName]), change[0], change[1], 1)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
