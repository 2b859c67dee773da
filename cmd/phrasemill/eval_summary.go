package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/phrasemill/phrasemill/cmd/internal/cli"
	"github.com/phrasemill/phrasemill/internal/metrics"
)

// evalSummary is all that eval prints.
type evalSummary struct {
	chosen                              []*metrics.Metric
	corpus, low, high                   metrics.Scores // the last two are nil without a bootstrap
	rows, emptyOutputs, emptyReferences int
	byLength                            []lengthGroup
	perRow                              []metrics.Scores
	signature                           string
}

type lengthGroup struct {
	shortest, longest, rows int
	scores                  metrics.Scores
}

func (f *evalFlags) summarise(ctx context.Context, rows []metrics.Row, chosen []*metrics.Metric, result *metrics.Result) (*evalSummary, error) {
	s := &evalSummary{chosen: chosen, corpus: result.Corpus(), rows: len(rows), signature: result.Signature()}
	for i := range rows {
		if rows[i].Output == "" {
			s.emptyOutputs++
		}
		if rows[i].Reference == "" {
			s.emptyReferences++
		}
		if f.perRow {
			s.perRow = append(s.perRow, result.Row(i))
		}
	}
	if f.byLength {
		s.byLength = f.groupByLength(rows, result)
	}
	if f.samples == 0 {
		return s, nil
	}
	var err error
	s.low, s.high, err = result.Intervals(ctx, f.samples, f.seed)
	s.signature += fmt.Sprintf("|bootstrap:%d,seed-%d", f.samples, f.seed)
	return s, err
}

// groupByLength makes the ranges 1-5, 6-10 and so on that have rows. Empty sources have their own.
func (f *evalFlags) groupByLength(rows []metrics.Row, result *metrics.Result) (groups []lengthGroup) {
	ends, counts := make([]int, len(rows)), map[int]int{}
	for i := range rows {
		if length := f.config.Length(rows[i].Source); length > 0 {
			ends[i] = ((length-1)/f.lengthStep + 1) * f.lengthStep
		}
		counts[ends[i]]++
	}
	for end, count := range counts {
		scores := result.Group(func(row int) bool { return ends[row] == end })
		groups = append(groups, lengthGroup{max(0, end-f.lengthStep+1), end, count, scores})
	}
	slices.SortFunc(groups, func(a, b lengthGroup) int { return a.longest - b.longest })
	return groups
}

func (s *evalSummary) print(cmd *cobra.Command) error {
	var out bytes.Buffer
	if !cli.WantsJSON(cmd) {
		s.writeTables(&out)
	} else if err := cli.PrintJSON(&out, s.object()); err != nil {
		return err
	}
	// A reader that has seen enough, such as head, is no failure.
	signal.Ignore(syscall.SIGPIPE)
	if _, err := out.WriteTo(cmd.OutOrStdout()); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// rounded drops the digits in which processors may differ, and gives nil for no score.
func rounded(score float64) any {
	if math.IsNaN(score) {
		return nil
	}
	return math.Round(score*1e6)/1e6 + 0 // adding makes -0 plain
}

func (s *evalSummary) named(scores metrics.Scores, object map[string]any) map[string]any {
	for i, m := range s.chosen {
		object[m.Name] = rounded(scores[i])
	}
	return object
}

func (s *evalSummary) object() map[string]any {
	object := s.named(s.corpus, map[string]any{
		"rows": s.rows, "empty_outputs": s.emptyOutputs, "empty_references": s.emptyReferences, "signature": s.signature,
	})
	if s.low != nil {
		intervals := map[string]any{}
		for i, m := range s.chosen {
			intervals[m.Name] = []any{rounded(s.low[i]), rounded(s.high[i])}
		}
		object["intervals"] = intervals
	}
	var groups, rows []any
	for _, g := range s.byLength {
		groups = append(groups, s.named(g.scores, map[string]any{"min_length": g.shortest, "max_length": g.longest, "rows": g.rows}))
		object["by_length"] = groups
	}
	for i, scores := range s.perRow {
		rows = append(rows, s.named(scores, map[string]any{"line": i + 1}))
		object["per_row"] = rows
	}
	return object
}

func scoreCell(score float64) string {
	if math.IsNaN(score) {
		return "-"
	}
	return strconv.FormatFloat(score, 'f', 2, 64)
}

// writeTables ends with the scores of the corpus, so that they stay in sight after a long table.
func (s *evalSummary) writeTables(out *bytes.Buffer) {
	// Writes to a buffer cannot fail.
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	line := func(cells ...string) { _, _ = io.WriteString(table, strings.Join(cells, "\t")+"\t\n") }
	end := func() { _ = table.Flush(); out.WriteByte('\n') }
	scoreLine := func(scores metrics.Scores, cells ...string) {
		for _, score := range scores {
			cells = append(cells, scoreCell(score))
		}
		line(cells...)
	}
	var names []string
	width := len("Metric")
	for _, m := range s.chosen {
		names, width = append(names, m.Name), max(width, len(m.Title))
	}
	if s.perRow != nil {
		line(append([]string{"line"}, names...)...)
		for i, scores := range s.perRow {
			scoreLine(scores, strconv.Itoa(i+1))
		}
		end()
	}
	if s.byLength != nil {
		line(append([]string{"length", "rows"}, names...)...)
		for _, g := range s.byLength {
			scoreLine(g.scores, fmt.Sprintf("%d-%d", g.shortest, g.longest), strconv.Itoa(g.rows))
		}
		end()
	}
	metricLine := func(title, score, interval string) {
		if s.low == nil {
			line(fmt.Sprintf("%-*s", width, title), score)
		} else {
			line(fmt.Sprintf("%-*s", width, title), score, interval)
		}
	}
	metricLine("Metric", "Score", "95% interval")
	for i, m := range s.chosen {
		interval := "-"
		if s.low != nil && !math.IsNaN(s.low[i]) {
			interval = fmt.Sprintf("%6.2f to %6.2f", s.low[i], s.high[i])
		}
		metricLine(m.Title, scoreCell(s.corpus[i]), interval)
	}
	end()
	fmt.Fprintf(out, "Rows: %d. Empty outputs: %d. Empty references: %d.\nSignature: %s\n", s.rows, s.emptyOutputs, s.emptyReferences, s.signature)
}
