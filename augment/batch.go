package augment

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/phrasemill/phrasemill/internal/curate/junk"
	"github.com/phrasemill/phrasemill/internal/curate/protect"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// batchRows fills the models' batches, and is the most work that a killed run loses. Rows of one batch compete for the same
// output in another order than rows of two, so it is fixed.
const batchRows = 32

// task is a row on its way to a result.
type task struct {
	Result
	// number counts the job's rows from 0.
	number   int
	label    string
	text     protect.Text
	sentence syntax.Sentence
	// siblings are rows of the same label, perhaps with this one among them.
	siblings []string
	chance   *rand.Rand
	// candidates are those that are still in the running, and chosen those that have passed.
	candidates []*candidate
	chosen     []profile
}

// candidate is a paraphrase that has not been checked.
type candidate struct {
	written string
	// doubt is what its source holds against it, on the scale of merit.
	doubt    float64
	sentence syntax.Sentence
	profile  profile
}

// proposePlain adds a model's paraphrase of the plain text.
func (t *task) proposePlain(plain string) {
	if written, ok := t.text.Restore(plain); ok {
		t.candidates = append(t.candidates, &candidate{written: written})
	} else {
		t.drop(plain, reasonProtected)
	}
}

func (t *task) drop(text, reason string) { t.Dropped = append(t.Dropped, Dropped{text, reason}) }

// proposals is how many candidates a model is asked for, since some will fail.
func (t *task) proposals() int { return 2*t.Asked + 2 }

// augment returns the results of the job's next rows.
func (a *Augmenter) augment(ctx context.Context, j *job, rows []Row) ([]Result, error) {
	tasks := make([]*task, len(rows))
	var going []*task
	for i, row := range rows {
		var err error
		if tasks[i], err = a.newTask(ctx, j, row, j.summary.Rows+i); err != nil {
			return nil, err
		}
		if tasks[i].Problem == "" && tasks[i].Asked > 0 {
			going = append(going, tasks[i])
		}
	}
	if err := a.source.propose(ctx, going); err != nil {
		return nil, err
	}
	err := inParallel(ctx, a.workers, going, func(ctx context.Context, some []*task) error { return a.screen(ctx, j, some) })
	if err != nil {
		return nil, err
	}
	if err := a.choose(ctx, j, going); err != nil {
		return nil, err
	}
	results := make([]Result, len(tasks))
	for i, t := range tasks {
		results[i] = t.Result
		j.record(rows[i], t.Result)
	}
	return results, nil
}

func (a *Augmenter) newTask(ctx context.Context, j *job, row Row, number int) (*task, error) {
	t := &task{Result: Result{Asked: j.ask(row), Paraphrases: []Paraphrase{}, Problem: checkText(row.Text)}, number: number}
	if t.Problem != "" {
		return t, nil
	}
	t.label, t.text = labelName(row.Label), j.read(row.Text)
	t.chance = rand.New(rand.NewPCG(j.Seed, xxh3.HashStringSeed(row.Text, uint64(number))))
	if l := j.labels.byName[t.label]; l != nil {
		t.siblings = l.texts
	}
	var err error
	t.sentence, t.Problem, err = a.analyse(ctx, t.text)
	if t.Problem == "" && junk.IsNotEnglish(t.withoutSpans()) {
		t.Problem = "the text is not English"
	}
	return t, err
}

// withoutSpans returns the sentence around the protected spans, which may be titles in any language.
func (t *task) withoutSpans() syntax.Sentence {
	tokens := slices.DeleteFunc(slices.Clone(t.sentence.Tokens), func(token syntax.Token) bool {
		return slices.ContainsFunc(t.text.Spans, func(s protect.Span) bool { return s.Start < token.End && token.Start < s.End })
	})
	return syntax.Sentence{Text: strings.Join(syntax.Words(tokens), " "), Tokens: tokens}
}

// analyse does not clean the text, so that the tokens' offsets are those of the spans.
func (a *Augmenter) analyse(ctx context.Context, text protect.Text) (_ syntax.Sentence, problem string, err error) {
	sentences := []syntax.Sentence{{Text: text.Plain, Tokens: a.analyser.Tokenize(text.Plain)}}
	if err := parse.CheckLength(len(sentences[0].Tokens)); err != nil {
		return sentences[0], err.Error(), nil
	}
	err = a.analyser.Complete(ctx, sentences)
	return sentences[0], "", err
}

// screen drops the candidates that fail a check which needs no neural model.
func (a *Augmenter) screen(ctx context.Context, j *job, tasks []*task) error {
	for _, t := range tasks {
		proposed := t.candidates
		t.candidates = nil
		for _, c := range proposed {
			c.written = strings.TrimSpace(c.written)
			if checkText(c.written) != "" {
				continue
			}
			text := j.read(c.written)
			sentence, problem, err := a.analyse(ctx, text)
			switch {
			case err != nil:
				return err
			case problem != "":
				t.drop(c.written, reasonMeaning)
			case !protect.SameSpans(t.text, text) || !protect.SameNames(t.sentence.Tokens, sentence.Tokens):
				t.drop(c.written, reasonProtected)
			case j.known[sentenceKey(c.written)]:
				t.drop(c.written, reasonSame)
			case rambles(t.sentence.Tokens, sentence.Tokens):
				t.drop(c.written, reasonMeaning)
			default:
				c.sentence, c.profile = sentence, profileOf(sentence)
				t.candidates = append(t.candidates, c)
			}
		}
	}
	return nil
}

// inParallel shares items out among workers.
func inParallel[T any](ctx context.Context, workers int, items []T, work func(context.Context, []T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for some := range slices.Chunk(items, max(1, (len(items)+workers-1)/workers)) {
		group.Go(func() error { return work(ctx, some) })
	}
	return group.Wait()
}
