package main

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/metrics"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/syntax"
)

// analyse gives the rows the trees and synonyms that are needed and that no file brought.
func (f *evalFlags) analyse(ctx context.Context, rows []metrics.Row, needs metrics.Need) error {
	var jobs []parseJob
	var givenRoles []string
	for _, column := range f.files.treeColumns(rows) {
		switch {
		case needs&column.need == 0:
		case column.file != "":
			// The references have a column for each of their files, and are named once.
			givenRoles = slices.Compact(append(givenRoles, column.role))
			f.warnIfCut(column)
		default:
			for _, slot := range column.slots {
				jobs = append(jobs, parseJob{slot.text, func(s syntax.Sentence) { *slot.tree = s.Tree }})
			}
		}
	}
	treeJobs := len(jobs)

	lang := language.English
	if f.config.Chinese {
		lang = language.Chinese
	}
	f.config.Thesaurus = "given"
	if needs&metrics.Synonyms != 0 && f.files.synonyms == "" {
		thesaurus, err := f.openThesaurus(lang)
		if err != nil {
			return err
		}
		f.config.Thesaurus = thesaurus.Fingerprint()
		for i := range rows {
			jobs = append(jobs, parseJob{rows[i].Source, func(s syntax.Sentence) {
				rows[i].Synonyms = synonyms.Find(thesaurus, s.Tokens, math.MaxInt).Synonyms
			}})
		}
	}

	f.config.Trees = "given"
	if len(jobs) == 0 {
		return nil
	}
	parser, err := f.parser.OpenIfNamed(ctx)
	if err != nil {
		return err
	}
	analyser, err := lang.Analyser(parser)
	if err != nil {
		return err
	}
	if err := analyser.CheckParser(ctx); err != nil {
		return err
	}
	if len(jobs) > treeJobs {
		f.config.Thesaurus += "," + analyser.Fingerprint()
	}
	if treeJobs > 0 {
		if !analyser.HasTrees() {
			return fault.Inputf("the text is Chinese, and --parser-model is the English parser")
		}
		f.config.Trees = strings.Join(append([]string{analyser.Fingerprint()}, givenRoles...), ",given-")
	}
	return f.parseAll(ctx, analyser, jobs)
}

func (f *evalFlags) openThesaurus(lang language.Language) (synonyms.Thesaurus, error) {
	if f.thesaurus == "" {
		return lang.Thesaurus(nil)
	}
	given, err := synonyms.Open(f.thesaurus)
	if err != nil {
		return nil, err
	}
	return lang.Thesaurus(given)
}

// warnIfCut warns of trees that end in phrases. Against whole trees they give a distance that is too high.
func (f *evalFlags) warnIfCut(column treeColumn) {
	isCut := func(slot treeSlot) bool {
		return *slot.tree != nil && slices.ContainsFunc((*slot.tree).Children, endsInPhrase)
	}
	if f.config.TreeDepth == 0 && slices.ContainsFunc(column.slots, isCut) {
		f.config.Log.Printf("warning: the trees of %s end above their tags; if they are cut to some levels, "+
			"give --tree-depth", column.file)
	}
}

func endsInPhrase(t *syntax.Tree) bool {
	return (len(t.Children) == 0 && t.POS() == "") || slices.ContainsFunc(t.Children, endsInPhrase)
}

// parseJob is a text, and what to do with its tokens and tree. An empty text is passed over.
type parseJob struct {
	text string
	use  func(syntax.Sentence)
}

// parseAll does the jobs in parallel batches.
func (f *evalFlags) parseAll(ctx context.Context, analyser *language.Analyser, jobs []parseJob) error {
	task := f.config.Log.Start("parsing", "sentences", int64(len(jobs)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(f.config.Workers, runtime.GOMAXPROCS(0)))
	long := 0
	for batch := range slices.Chunk(jobs, batchLines) {
		var sentences []syntax.Sentence
		var uses []func(syntax.Sentence)
		for _, job := range batch {
			text := syntax.Clean(job.text)
			tokens := analyser.Tokenize(text)
			if len(tokens) > parse.MaxTokens {
				tokens = tokens[:parse.MaxTokens]
				long++
			}
			if len(tokens) > 0 {
				sentences = append(sentences, syntax.Sentence{Text: text, Tokens: tokens})
				uses = append(uses, job.use)
			}
		}
		group.Go(func() error {
			if err := analyser.Complete(ctx, sentences); err != nil {
				return err
			}
			for i, sentence := range sentences {
				uses[i](sentence)
			}
			task.Add(len(batch))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	task.Done()
	if long > 0 {
		f.config.Log.Printf("warning: only the first %d tokens of %d longer lines were parsed", parse.MaxTokens, long)
	}
	return nil
}
