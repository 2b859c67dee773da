package augment

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/decode"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// A search gives a model's best paraphrases, which are much alike. Draws under these settings give others.
const (
	temperature = 1.0
	topK        = 10
	topP        = 0.9
)

func openModel(ctx context.Context, opts Options) (source, error) {
	recipe, err := modeldir.ReadRecipe(opts.Model)
	switch {
	case err != nil, opts.Prompt != "" && recipe.Conditions == "none":
		return openPretrained(ctx, opts)
	case opts.Prompt != "":
		return nil, fault.Inputf("%s was trained with the conditions %s, and takes no %s", opts.Model, recipe.Conditions, settingPrompt)
	}
	model, err := generate.Open(ctx, opts.Model,
		generate.Options{Workers: opts.Workers, Device: opts.Device, Library: opts.Library, Log: opts.Log})
	return ownModel{model}, err
}

// ownModel is a folder that training or importing wrote.
type ownModel struct{ *generate.Model }

func (m ownModel) propose(ctx context.Context, tasks []*task) error {
	var requests []generate.Request
	var owners []*task
	for _, t := range tasks {
		for _, r := range m.requests(t) {
			requests, owners = append(requests, r), append(owners, t)
		}
	}
	results, err := m.Generate(ctx, requests)
	for i, result := range results {
		for _, p := range result.Paraphrases {
			if !p.Truncated {
				owners[i].proposePlain(p.Text)
			}
		}
	}
	return err
}

// requests gives a model that reads exemplars the label's other rows: they show the shapes that the user's sentences take.
func (m ownModel) requests(t *task) []generate.Request {
	source := t.sentence.Text
	draws := generate.Request{Source: source, N: t.proposals(), Temperature: temperature, TopK: topK, TopP: topP,
		Seed: t.chance.Uint64()}
	if m.Info().Syntax == "" {
		return []generate.Request{{Source: source, N: t.Asked + 1}, draws}
	}
	draws.Exemplar = source
	var requests []generate.Request
	for _, i := range t.chance.Perm(len(t.siblings)) {
		if t.siblings[i] != source && len(requests) < t.Asked+1 {
			requests = append(requests, generate.Request{Source: source, Exemplar: t.siblings[i], N: 2})
		}
	}
	return append(requests, draws)
}

// pretrained is a paraphraser as transformers saves it.
type pretrained struct {
	*decode.Decoder
	vocabulary *vocabulary.Vocabulary
	recipe     modeldir.Recipe
	maxTokens  int
}

func openPretrained(ctx context.Context, opts Options) (source, error) {
	// The runtime makes its own copy of the weights.
	defer debug.FreeOSMemory()
	log := progress.New(opts.Log)
	model, err := modeldir.Pretrained(ctx, opts.Model, log)
	if err != nil {
		return nil, err
	}
	if model.Vocabulary.HasWords() {
		return nil, fault.Inputf("%s is a KEPN model, which needs its recipe.json and takes no %s", opts.Model, settingPrompt)
	}
	p := pretrained{vocabulary: model.Vocabulary, recipe: model.Recipe, maxTokens: model.Architecture.Longest}
	if opts.Prompt != "" {
		p.recipe.Prompt = opts.Prompt
	}
	if p.recipe.Prompt == "" && model.Architecture.Type == "t5" {
		log.Printf("warning: most T5 paraphrasers need a prompt, such as \"paraphrase:\"; see the model's card")
	}
	p.Decoder, err = decode.Open(ctx, model.Architecture, model.Weights,
		decode.Options{Tokens: model.Vocabulary, Workers: opts.Workers, Runtime: opts.runtime()})
	return p, err
}

func (p pretrained) propose(ctx context.Context, tasks []*task) error {
	var jobs []decode.Job
	var owners []*task
	for _, t := range tasks {
		ids, _ := p.vocabulary.Input(conditions.Input{{Text: p.recipe.Prompted(t.sentence.Text)}})
		if len(ids) > p.maxTokens {
			t.Problem = "the text has more tokens than the model can read"
			continue
		}
		search := decode.Job{Source: ids, N: t.Asked + 1, LengthPenalty: 1}
		draws := decode.Job{Source: ids, N: t.proposals(), LengthPenalty: 1,
			Sampling: &decode.Sampling{Temperature: temperature, TopK: topK, TopP: topP, Seed: t.chance.Uint64()}}
		jobs, owners = append(jobs, search, draws), append(owners, t, t)
	}
	outputs, err := p.Run(ctx, jobs)
	for i, some := range outputs {
		for _, output := range slices.DeleteFunc(some, func(o decode.Output) bool { return o.Truncated }) {
			owners[i].proposePlain(p.vocabulary.Decode(output.Tokens))
		}
	}
	return err
}
