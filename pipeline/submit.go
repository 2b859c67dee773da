package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/synonyms"
)

// submission is a run whose stages between ingest and publish are done by workers.
type submission struct {
	task
	target remote.Target
	nonce  string
}

// Submit is for phrasemill-cluster, and no part of the API. It is Prepare on a cluster.
func Submit(ctx context.Context, config Config, target remote.Target) (*Result, error) {
	s, err := newSubmission(ctx, config, target)
	if err != nil {
		return nil, err
	}
	return s.through(ctx, s.stages)
}

func (s *submission) stages(ctx context.Context) error {
	err := inTurn(ctx,
		s.timed("ingest", func(ctx context.Context) error { return inTurn(ctx, s.ingest, s.upload) }),
		s.screenOnCluster,
		s.buildOnCluster,
		s.storeThesaurus,
		s.timed("publish", func(ctx context.Context) error { return inTurn(ctx, s.collect, s.publish, s.removeJob) }),
	)
	if site, ok := s.site.(*bucketSite); ok {
		return site.explain(ctx, err)
	}
	return err
}

// PlanSubmission is for phrasemill-cluster, and no part of the API. It is Plan for Submit.
func PlanSubmission(ctx context.Context, config Config, target remote.Target) (*Outlook, error) {
	s, err := newSubmission(ctx, config, target)
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, "all rows are searched, but for chunks that were searched in the very same dictionary")
}

