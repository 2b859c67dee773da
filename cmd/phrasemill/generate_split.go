package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/internal/disk"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/metrics"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/shard"
)

// splitFlags are the flags with which generate paraphrases a split of a build.
type splitFlags struct {
	build, split, evalFiles string
	bestOf                  int
}

func (s *splitFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.build, "build", "", "paraphrase the rows of the build in `DIR`, under their own conditions")
	flags.StringVar(&s.split, "split", shard.Test, "the split of that build: train, dev or test")
	flags.StringVar(&s.evalFiles, "eval-files", "",
		"write the rows' sources, references, exemplars, keywords, synonyms and labels to `DIR`, for eval")
	flags.IntVar(&s.bestOf, "best-of", 0,
		"try the predictor's first `K` groups of keywords, and keep the output nearest to the reference")
}

func (s *splitFlags) check(cmd *cobra.Command, args []string, f *generateFlags) error {
	given := cmd.Flags().Changed
	switch {
	case s.build == "" && slices.ContainsFunc([]string{"build", "split", "eval-files", "best-of"}, given):
		return fault.Inputf("--split, --eval-files and --best-of need --build DIR")
	case s.build == "":
		return nil
	case len(args) == 2:
		return fault.Inputf("give a sentence or --build, not both")
	case given("best-of") && (f.options.Predictor == "" || given("keywords") || f.request.N > 1):
		return fault.Inputf("--best-of chooses one output among a predictor's groups: it needs --predictor, " +
			"and takes no --keywords or -n")
	case s.evalFiles != "" && f.request.N > 1 && !cli.WantsJSON(cmd):
		return fault.Inputf("eval would score a line's paraphrases as one sentence: with --eval-files, " +
			"leave out -n or give --json")
	case given("best-of") && (s.bestOf < 1 || s.bestOf > generate.MaxBeam):
		return fault.Inputf("--best-of must be from 1 to %d", generate.MaxBeam)
	}
	if s.evalFiles != "" {
		if err := disk.OutsideBuilds(s.evalFiles); err != nil {
			return err
		}
	}
	f.request.KeywordGroups = s.bestOf
	// A wrong folder or split should not wait for the model to load.
	build, err := openSplit(s.build, s.split)
	if err != nil {
		return err
	}
	return build.Close()
}

// splitRun is one pass over a split.
type splitRun struct {
	*splitFlags
	model    *generate.Model
	settings generate.Request
	notes    *generationNotes
	fromRows conditions.Set // the conditions that only the rows supply
	out      *bufio.Writer
	asJSON   bool

	rows, unusable int
	warned         bool
	files          map[string][]byte // the content of each file of --eval-files, by name
}

func (s *splitFlags) run(
	cmd *cobra.Command, dir string, model *generate.Model, settings generate.Request, notes *generationNotes,
) error {
	build, err := openSplit(s.build, s.split)
	if err != nil {
		return err
	}
	defer func() { _ = build.Close() }()
	r := &splitRun{splitFlags: s, model: model, settings: settings, notes: notes, files: map[string][]byte{}}
	r.out = bufio.NewWriter(cmd.OutOrStdout())
	r.asJSON = cli.WantsJSON(cmd)
	info := model.Info()
	lang := string(language.SettingsOf(build.Manifest).Language)
	if info.Language != "" && info.Language != lang {
		notes.log.Printf("warning: the model's language is %s, and the build's is %s", info.Language, lang)
	}
	if !info.Predictor && settings.Keywords == nil {
		r.fromRows.Keywords = info.Keywords
	}
	if settings.Index == nil && settings.Exemplar == "" {
		r.fromRows.Syntax = info.Syntax
	}
	if err := r.warnOfOtherParser(dir, build); err != nil {
		return err
	}
	if s.evalFiles != "" {
		if err := os.MkdirAll(s.evalFiles, 0o777); err != nil {
			return fault.Inputf("--eval-files: %w", err)
		}
	}
	if s.bestOf > 1 {
		notes.log.Printf("warning: each output is the best of %d by its BLEU against the reference, "+
			"so scores made with them use the reference", s.bestOf)
	}
	return untilPipeCloses(func() error { return r.all(cmd.Context(), build) })
}

// warnOfOtherParser warns if the rows bring tags or trees from another parser than the model in dir learnt from.
func (r *splitRun) warnOfOtherParser(dir string, build *shard.Build) error {
	if r.fromRows.Syntax == "" || r.fromRows.ReadsExemplar() {
		return nil
	}
	recipe, err := modeldir.ReadRecipe(dir)
	if err != nil {
		return err
	}
	if theirs := build.Manifest.Fingerprints.Parser; recipe.Parser != "" && recipe.Parser != theirs {
		r.notes.log.Printf("warning: the model learnt from sentences that %s analysed, and the build has those of %s, "+
			"so it may do less well", recipe.Parser, theirs)
	}
	return nil
}

