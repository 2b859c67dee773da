package generate_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/lang/textstyle"
	"github.com/phrasemill/phrasemill/internal/model/hub"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/testutil/neuraltest"
)

func TestRequestIsReadAsItsRowIs(t *testing.T) {
	f := prepare(t)
	for _, syntax := range []string{"pos", "lct", "truncated", "tree:4", "template", "exemplar", "exemplar-pos", "exemplar-masked"} {
		model := f.open(t, modeldir.Recipe{Conditions: "tfidf," + syntax}, generate.Options{})
		for _, row := range f.test[:3] {
			got := ask(t, model, generate.Request{Row: &row},
				generate.Request{Source: " " + row.Source, Exemplar: row.Exemplar, Keywords: row.KeywordsTFIDF},
				generate.Request{Source: row.Source, Exemplar: "Stop!", Keywords: row.KeywordsTFIDF},
				generate.Request{Source: row.Source, Exemplar: row.Exemplar, Keywords: []string{"other"}})
			if !reflect.DeepEqual(got[0], got[1]) || score(got[1]) == score(got[2]) || score(got[1]) == score(got[3]) {
				t.Errorf("%s: got %+v", syntax, got)
			}
		}
	}
}

func TestThePromptGoesBeforeTheSourceAsItIs(t *testing.T) {
	f := prepare(t)
	recipe := modeldir.Recipe{Conditions: "tfidf", Style: textstyle.Style{Lower: true, Tokenised: true}}
	plain := f.open(t, recipe, generate.Options{Verbatim: true})
	want := ask(t, plain, generate.Request{Source: "Paraphrase: why ?", Keywords: []string{"cats"}})[0]
	for _, recipe.Prompt = range []string{"Paraphrase:", "Paraphrase: "} {
		got := ask(t, f.open(t, recipe, generate.Options{}), generate.Request{Source: "Why?", Keywords: []string{"cats"}})[0]
		if score(got) != score(want) {
			t.Errorf("with %q: got %+v, want %+v", recipe.Prompt, got, want)
		}
	}
}

func TestConditionsThatAreLeftOut(t *testing.T) {
	f := prepare(t)
	bare, none := generate.Request{Source: "Why?"}, generate.Request{Source: "Why?", Keywords: []string{}}
	if got := ask(t, f.open(t, modeldir.Recipe{Conditions: "tfidf"}, generate.Options{}), bare, none); score(got[0]) != score(got[1]) {
		t.Errorf("a model that always read keywords should be told that there are none: %+v", got)
	}
	if got := ask(t, f.open(t, modeldir.Recipe{Conditions: "tfidf,pos", DropConditions: 0.2}, generate.Options{}), bare, none); score(got[0]) == score(got[1]) {
		t.Errorf("leaving keywords out should differ from asking for none: %+v", got)
	}
}

