package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/internal/model/conditions"
	"github.com/phrasemill/phrasemill/internal/model/feed"
	"github.com/phrasemill/phrasemill/internal/model/modeldir"
	"github.com/phrasemill/phrasemill/internal/model/seq2seq"
	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
	"github.com/phrasemill/phrasemill/internal/progress"
	"github.com/phrasemill/phrasemill/shard"
)

// run is one call of Run. Its Config has Steps and MaxTokens settled.
type run struct {
	Config
	started time.Time
	log     *progress.Log
	runtime ort.Options
	closers []func() error

	build  *shard.Build
	model  *modeldir.Model
	stream *feed.Stream
	// dev is nil in a run without evaluations.
	dev   *devSet
	phase *phase

	checkpoint checkpoint
	state      *state
	savedStep  int
	// baseDigest is a digest of the files that the first weights came from, or "".
	baseDigest string
	// copies says that a new KEPN model has a pointer.
	copies bool
	// norm is that of the last gradient.
	norm float64
	// probe is a pair of the last step, on which save tries the weights.
	probe []seq2seq.Pair
}

func (r *run) close() (err error) {
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// open makes all ready for the first step. What is quick to refuse comes before any download.
func (r *run) open(ctx context.Context) error {
	chosen := r.Conditions != ""
	set, err := r.check()
	if err != nil {
		return err
	}
	r.log = progress.New(r.Log)
	r.runtime = ort.Options{Library: r.Library, Device: r.Device, Log: r.log}
	r.runtime.Threads = cmp.Or(r.Threads, runtime.GOMAXPROCS(0))
	r.build, err = shard.Open(r.Build)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, r.build.Close)
	if own := r.resumedConditions(); own != "" && !chosen && !r.isKEPN() {
		r.Conditions = own
		if set, err = r.check(); err != nil {
			return err
		}
	}
	if err := r.checkBuild(set); err != nil {
		return err
	}
	if err := writable(r.Output); err != nil {
		return err
	}
	if err := ort.Load(ctx, r.runtime); err != nil {
		return err
	}
	if err := r.loadModel(ctx, set); err != nil {
		return err
	}
	if set, err = r.model.Recipe.Set(); err != nil {
		return err
	}
	t := feed.Task{Conditions: set, Drop: r.DropConditions, Predicts: r.PredictKeywords, Vocabulary: r.model.Vocabulary}
	t.MaxWords = cmp.Or(r.KEPN.MaxWords, r.KEPN.preset().maxWords[r.model.Recipe.Language])
	r.stream = &feed.Stream{Build: r.build, Task: t, Size: r.BatchSize, Seed: r.Seed}
	for i, share := range feed.Shares(r.build.Manifest.Corpora) {
		r.log.Printf("%.1f%% of the pairs are drawn from %s", 100*share, r.build.Manifest.Corpora[i].Label())
	}
	if err := r.loadDev(t); err != nil {
		return err
	}
	if err := r.claimOutput(); err != nil {
		return err
	}

	r.closers = append(r.closers, r.closePhase)
	if err := r.enterPhase(ctx, max(r.state.Step, 1)); err != nil {
		return err
	}
	if r.state.Step == 0 {
		return nil
	}
	return r.resume()
}

// resume takes the weights and moments from the checkpoint.
func (r *run) resume() error {
	r.savedStep = r.state.Step
	r.log.Printf("resuming after step %d of %d", r.state.Step, r.Steps)
	// The best weights are not needed until the end, which would be a bad time to find them damaged.
	if best := r.state.Best; best != nil {
		if err := r.checkpoint.restore(bestName(best.Step), r.model.Weights); err != nil {
			return err
		}
	}
	if err := r.checkpoint.restore(lastName, r.tensors()); err != nil {
		return err
	}
	// A kill during a save leaves part of a file, whose room the next save may need, and an older log.
	return errors.Join(r.checkpoint.removeUnneeded(r.state), writeHistory(r.Output, r.state.History))
}

// checkBuild tells by the first training row whether the build has the conditions, and settles the
// number of steps.
func (r *run) checkBuild(set conditions.Set) error {
	if r.Steps == 0 {
		r.Steps = int(math.Ceil(r.Epochs * float64(r.build.Manifest.Counts.Kept) / float64(r.BatchSize*r.Accumulate)))
	}
	for row, err := range r.build.Rows(shard.Train) {
		if err == nil {
			set, err = set.WithMasker(language.SettingsOf(r.build.Manifest).Language, nil)
		}
		if err == nil {
			_, err = set.Render(&row)
		}
		return err
	}
	return fault.Inputf("the build in %s has no training rows: give one that 'phrasemill prepare' made", r.Build)
}