func newSubmission(ctx context.Context, config Config, target remote.Target) (*submission, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	bucket, inBucket := target.Store.(remote.Bucket)
	var scratch *scratchFolder
	if inBucket {
		// The lock, the spool and the draft need a folder.
		var err error
		if scratch, err = newScratchFolder(""); err != nil {
			return nil, err
		}
		config.Output = scratch.path
	}
	r, err := newRun(config, false)
	if inBucket {
		r.site = &bucketSite{bucket: bucket, scratch: config.Output, log: r.log}
		r.atClose(scratch.remove)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	r.cache, r.chunkRows = cacheIn(ctx, target.Store), cmp.Or(target.Sizes.ChunkRows, r.chunkRows)
	return &submission{task: task{run: r, shared: new(jobState)}, target: target, nonce: rand.Text()}, nil
}

// upload describes the job, and copies the spool to the job's folder. That is named after all that the screening and
// the merge depend on, so the same input finds its earlier work there.
func (s *submission) upload(ctx context.Context) (err error) {
	m, trainRows := &s.manifest, int64(0)
	d := &description{
		Lang: s.Lang, Leaks: s.Leaks, Keywords: s.Keywords, Rule: s.Rule, MaxSynonyms: s.MaxSynonyms, ShardRows: s.ShardRows,
		KeyBERT:      keywords.KeyBERTConfig{Model: s.KeyBERT.Model, Diversity: s.KeyBERT.Diversity},
		Fingerprints: m.Fingerprints, Inputs: m.Inputs, BatchRows: batchRows(rowsOf(s.chunks), s.target.Sizes),
	}
	// A worker has a working folder of its own.
	if info, statErr := os.Stat(d.KeyBERT.Model); statErr == nil && info.IsDir() {
		if d.KeyBERT.Model, err = filepath.Abs(d.KeyBERT.Model); err != nil {
			return err
		}
	}
	if s.Thesaurus != nil && m.Fingerprints.Thesaurus != synonyms.WordNet().Fingerprint() {
		if d.Thesaurus, err = synonyms.Encode(s.Thesaurus); err != nil {
			return err
		}
	}
	input := xxh3.New()
	for _, c := range s.chunks {
		places, err := c.places.read(s.spool)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(input, "%s %s %q\n", c.split, c.parseKey, places)
		if c.split == shard.Train {
			trainRows += int64(c.rows)
		}
	}
	d.Batches = planBatches(s.chunks, d.BatchRows)
	d.Partitions = piecesOf(trainRows, cmp.Or(s.target.Sizes.PartitionRows, partitionPairs))
	key := s.key("job", fmt.Sprint(input.Sum128(), m.Inputs, s.Leaks, s.target.Sizes), m.Fingerprints.Exemplars)
	s.job, s.files = d, sealedFiles{ctx, s.target.Store, path.Join(jobsFolder, key.String()[:32])}
	if err := s.removeLeftovers(ctx); err != nil {
		return err
	}
	return each(ctx, transfers, numbersTo(len(d.Batches)), func(_ context.Context, n int) error {
		data, err := extent{d.Batches[n].Offset, d.Batches[n].Size}.read(s.spool)
		if err != nil {
			return err
		}
		return s.files.put(inputName(n), data)
	})
}

func numbersTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

var jobName = regexp.MustCompile(`^[0-9a-f]{32}$`)

// removeLeftovers removes the other jobs' folders, and what earlier submissions of this job have staged.
func (s *submission) removeLeftovers(ctx context.Context) error {
	jobs, err := s.target.Store.Folders(ctx, jobsFolder)
	if err != nil {
		return err
	}
	for _, name := range jobs {
		if folder := path.Join(jobsFolder, name); folder != s.files.folder && jobName.MatchString(name) {
			s.removeFolder(ctx, folder)
		}
	}
	stagings, err := s.target.Store.Folders(ctx, s.files.folder)
	for _, name := range stagings {
		s.removeFolder(ctx, path.Join(s.files.folder, name))
	}
	return err
}

func (s *submission) removeJob(ctx context.Context) error {
	s.removeFolder(ctx, s.files.folder)
	return nil
}

// removeFolder leaves to the next run what it cannot remove.
func (s *submission) removeFolder(ctx context.Context, folder string) {
	if err := s.target.Store.RemoveAll(ctx, folder); err != nil && ctx.Err() == nil {
		s.log.Printf("warning: %v", err)
	}
}

// screenOnCluster parses and screens, and then accounts for the rows here, where the gates are.
func (s *submission) screenOnCluster(ctx context.Context) error {
	batches := len(s.job.Batches)
	err := s.round(ctx, [][]remote.Step{
		{{Stage: stageParse, Tasks: batches}},
		{{Stage: stageRepeats, Tasks: s.job.Partitions}},
		{{Stage: stageScreen, Tasks: batches}},
	})
	if err != nil {
		return err
	}
	defer s.addTime(stageScreen, time.Now())
	if _, ok := s.site.(*bucketSite); ok && s.MaxShrink < 1 && s.current == nil && s.site.currentID() != "" {
		s.warnf("--max-shrink was not applied, because the current build's manifest cannot be read")
	}
	return s.account(ctx, func(enter func(*chunk, verdict) error) error {
		return inOrder(ctx, transfers, numbersTo(batches), s.verdicts, func(n int, verdicts []verdict) (err error) {
			for i := 0; i < len(verdicts) && err == nil; i++ {
				err = enter(s.chunks[s.job.Batches[n].From+i], verdicts[i])
			}
			return err
		})
	})
}

func (s *submission) addTime(stage string, start time.Time) {
	s.tally.add(stage, func(s *Stage) { s.Seconds += time.Since(start).Seconds() })
}

func (s *submission) buildOnCluster(ctx context.Context) error {
	d, batches := s.job, len(s.job.Batches)
	d.Staging, d.Parts = s.nonce, piecesOf(2*s.manifest.Counts.Kept, cmp.Or(s.target.Sizes.PartitionRows, partSentences))
	d.Build = remote.BuildFolder(filepath.Base(s.draft.Path))
	if site, ok := s.site.(*bucketSite); ok {
		d.Build = remote.BuildFolder(s.draft.ID)
		s.atClose(func() { site.discard(ctx, d.Build) })
	}
	merges := d.Parts
	if s.pooled() {
		if err := s.uploadPool(ctx); err != nil {
			return err
		}
		merges = 0
	}
	s.contents = s.dictionaryKey()
	d.Contents = s.contents
	search := []remote.Step{{Stage: stageIndex, Tasks: 1}, {Stage: stageExemplars, Tasks: batches}}
	if s.keyBERT != nil {
		search = append(search, remote.Step{Stage: methodKeyBERT, Tasks: batches})
	}
	err := s.round(ctx, [][]remote.Step{
		{{Stage: stageCount, Tasks: batches}},
		{{Stage: stageMerge, Tasks: merges}, {Stage: stageFrequencies, Tasks: 1}},
		search,
		{{Stage: stageAssemble, Tasks: s.shardTasks()}},
	})
	if err != nil {
		return err
	}
	return s.saveRecord(ctx)
}

func (s *submission) shardTasks() int {
	return piecesOf(int64(len(s.planShards())), s.job.shardsPerTask())
}

// dictionaryKey names the dictionary by what it is made from, since no machine sees all of its entries in time.
func (s *submission) dictionaryKey() cache.Key {
	parts := []string{s.manifest.Fingerprints.Exemplars}
	for _, c := range s.chunks {
		if (c.split == shard.Train) != s.pooled() {
			parts = append(parts, c.parseKey.String(), string(c.kept))
		}
	}
	return s.key("dictionary of chunks", parts...)
}
