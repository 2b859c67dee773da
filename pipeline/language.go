package pipeline

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/syntax"
)

// sampleTexts is how many sentences tell a corpus's language, and whether an input is segmented.
const sampleTexts = 500

// chooseLanguage settles the language, and the resources whose defaults depend on it.
func (r *run) chooseLanguage(ctx context.Context) (err error) {
	lang := language.Language(r.Lang)
	if r.guessed = lang == ""; r.guessed {
		var texts []string
		for i := 0; i < len(r.inputs) && len(texts) < sampleTexts && err == nil; i++ {
			if r.inputs[i].split == shard.Train {
				texts, err = r.sample(ctx, i, texts)
			}
		}
		lang = language.GuessAll(texts)
	}
	if err == nil {
		r.analyser, err = lang.Analyser(r.Parser)
	}
	if err == nil {
		err = r.analyser.CheckParser(ctx)
	}
	if r.Lang = string(lang); err != nil || r.manifest.IndexOnly {
		return err
	}
	if lang == language.Chinese {
		r.KeyBERT.Model = cmp.Or(r.KeyBERT.Model, keywords.MultilingualKeyBERTModel)
	}
	if r.Thesaurus, err = lang.Thesaurus(r.Thesaurus); err == nil && r.Thesaurus == nil {
		r.warnf("the synonym columns are empty, since no Chinese thesaurus is built in: to fill them, add --thesaurus FILE " +
			"with the extended Tongyici Cilin")
	}
	return err
}

// sample adds the sentences of an input's first usable rows to texts.
func (r *run) sample(ctx context.Context, input int, texts []string) ([]string, error) {
	if err := r.detectInput(ctx, input); err != nil {
		return nil, err
	}
	for row, err := range r.inputs[input].corpus.Rows(ctx) {
		if err != nil || len(texts) >= sampleTexts {
			return texts, err
		}
		if row.Status != ingest.Rejected {
			texts = append(texts, row.Source, row.Target)
		}
	}
	return texts, nil
}

// errOtherLanguage refuses an input whose language is not the one that the training rows suggested.
func (r *run) errOtherLanguage(in input) error {
	is, others := "mostly Chinese", "are not"
	if r.analyser.Language == language.Chinese {
		is, others = "mostly not Chinese", "are"
	}
	return fault.Inputf("%s is %s, and the first training rows %s: prepare each language on its own, or choose one for all with "+
		"--lang en or --lang zh", validName(in.Name), is, others)
}

// isSegmented reports whether an input is Chinese with spaces between its words. Nine in ten of its sentences
// must show it; the rest may have words that are too long for a sentence alone to tell.
func (r *run) isSegmented(ctx context.Context, input int) (bool, error) {
	if r.analyser.Language != language.Chinese {
		return false, nil
	}
	texts, err := r.sample(ctx, input, nil)
	balance := 0
	for _, text := range texts {
		if !slices.Equal(r.analyser.Words(text), strings.Fields(text)) {
			balance -= 9
		} else if strings.Contains(text, " ") {
			balance++
		}
	}
	return balance > 0, err
}

// longestWord is the most characters that a line without a space may have and still be one word.
const longestWord = 8

// keptWords returns the words of a text of a segmented input, or nil where they are the tokenizer's.
func keptWords(lang language.Language, text string) []syntax.Token {
	words := syntax.Fields(text)
	if (len(words) == 1 && utf8.RuneCountInString(text) > longestWord) || slices.Equal(words, lang.Tokenize(text)) {
		return nil
	}
	return words
}

// storeThesaurus keeps a thesaurus with the build, so that a model can look new sentences up in it.
func (r *run) storeThesaurus(context.Context) error {
	if r.Thesaurus == nil || r.manifest.Fingerprints.Thesaurus == synonyms.WordNet().Fingerprint() {
		return nil
	}
	data, err := synonyms.Encode(r.Thesaurus)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(r.draft.Path, language.ThesaurusName), data, 0o666)
	}
	if err != nil {
		return err
	}
	return r.enter(language.ThesaurusName)
}
