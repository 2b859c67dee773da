package subword

import (
	"slices"
	"strings"
	"testing"
)

func TestLimitKeepsTheFrame(t *testing.T) {
	tokenizer := load(t, "bert")
	emitWhole, _ := tokenizer.Encode("owls hunt at night", 0)
	if ids, cut := tokenizer.Encode("owls hunt at night", len(emitWhole)); cut || !slices.Equal(ids, emitWhole) {
		t.Errorf("a text that fits gave %v, cut %v", ids, cut)
	}
	if ids, cut := tokenizer.Encode("owls hunt at night", 4); !cut || !slices.Equal(ids, append(emitWhole[:3:3], emitWhole[len(emitWhole)-1])) {
		t.Errorf("%v was cut to %v, cut %v", emitWhole, ids, cut)
	}
}

func TestUnsupportedFilesAreRefused(t *testing.T) {
	const model = `"model":{"type":"WordPiece","unk_token":"u","vocab":{"u":0}}`
	for file, want := range map[string]string{
		`{"model":{"type":"CharLevel"}}`:                                            `"CharLevel" is not supported`,
		`{"model":{"type":"BPE","byte_fallback":true}}`:                             "byte_fallback",
		`{"model":{"type":"BPE","vocab":{"a":0},"merges":["a b"]}}`:                 "not in the vocabulary",
		`{"model":{"type":"WordPiece","unk_token":"u","vocab":{}}}`:                 "lacks its unknown token",
		`{"normalizer":{"type":"Nmt"},` + model + `}`:                               `"Nmt" is not supported`,
		`{"normalizer":{"type":"Precompiled"},` + model + `}`:                       "damaged",
		`{"pre_tokenizer":{"type":"Digits"},` + model + `}`:                         `"Digits" is not supported`,
		`{"post_processor":{"type":"BertProcessing"},` + model + `}`:                "lacks the id",
		`{"added_tokens":[{"content":"a","single_word":true}],` + model + `}`:       "single_word",
		`{"normalizer":{"type":"Replace","pattern":{"Regex":"\\s"}},` + model + `}`: "pattern",
		`{"model":`: "unexpected end",
	} {
		if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func FuzzEncode(f *testing.F) {
	tokenizers := []*Tokenizer{load(f, "bert"), load(f, "roberta"), load(f, "google-t5/t5-small")}
	for _, text := range []string{"", "\xff\xfe a\xc3", "<mask> [SEP]</s>", "e\u0301\u200d▁ \n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range tokenizers {
			prefix, suffix := tokenizer.Frame()
			ids, _ := tokenizer.Encode(text, 16)
			if len(ids) > 16 || !slices.Equal(ids[:len(prefix)], prefix) || !slices.Equal(ids[len(ids)-len(suffix):], suffix) {
				t.Errorf("%q gave %v", text, ids)
			}
		}
	})
}