// loadModel makes or reads the model to start from, and gives it its recipe and its reserved tokens.
func (r *run) loadModel(ctx context.Context, set conditions.Set) (err error) {
	switch r.Model {
	case KEPN:
		r.model, err = r.blankKEPN(ctx)
	case Transformer:
		r.model, err = blankTransformer(ctx, r.build, r.Seed)
	default:
		r.model, err = modeldir.Pretrained(ctx, r.Model, r.log)
		if err != nil {
			return err
		}
		if prompt := r.model.Recipe.Prompt; prompt != "" {
			r.log.Printf("%s has the prompt %q; the new model learns to do without it", r.Model, prompt)
		}
		if !sameFolder(r.Model, r.Output) { // Otherwise the run itself replaces its base.
			r.baseDigest = digestOfModel(r.model)
		}
		err = r.checkCoverage()
	}
	if err != nil {
		return err
	}
	r.MaxTokens = min(r.MaxTokens, r.model.Architecture.Longest)
	// Nothing of the base's recipe is kept. The rows have no prompt, so the new model must not be given one.
	r.model.Recipe = modeldir.Recipe{Task: modeldir.Paraphrase, Base: r.Model,
		Conditions: r.Conditions, DropConditions: r.DropConditions, MaxTokens: r.MaxTokens}
	if err := r.model.Recipe.TrainedOn(r.build); err != nil {
		return err
	}
	if r.PredictKeywords {
		r.model.Recipe.Task = modeldir.Keywords
	}
	if r.model.Vocabulary.HasWords() {
		return r.model.KeepThesaurus(r.build)
	}
	reserved, err := vocabulary.Reserved(set, r.build.Rows(shard.Train))
	if err != nil {
		return err
	}
	return r.model.Reserve(reserved, r.Seed)
}

// blankTokens is small, since a paraphrase corpus is too small to teach the embeddings of rare words.
const blankTokens = 8000

// blankTransformer returns a plain Transformer with random weights, and a vocabulary learnt from the training rows.
func blankTransformer(ctx context.Context, build *shard.Build, seed uint64) (*modeldir.Model, error) {
	var readErr error
	v, err := vocabulary.Learn(func(yield func(string) bool) {
		for row, err := range build.Rows(shard.Train) {
			readErr = cmp.Or(err, ctx.Err())
			if readErr != nil || !yield(row.Source) || !yield(row.Target) {
				return
			}
		}
	}, blankTokens)
	if err := cmp.Or(readErr, err); err != nil {
		return nil, err
	}
	a, err := seq2seq.Transformer(v.Size(), vocabulary.LearntStart, vocabulary.LearntEnd, vocabulary.LearntPad)
	if err != nil {
		return nil, err
	}
	return &modeldir.Model{Architecture: a, Vocabulary: v, Weights: a.Random(seed)}, nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// coverageRows is how many rows tell whether a model can read a corpus.
const coverageRows = 200

// checkCoverage refuses a base that cannot spell most of the targets, as T5 cannot Chinese. Its loss would fall as
// usual, while it learnt to write the unknown token.
func (r *run) checkCoverage() error {
	v := r.model.Vocabulary
	var rows, all, unknown int
	for row, err := range r.build.Rows(shard.Train) {
		if err != nil {
			return err
		}
		var lacking []string
		if v.HasWords() {
			_, lacking = v.Words(row.TargetTokens)
			all += len(row.TargetTokens)
		} else {
			_, lacking = v.Output(row.Target)
			all += utf8.RuneCountInString(strings.ReplaceAll(row.Target, " ", ""))
		}
		unknown += len(lacking)
		rows++
		if rows == coverageRows {
			break
		}
	}
	if 2*unknown > all {
		return fault.Inputf("the vocabulary of %s lacks %d%% of the training text: "+
			"start from a model of its language, or from nothing with %s %s or %[3]s %[5]s",
			r.Model, 100*unknown/all, field+"Model", Transformer, KEPN)
	}
	return nil
}
