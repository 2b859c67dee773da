package augment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/builds/tablefile"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

// Config holds the settings of Run.
type Config struct {
	// Input is a table that ingest reads, plain lines, or "-" for Stdin. Of Reading, ingest.OpenTable says what counts.
	Input   string
	Stdin   io.Reader
	Reading ingest.Options
	// TextColumn is "text" if it is empty. If LabelColumn is empty, the labels are in a column named label, intent,
	// category or class, if there is one.
	TextColumn, LabelColumn string

	// Output is a file whose extension gives its format, or "-" for JSON Lines on Stdout.
	Output string
	Stdout io.Writer
	// GuardFormulas puts an apostrophe before each value of a CSV or TSV file that a spreadsheet would run.
	GuardFormulas bool

	Settings
	Options
}

// Run writes each row of the input, followed by its new ones. The output appears whole or not at all. Until then the work
// is kept beside it, and a run with the same rows and settings goes on from there.
func Run(ctx context.Context, config Config) (_ Summary, err error) {
	r := &run{config: config, log: progress.New(config.Log)}
	r.job, err = newJob(config.Settings)
	if err := cmp.Or(err, config.check()); err != nil {
		return Summary{}, err
	}
	expander := ingest.Expander{Stdin: config.Stdin}
	defer func() { err = errors.Join(err, expander.Close()) }()
	if r.input, err = openInput(ctx, &expander, config); err != nil {
		return Summary{}, err
	}
	for _, note := range r.input.Description().Notes {
		r.log.Printf("%s: %s", config.Input, note)
	}
	fingerprint, err := r.input.survey(ctx, r.job, config)
	if err != nil {
		return Summary{}, err
	}
	if config.Output == "-" {
		err = r.write(ctx, cmp.Or[io.Writer](config.Stdout, os.Stdout))
		return r.job.summary, err
	}
	if r.journal, err = openJournal(config.Output, fingerprint, r.log); err != nil {
		return Summary{}, err
	}
	defer r.journal.close()
	if err := r.write(ctx, r.journal.output); err != nil {
		return Summary{}, err
	}
	return r.job.summary, r.journal.publish()
}

// run is one call of Run.
type run struct {
	config Config
	log    *progress.Log
	job    *job
	input  *input
	// journal is nil for standard output.
	journal   *journal
	augmenter *Augmenter
}

func (r *run) write(ctx context.Context, out io.Writer) (err error) {
	writer, err := tablefile.NewWriter(out, r.input.output)
	if err != nil {
		return err
	}
	r.log.Printf("loading the models; the first run downloads up to 700 MB")
	if r.augmenter, err = Open(ctx, r.config.Options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.augmenter.Close()) }()
	done := r.log.Start("augmenting", "rows", int64(r.input.rows))
	for batch, err := range r.input.batches(ctx) {
		if err != nil {
			return err
		}
		if err := r.writeBatch(ctx, writer, batch); err != nil {
			return err
		}
		done.Add(len(batch))
	}
	done.Done()
	return writer.Close()
}

func (r *run) writeBatch(ctx context.Context, writer tablefile.Writer, batch []ingest.TableRow) error {
	before := r.job.summary.Rows
	results, err := r.results(ctx, batch)
	if err != nil {
		return err
	}
	for i, row := range batch {
		name := r.input.Description().Name
		if row.Cells == nil {
			r.log.Printf("%s:%d: %s; it is left out: %q", name, row.Line, row.Problem, row.Written)
			continue
		}
		if problem := cmp.Or(row.Problem, results[i].Problem); problem != "" {
			r.log.Printf("%s:%d: %s; the row is kept, and gets no new ones", name, row.Line, problem)
		}
		for _, cells := range r.input.outputRows(row, before+i+1, results[i]) {
			if err := writer.Write(cells); err != nil && fault.Status(err) != fault.StatusInput {
				return fmt.Errorf("writing %s: %w", r.config.Output, err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// results takes a batch's results from the journal if an earlier run left them there, and else makes and keeps them.
func (r *run) results(ctx context.Context, batch []ingest.TableRow) ([]Result, error) {
	rows := make([]Row, len(batch))
	for i, row := range batch {
		rows[i] = r.input.rowOf(row)
	}
	if results := r.journal.next(); len(results) == len(rows) {
		for i, result := range results {
			r.job.ask(rows[i])
			r.job.record(rows[i], result)
		}
		return results, nil
	}
	results, err := r.augmenter.augment(ctx, r.job, rows)
	if err != nil {
		return nil, err
	}
	return results, r.journal.add(results)
}