func TestUnusableRequestsFailAlone(t *testing.T) {
	f := prepare(t)
	plain := f.open(t, modeldir.Recipe{Conditions: "none", MaxTokens: 40}, generate.Options{})
	shaped := f.open(t, modeldir.Recipe{Conditions: "pos"}, generate.Options{})
	for _, c := range []struct {
		model *generate.Model
		generate.Request
		want string
	}{
		{plain, generate.Request{Source: " \n"}, "the source is empty"},
		{plain, generate.Request{Source: "a\xff"}, "not UTF-8"},
		{plain, generate.Request{Source: strings.Repeat("and a fox ", 200)}, "over the model's limit of 40"},
		{plain, generate.Request{Source: "a", MaxTokens: 41}, "over the model's limit of 40"},
		{plain, generate.Request{Source: "a", Exemplar: "b"}, "not trained for an exemplar"},
		{plain, generate.Request{Source: "a", Keywords: []string{"b"}}, "not trained for keywords"},
		{plain, generate.Request{Source: "a", Keywords: []string{"xqzj"}, ForceKeywords: true, MaxTokens: 2}, "fits in the limit"},
		{plain, generate.Request{Source: "a", ForceKeywords: true, TopK: 2}, "while sampling"},
		{plain, generate.Request{Source: "a", KeywordGroups: 2}, "need a keyword predictor"},
		{plain, generate.Request{Source: "a", Beam: 65}, "from 1 to 64"},
		{shaped, generate.Request{Source: "a"}, "needs an exemplar"},
		{shaped, generate.Request{Row: &f.test[0], NoExemplar: true}, "needs an exemplar"},
		{shaped, generate.Request{Source: "a", Exemplar: "b", NoExemplar: true}, "and no_exemplar"},
		{shaped, generate.Request{Source: "a", Exemplar: strings.Repeat("and a fox ", 200)}, "the exemplar: the sentence has 600 tokens"},
	} {
		good := generate.Request{Source: "Why?", MaxTokens: 3}
		if c.model == shaped {
			good.Exemplar = "Go."
		}
		got, err := c.model.Generate(t.Context(), []generate.Request{c.Request, good})
		check(t, err)
		if err := got[0].Err; !errors.Is(err, generate.ErrRequest) || !strings.Contains(err.Error(), c.want) || len(got[1].Paraphrases) != 1 {
			t.Errorf("want %q, got %+v", c.want, got)
		}
	}

	cancel := make(chan struct{})
	close(cancel)
	got, err := plain.Generate(t.Context(), []generate.Request{{Source: "a", Cancel: cancel}, {Source: "b"}})
	if err != nil || !errors.Is(got[0].Err, context.Canceled) || got[1].Err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTextIsFittedToTheCorpus(t *testing.T) {
	f := prepare(t)
	recipe := modeldir.Recipe{Conditions: "tfidf,exemplar", Style: textstyle.Style{Lower: true, Tokenised: true}}
	requests := []generate.Request{
		{Source: "Why can't I?", Exemplar: "Who's there?", Keywords: []string{"NASA"}, ForceKeywords: true, MaxTokens: 12},
		{Source: "why ca n't i ?", Exemplar: "who 's there ?", Keywords: []string{"nasa"}, ForceKeywords: true, MaxTokens: 12},
	}
	got := ask(t, f.open(t, recipe, generate.Options{}), requests...)
	if score(got[0]) != score(got[1]) || !strings.Contains(got[0].Paraphrases[0].Text, "NASA") || !strings.Contains(got[1].Paraphrases[0].Text, "nasa") {
		t.Errorf("got %+v", got)
	}
	if got := ask(t, f.open(t, recipe, generate.Options{Verbatim: true}), requests...); score(got[0]) == score(got[1]) {
		t.Errorf("verbatim: got %+v", got)
	}
}

func TestAnIndexCanBeDeclinedAndMustShareTheLanguage(t *testing.T) {
	f := prepare(t)
	x, err := index.Open(f.dir, index.Options{})
	check(t, err)
	defer func() { check(t, x.Close()) }()
	recipe := modeldir.Recipe{Conditions: "tfidf,exemplar", DropConditions: 0.2, Language: "zh"}
	model := f.open(t, recipe, generate.Options{})
	if got := ask(t, model, generate.Request{Source: "Why?"}, generate.Request{Source: "Why?", Index: x, NoExemplar: true}); !reflect.DeepEqual(got[0], got[1]) {
		t.Errorf("got %+v", got)
	}
	if err := model.Check(generate.Request{Source: "Why?", Index: x}); !errors.Is(err, generate.ErrRequest) || !strings.Contains(err.Error(), "the index's is en") {
		t.Errorf("an English index: %v", err)
	}
	predictor := f.write(t, modeldir.Recipe{Task: modeldir.Keywords, Conditions: "tfidf", Language: "en"})
	if _, err := generate.Open(t.Context(), f.write(t, recipe), generate.Options{Predictor: predictor}); err == nil || !strings.Contains(err.Error(), "the predictor's is en") {
		t.Errorf("an English predictor: %v", err)
	}
}

func TestIndexGivesDifferentShapes(t *testing.T) {
	f := prepare(t)
	x, err := index.Open(f.dir, index.Options{})
	check(t, err)
	defer func() { check(t, x.Close()) }()
	model, source := f.open(t, modeldir.Recipe{Conditions: "truncated"}, generate.Options{}), f.test[1].Source
	got := ask(t, model, generate.Request{Source: source, Index: x, N: 4})[0]
	shape := func(p generate.Paraphrase) []string {
		answer, err := x.Query(t.Context(), index.Query{Sentence: p.Exemplar})
		check(t, err)
		return []string{answer.Key}
	}
	if distinct(got, shape) != 4 || distinct(got, text) != 4 {
		t.Errorf("got %+v", got)
	}
	first := got.Paraphrases[0]
	again := ask(t, model, generate.Request{Source: source, Index: x, Exemplar: first.Exemplar, N: 4})[0]
	if !slices.ContainsFunc(again.Paraphrases, func(p generate.Paraphrase) bool { return reflect.DeepEqual(p, first) }) {
		t.Errorf("the chosen exemplar gives %+v, not %+v", again, first)
	}
}

func TestPredictorProposesFromTheSourceAlone(t *testing.T) {
	f := prepare(t)
	predictor := f.write(t, modeldir.Recipe{Task: modeldir.Keywords, Conditions: "tfidf"})
	model, row := f.open(t, modeldir.Recipe{Conditions: "tfidf"}, generate.Options{Predictor: predictor}), f.test[0]
	got := ask(t, model, generate.Request{Row: &row}, generate.Request{Source: row.Source},
		generate.Request{Row: &row, KeywordGroups: 2}, generate.Request{Row: &row, Keywords: []string{"own"}})
	groups := distinct(got[2], func(p generate.Paraphrase) []string { return p.Keywords })
	if !reflect.DeepEqual(got[0], got[1]) || groups != 2 || !slices.Equal(got[3].Paraphrases[0].Keywords, []string{"own"}) {
		t.Errorf("got %+v", got)
	}
	for _, p := range got[2].Paraphrases {
		if given := ask(t, model, generate.Request{Source: row.Source, Keywords: p.Keywords})[0]; score(given) != p.Score {
			t.Errorf("the keywords of %+v give %+v", p, given)
		}
	}
}

func TestOtherParserGetsAWarning(t *testing.T) {
	f := prepare(t)
	for parser, want := range map[string]bool{"corenlp": true, f.build.Manifest.Fingerprints.Parser: false} {
		var log strings.Builder
		f.open(t, modeldir.Recipe{Conditions: "lct", Parser: parser}, generate.Options{Log: &log})
		if strings.Contains(log.String(), "learnt from sentences that "+parser) != want {
			t.Errorf("%s: got %q", parser, log.String())
		}
	}
}

func (f *fixture) useT5Tokenizer(t *testing.T) {
	source, err := hub.Open("google-t5/t5-small", nil)
	check(t, err)
	path, err := source.File(t.Context(), vocabulary.FileName)
	neuraltest.Check(t, err)
	data, err := os.ReadFile(path)
	check(t, err)
	f.vocabulary, err = vocabulary.Parse(data)
	check(t, err)
	f.end = 1
}

func TestForcedKeywordsAreWholeWords(t *testing.T) {
	for _, t5 := range []bool{false, true} {
		f := prepare(t)
		if t5 {
			f.useT5Tokenizer(t)
		}
		model := f.open(t, modeldir.Recipe{Conditions: "none"}, generate.Options{})
		for _, keywords := range [][]string{{"cat"}, {"can", "cannot"}, {"New York", "a", "zymurgy"}} {
			got := ask(t, model, generate.Request{Source: "Why?", Keywords: keywords, ForceKeywords: true, N: 3, MaxTokens: 24})[0]
			for _, p := range got.Paraphrases {
				for _, keyword := range keywords {
					if !regexp.MustCompile(`(^|[^\pL\pN'-])['-]?` + keyword + `['-]?($|[^\pL\pN'-])`).MatchString(p.Text) {
						t.Errorf("%q lacks %q", p.Text, keyword)
					}
				}
			}
			unpenalised := ask(t, model, generate.Request{Source: "Why?", Keywords: keywords, ForceKeywords: true, N: 3, MaxTokens: 24, LengthPenalty: new(0.0)})[0]
			if distinct(got, text) != 3 || !reflect.DeepEqual(got, unpenalised) {
				t.Errorf("got %+v", got)
			}
		}
	}
}

func TestUnknownSymbolsAreCounted(t *testing.T) {
	f := prepare(t)
	f.useT5Tokenizer(t)
	model := f.open(t, modeldir.Recipe{Conditions: "exemplar"}, generate.Options{})
	request := generate.Request{Source: "Is {a} in {b}?", Exemplar: "Is a < b?"}
	if got := ask(t, model, request)[0]; !slices.Equal(got.Unknown, []string{"{", "}", "{", "}", "<"}) {
		t.Errorf("got %+v", got)
	}
	request.Keywords, request.ForceKeywords = []string{"{a}"}, true
	if got, err := model.Generate(t.Context(), []generate.Request{request}); err != nil || !errors.Is(got[0].Err, generate.ErrRequest) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLineOverridesDefaults(t *testing.T) {
	penalty := 2.0
	defaults := generate.Request{Exemplar: "e", Keywords: []string{"a", "b"}, LengthPenalty: &penalty, N: 3}
	r := defaults
	check(t, r.UnmarshalJSON([]byte(`{"source": "s", "keywords": ["c"], "length_penalty": 0}`)))
	if r.Source != "s" || r.Exemplar != "e" || r.N != 3 || r.Keywords[0] != "c" || *r.LengthPenalty != 0 || defaults.Keywords[0] != "a" || penalty != 2 {
		t.Errorf("got %+v from %+v", r, defaults)
	}
	for line, want := range map[string]string{
		`{"examplar": "e"}`: `unknown field "examplar"`, `{"keywords": "a"}`: "a list of strings", `{"keywords": [1]}`: "a list of strings",
		`{"temperature": 0}`: "over 0", `{"top_p": 0}`: "over 0", `[]`: "an object", `{} {}`: "text follows", `{"source": `: "as JSON",
	} {
		if err := r.UnmarshalJSON([]byte(line)); !errors.Is(err, generate.ErrRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestEachFieldsTypeIsNamedWhenALineGetsItWrong(t *testing.T) {
	kinds := map[reflect.Kind]string{
		reflect.String: "a string", reflect.Slice: "a list of strings", reflect.Bool: "true or false",
		reflect.Float64: "a number", reflect.Pointer: "a number", reflect.Int: "a whole number", reflect.Uint64: "a whole number",
	}
	for field := range reflect.TypeFor[generate.Request]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" {
			continue
		}
		err := new(generate.Request).UnmarshalJSON([]byte(`{"` + name + `": {}}`))
		if want := "takes " + kinds[field.Type.Kind()] + ","; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestAnExemplarAndNoExemplarOverrideEachOther(t *testing.T) {
	for _, c := range []struct {
		r              generate.Request
		line, exemplar string
		none           bool
	}{
		{generate.Request{Exemplar: "a"}, `{"no_exemplar":true}`, "", true},
		{generate.Request{Exemplar: "a"}, `{"no_exemplar":false}`, "a", false},
		{generate.Request{NoExemplar: true}, `{"exemplar":"b"}`, "b", false},
		{generate.Request{}, `{"exemplar":"b","no_exemplar":true}`, "b", true},
	} {
		if err := c.r.UnmarshalJSON([]byte(c.line)); err != nil || c.r.Exemplar != c.exemplar || c.r.NoExemplar != c.none {
			t.Errorf("%s gave %+v, %v", c.line, c.r, err)
		}
	}
}
