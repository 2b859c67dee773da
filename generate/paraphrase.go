package generate

import (
	"cmp"
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// variant is a task under one exemplar and one group of keywords.
type variant struct {
	exemplar string
	keywords []string
	// job is its place among the jobs of the decoder.
	job int
}

// paraphrase decodes all variants of all tasks together.
func (m *Model) paraphrase(ctx context.Context, tasks []*task) error {
	variants := make([][]variant, len(tasks))
	var jobs []decode.Job
	for i, t := range tasks {
		first := len(jobs)
		count := max(len(t.shapes), len(t.groups), 1)
		for k := range count {
			v, job, err := m.variant(t, k, count)
			if err != nil {
				t.result.Err, jobs = err, jobs[:first]
				break
			}
			v.job = len(jobs)
			variants[i] = append(variants[i], v)
			jobs = append(jobs, job)
		}
	}
	outputs, err := m.decoder.Run(ctx, jobs)
	if err != nil {
		return err
	}
	for i, t := range tasks {
		switch {
		case t.failed():
			continue
		case t.ranked:
			if err := m.rank(ctx, t, variants[i], outputs); err != nil {
				return err
			}
		default:
			m.collect(t, variants[i], outputs)
		}
		if len(t.result.Paraphrases) == 0 {
			t.result.Err = refuse("no paraphrase that meets the request fits in the limit on tokens")
		}
	}
	return nil
}

// variant renders the k-th of a task's count variants, as training would.
func (m *Model) variant(t *task, k, count int) (v variant, job decode.Job, err error) {
	var row shard.Row
	set := conditions.Set{Masker: m.set.Masker}
	if len(t.shapes) > 0 {
		row, set.Syntax = t.shapes[k%len(t.shapes)], m.set.Syntax
		if set.ReadsExemplar() || row.ConditionsFrom != shard.FromTarget {
			v.exemplar = set.ExemplarOf(&row)
		}
		row.Exemplar = t.style.Fit(row.Exemplar)
		row.ExemplarByPOS = t.style.Fit(row.ExemplarByPOS)
	}
	keywords := []string{}
	if len(t.groups) > 0 {
		v.keywords, set.Keywords = t.groups[k%len(t.groups)], m.set.Keywords
		for _, keyword := range v.keywords {
			keywords = append(keywords, t.style.Fit(keyword))
		}
	}
	row.Source = t.style.Fit(t.Source)
	row.KeywordsTFIDF, row.KeywordsTextRank, row.KeywordsKeyBERT = keywords, keywords, keywords
	input, err := set.Render(&row)
	if err != nil {
		return v, job, refuse("%w", err)
	}
	// The prompt comes after rendering, so that it is not fitted to the style, nor taken for words of the source.
	input[0].Text = m.recipe.Prompted(input[0].Text)
	job = t.job(count)
	job.Source, err = m.encode(t, input)
	if err == nil && t.ForceKeywords {
		err = m.forceKeywords(t, &job, keywords)
	}
	return v, job, err
}

// forceKeywords makes the keywords the words that each output of the job must hold.
func (m *Model) forceKeywords(t *task, job *decode.Job, keywords []string) error {
	for _, keyword := range keywords {
		spaced, bare, unknown := m.vocabulary.Word(keyword)
		if t.words != nil {
			spaced, unknown = m.vocabulary.WordsWith(t.words.Copies, m.recipe.Language.Words(keyword))
		}
		if len(unknown) > 0 || m.vocabulary.Decode(spaced) == "" {
			return refuse("the keyword %.40q cannot be forced, since the model's vocabulary cannot spell it", keyword)
		}
		job.Words = append(job.Words, decode.Word{Spaced: spaced, Bare: bare})
	}
	if n := job.WordTokens(); n >= m.maxTokens {
		return refuse("the keywords have %d tokens, too many for the model's limit of %d", n, m.maxTokens)
	}
	return nil
}

// job returns the settings for each of count variants.
func (t *task) job(count int) decode.Job {
	share := (t.N + count - 1) / count
	job := decode.Job{LengthPenalty: DefaultLengthPenalty, MaxTokens: t.MaxTokens, Cancel: t.Cancel}
	if t.words != nil {
		job.Synonyms = t.words.Synonyms
	}
	if t.LengthPenalty != nil {
		job.LengthPenalty = *t.LengthPenalty
	} else if t.ForceKeywords && len(slices.Concat(t.groups...)) > 0 {
		// Dividing by the length would reward spreading the cost of an unlikely word over a long output.
		job.LengthPenalty = 0
	}
	if t.samples() {
		job.N = share
		job.Sampling = &decode.Sampling{Temperature: t.Temperature, TopK: t.TopK, TopP: t.TopP, Seed: t.Seed}
		return job
	}
	job.Beam = max(cmp.Or(t.Beam, DefaultBeam), share)
	if t.N > 1 || t.ranked {
		// The whole beam is asked for, since two of it may be the same text.
		job.N = job.Beam
	}
	return job
}

// encode returns the ids of an input, and notes in the task what the vocabulary lacks.
func (n *network) encode(t *task, input conditions.Input) ([]int64, error) {
	ids, unknown := n.vocabulary.Input(input)
	if t.words != nil {
		ids, unknown = t.words.Source, t.words.Unknown
	}
	if len(ids) > n.maxTokens {
		const message = "the input has %d tokens with its conditions, over the model's limit of %d"
		return nil, refuse(message, len(ids), n.maxTokens)
	}
	// Variants share the source, whose symbols should be counted once.
	counts := map[string]int{}
	for _, symbol := range t.result.Unknown {
		counts[symbol]++
	}
	for _, symbol := range unknown {
		counts[symbol]--
		if counts[symbol] < 0 {
			t.result.Unknown = append(t.result.Unknown, symbol)
		}
	}
	return ids, nil
}

// collect deals the best unused output from each variant in turn.
func (m *Model) collect(t *task, variants []variant, outputs [][]decode.Output) {
	// A lone variant gives its outputs as they are ranked. Several are asked for variety, to which a
	// change of punctuation or capitals adds nothing.
	same := func(text string) string { return text }
	if len(variants) > 1 {
		same = syntax.Fold
	}
	seen := map[string]bool{"": true}
	deal := func(v variant) bool {
		for len(outputs[v.job]) > 0 {
			output := outputs[v.job][0]
			outputs[v.job] = outputs[v.job][1:]
			text := m.text(t, output, v.keywords)
			if !seen[same(text)] {
				seen[same(text)] = !t.samples() && t.KeywordGroups == 0
				t.add(v, output, text)
				return true
			}
		}
		return false
	}
	wanted := t.N
	if t.KeywordGroups > 0 {
		wanted = len(variants)
	}
	for dealt := true; dealt; {
		dealt = false
		for _, v := range variants {
			if len(t.result.Paraphrases) < wanted && deal(v) {
				dealt = true
			}
		}
	}
}

// add adds a paraphrase to the result.
func (t *task) add(v variant, output decode.Output, text string) {
	t.outputs = append(t.outputs, output)
	t.result.Paraphrases = append(t.result.Paraphrases, Paraphrase{Text: text,
		Score: output.Score, Exemplar: v.exemplar, Keywords: v.keywords, Truncated: output.Truncated})
}
