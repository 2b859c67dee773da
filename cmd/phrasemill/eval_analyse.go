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
	var given []string
	for _, column := range f.files.treeColumns() {
		if needs&column.need == 0 {
			continue
		}
		if column.file != "" {
			given = append(given, column.role)
			f.warnIfCut(rows, column)
			continue
		}
		for i := range rows {
			text, place := column.fields(&rows[i])
			jobs = append(jobs, parseJob{text, func(s syntax.Sentence) { *place = s.Tree }})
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
	if err == nil {
		err = analyser.CheckParser(ctx)
	}
	if err != nil {
		return err
	}
	if len(jobs) > treeJobs {
		f.config.Thesaurus += "," + analyser.Fingerprint()
	}
	if treeJobs > 0 {
		if !analyser.HasTrees() {
			return fault.Inputf("the text is Chinese, and --parser-model is the English parser")
		}
		f.config.Trees = strings.Join(append([]string{analyser.Fingerprint()}, given...), ",given-")
	}
	return f.parseAll(ctx, analyser, jobs)
}

func (f *evalFlags) openThesaurus(lang language.Language) (given synonyms.Thesaurus, err error) {
	if f.thesaurus != "" {
		if given, err = synonyms.Open(f.thesaurus); err != nil {
			return nil, err
		}
	}
	return lang.Thesaurus(given)
}

// warnIfCut notes trees that end in phrases. Against whole trees they give a distance that is too high.
func (f *evalFlags) warnIfCut(rows []metrics.Row, column treeColumn) {
	var isCut func(t *syntax.Tree) bool
	isCut = func(t *syntax.Tree) bool {
		return (len(t.Children) == 0 && t.POS() == "") || slices.ContainsFunc(t.Children, isCut)
	}
	for i := 0; i < len(rows) && f.config.TreeDepth == 0; i++ {
		if _, tree := column.fields(&rows[i]); *tree != nil && slices.ContainsFunc((*tree).Children, isCut) {
			f.config.Log.Printf("warning: the trees of %s end above their tags; if they are cut to some levels, give --tree-depth", column.file)
			return
		}
	}
}

// parseJob is a text, and what to do with its tokens and tree. An empty text is passed over.
type parseJob struct {
	text string
	use  func(syntax.Sentence)
}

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
				tokens, long = tokens[:parse.MaxTokens], long+1
			}
			if len(tokens) > 0 {
				sentences = append(sentences, syntax.Sentence{Text: text, Tokens: tokens})
				uses = append(uses, job.use)
			}
		}
		group.Go(func() error {
			err := analyser.Complete(ctx, sentences)
			for i := 0; i < len(sentences) && err == nil; i++ {
				uses[i](sentences[i])
			}
			task.Add(len(batch))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if task.Done(); long > 0 {
		f.config.Log.Printf("warning: only the first %d tokens of %d longer lines were parsed", parse.MaxTokens, long)
	}
	return nil
}
