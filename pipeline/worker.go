package pipeline

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/synonyms"
)

// idleTime is how long a worker keeps what it has loaded for a job after its last task.
const idleTime = time.Minute

// NewWorker is for phrasemill-cluster, and no part of the API. It returns what runs the tasks of Submit. Of
// the config it takes the parser, and KeyBERT's device, library and log.
func NewWorker(config Config, options remote.WorkerOptions) remote.Worker {
	return &worker{config: config, options: options, jobs: map[remote.Job]*loadedJob{}}
}

type worker struct {
	config  Config
	options remote.WorkerOptions

	mu   sync.Mutex
	jobs map[remote.Job]*loadedJob
}

type loadedJob struct {
	tasks int // running, or ended within idleTime
	setup lazy[*jobSetup]
	state jobState
}

type jobSetup struct {
	store    remote.Store
	job      description
	config   Config
	analyser *language.Analyser
}

func checkSame(what, ours, theirs, remedy string) error {
	if ours == theirs {
		return nil
	}
	return fmt.Errorf("%w: its %s is %s, and the job's is %s; %s", remote.ErrRefused, what, ours, theirs, remedy)
}

func (w *worker) Do(ctx context.Context, asked remote.Task) (remote.Work, error) {
	// Only the program that wrote a description can read it.
	if err := checkSame("version", program(), asked.Job.Program, "run one build of phrasemill-cluster on all machines"); err != nil {
		return remote.Work{}, err
	}
	loaded := w.hold(asked.Job)
	defer func() { time.AfterFunc(idleTime, func() { w.release(asked.Job) }) }()
	s, err := loaded.setup.get(func() (*jobSetup, error) { return w.load(ctx, asked.Job) })
	if err != nil {
		return remote.Work{}, err
	}
	files := sealedFiles{ctx, s.store, asked.Job.Folder}
	r := &run{
		Config: s.config, workers: 1, cache: cacheIn(ctx, s.store), analyser: s.analyser, known: &loaded.state.memo,
		spool: &storedSpool{files: files, batches: s.job.Batches}, contents: s.job.Contents,
	}
	r.manifest.Fingerprints, r.manifest.Inputs = s.job.Fingerprints, s.job.Inputs
	t := task{run: r, job: &s.job, files: files, shared: &loaded.state, scratch: w.options.Scratch}
	err = t.do(ctx, asked.Stage, asked.Number)
	var work remote.Work
	r.tally.add(asked.Stage, func(s *Stage) { work = remote.Work{Computed: s.Computed, Cached: s.Cached} })
	return work, err
}

func (w *worker) hold(job remote.Job) *loadedJob {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.jobs[job] == nil {
		w.jobs[job] = new(loadedJob)
	}
	w.jobs[job].tasks++
	return w.jobs[job]
}

func (w *worker) release(job remote.Job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	loaded := w.jobs[job]
	if loaded.tasks--; loaded.tasks == 0 {
		loaded.state.close()
		delete(w.jobs, job)
	}
}

func (w *worker) load(ctx context.Context, job remote.Job) (s *jobSetup, err error) {
	s = &jobSetup{config: w.config}
	if s.store, err = w.options.Open(ctx, job.Location); err != nil {
		return nil, err
	}
	if err := (sealedFiles{ctx, s.store, job.Folder}).getValue(job.Name, &s.job); err != nil {
		return nil, fmt.Errorf("reading the job, whose output every worker must reach under the same name: %w", err)
	}
	c, d, lang := &s.config, &s.job, language.Language(s.job.Lang)
	c.Lang, c.Leaks, c.Keywords, c.Rule, c.MaxSynonyms, c.ShardRows = d.Lang, d.Leaks, d.Keywords, d.Rule, d.MaxSynonyms, d.ShardRows
	c.KeyBERT.Model, c.KeyBERT.Diversity = d.KeyBERT.Model, d.KeyBERT.Diversity
	if d.Thesaurus != nil {
		c.Thesaurus, err = synonyms.Decode(d.Thesaurus)
	} else {
		c.Thesaurus, err = lang.Thesaurus(nil)
	}
	if err == nil {
		s.analyser, err = lang.Analyser(c.Parser)
	}
	if err != nil {
		return nil, err
	}
	return s, checkSame("parser", s.analyser.Fingerprint(), d.Fingerprints.Parser, "start the workers with the job's parser flags")
}