// all paraphrases each row of the split, and then writes the files for eval.
func (r *splitRun) all(ctx context.Context, build *shard.Build) error {
	var total int64
	for _, s := range build.Shards(r.split) {
		total += s.Rows
	}
	task := r.notes.log.Start("generating", "rows", total)
	// This many rows give each core several batches of like lengths.
	size := 256 * runtime.GOMAXPROCS(0)
	var requests []generate.Request
	for row, err := range build.Rows(r.split) {
		if err == nil && r.fromRows.Keywords != "" {
			_, err = r.fromRows.KeywordsOf(&row)
		}
		if err != nil {
			return err
		}
		if !r.warned && r.split != shard.Train && r.fromRows.FromReference(&row) {
			r.warned = true
			r.notes.log.Printf("warning: on the %s split, %s", r.split, r.fromRows.Warning())
		}
		request := r.settings
		// The labels for eval come with the attention.
		request.Attention = request.Attention || (r.evalFiles != "" && r.model.Info().Synonyms)
		request.Row = &row
		r.notes.checkKeywords(row.Source, request.Keywords)
		requests = append(requests, request)
		if len(requests) == size || int64(r.rows+len(requests)) == total {
			if err := r.answer(ctx, requests); err != nil {
				return err
			}
			task.Add(len(requests))
			requests = nil
		}
	}
	task.Done()
	if r.unusable > 0 {
		r.notes.log.Printf("warning: %d of %d rows were unusable, and have no paraphrase", r.unusable, r.rows)
	}
	var err error
	for name, content := range r.files {
		err = errors.Join(err, writeFile(filepath.Join(r.evalFiles, name), content))
	}
	return err
}

func (r *splitRun) answer(ctx context.Context, requests []generate.Request) error {
	results, err := r.model.Generate(ctx, requests)
	if err != nil {
		return err
	}
	for i, result := range results {
		row := requests[i].Row
		r.rows++
		if result.Err != nil {
			r.unusable++
			if r.unusable <= maxWarnings {
				r.notes.log.Printf("warning: %s row %d: %s", r.split, r.rows, cli.Message(result.Err))
			}
		} else if r.bestOf > 1 {
			result.Paraphrases, err = nearest(ctx, result.Paraphrases, row.Target)
			if err != nil {
				return err
			}
		}
		if r.evalFiles != "" {
			r.record(row, result)
		}
		if !r.settings.Attention {
			for k := range result.Paraphrases {
				result.Paraphrases[k].Attention = nil
			}
		}
		reply := r.notes.reply(result, "\t")
		reply.json = struct {
			ID string `json:"id"`
			generate.Result
			UsesReference bool `json:"uses_reference"`
		}{row.ID, result, r.bestOf > 1 || r.fromRows.FromReference(row)}
		if err := reply.write(r.out, r.asJSON); err != nil {
			return err
		}
	}
	return r.out.Flush()
}

// nearest returns the paraphrase with the highest sentence BLEU, and of equals the first.
func nearest(ctx context.Context, outputs []generate.Paraphrase, reference string) ([]generate.Paraphrase, error) {
	bleu, err := metrics.Named("bleu")
	if err != nil {
		return nil, err
	}
	rows := make([]metrics.Row, len(outputs))
	for i, p := range outputs {
		rows[i] = metrics.Row{Output: p.Text, References: metrics.References(reference)}
	}
	scores, err := metrics.Score(ctx, rows, bleu, metrics.Config{})
	if err != nil {
		return nil, err
	}
	best := 0
	for i := range rows {
		if scores.Row(i)[0] > scores.Row(best)[0] {
			best = i
		}
	}
	return outputs[best : best+1], nil
}

// record adds a line to each file for eval. The exemplar is the row's if the model read none, so that
// such a model can be compared with one that did.
func (r *splitRun) record(row *shard.Row, result generate.Result) {
	var first generate.Paraphrase
	if result.Err == nil {
		first = result.Paraphrases[0]
	}
	add := func(name, line string) { r.files[name] = fmt.Appendln(r.files[name], line) }
	add("source.txt", row.Source)
	add("reference.txt", row.Target)
	add("exemplar.txt", cmp.Or(first.Exemplar, row.Exemplar))
	add("keywords.txt", strings.Join(first.Keywords, ","))
	synonyms, _ := json.Marshal(append([]string{}, row.Synonyms...)) // Strings always have a JSON form.
	add("synonyms.txt", string(synonyms))
	if r.model.Info().Synonyms {
		add("reference-labels.txt", formatLabels(row.SynonymLabels))
		add("labels.txt", formatLabels(cmp.Or(first.Attention, &generate.Attention{}).Labels))
	}
}
