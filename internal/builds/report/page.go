package report

import (
	"bufio"
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/shard"
)

//go:embed page.html
var pageText string

// WriteHTML writes the page, which loads nothing and has no script.
func (f *Figures) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"n": humanize.Comma, "rows": rowCount, "percent": percent, "short": short, "plot": newPlot, "fates": fates,
		"settings": settings, "synonyms": synonymsByWord, "byReason": byReason,
		"join": strings.Join, "split": strings.Split,
		"distance": func(d float32) string { return short(float64(d)) },
		"bytes":    func(n int64) string { return humanize.Bytes(uint64(n)) },
		"ranking":  func(title string, counts []Count, total int64) ranking { return ranking{title, counts, total} },
	}).Parse(pageText)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := page.Execute(out, f); err != nil {
		return err
	}
	return out.Flush()
}

type ranking struct {
	Title  string
	Counts []Count
	Total  int64
}

func rowCount(n int64) string { return english.Plural(int(n), "row", "rows") }

// percent rounds nothing but none to 0% and nothing but all to 100%.
func percent(part, whole int64) string {
	switch {
	case part == 0 || whole == 0:
		return "0%"
	case part == whole:
		return "100%"
	case 1000*part < whole:
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", min(99.9, 100*float64(part)/float64(whole)))
}

// fate is a line of the table of where the rows went.
type fate struct {
	Name, Meaning    string
	Train, Dev, Test int64
	Corpora          []int64
	Width            float64 // of its bar, out of 100
}

func fates(m *shard.Manifest) (all []fate) {
	read := reasons.Reason{Name: "read", Count: func(c *shard.Counts) *int64 { return &c.Read }}
	for _, r := range append([]reasons.Reason{read}, reasons.Fates()...) {
		f := fate{Name: r.Name, Meaning: r.Meaning}
		f.Train, f.Dev, f.Test = *r.Count(&m.Counts), *r.Count(&m.DevCounts), *r.Count(&m.TestCounts)
		if f.Train+f.Dev+f.Test == 0 {
			continue
		}
		for _, corpus := range m.Corpora {
			f.Corpora = append(f.Corpora, *r.Count(&corpus.Counts))
		}
		if f.Train > 0 {
			f.Width = tenths(max(0.5, 100*float64(f.Train)/float64(max(1, m.Counts.Read))))
		}
		all = append(all, f)
	}
	return all
}

func byReason(rejections []shard.Rejection) map[string][]shard.Rejection {
	groups := map[string][]shard.Rejection{}
	for _, r := range rejections {
		groups[r.Reason] = append(groups[r.Reason], r)
	}
	return groups
}

// settings returns each setting as one would type it.
func settings(object json.RawMessage) (map[string]string, error) {
	var fields map[string]any
	if len(object) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(object))
		decoder.UseNumber() // A seed may have more digits than a float holds.
		if err := decoder.Decode(&fields); err != nil {
			return nil, fmt.Errorf("the manifest's settings: %w", err)
		}
	}
	texts := map[string]string{}
	for name, value := range fields {
		texts[name] = typed(value)
	}
	return texts, nil
}

func typed(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			parts = append(parts, typed(item))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, name+"="+typed(value[name]))
		}
	default:
		return fmt.Sprint(value)
	}
	return strings.Join(parts, ", ")
}

type wordSynonyms struct {
	Word     string
	Synonyms []string
}

func synonymsByWord(row shard.Row) []wordSynonyms {
	var words []wordSynonyms
	for at, token := range row.SourceTokens {
		word := wordSynonyms{Word: token}
		for i, synonym := range row.Synonyms {
			if i < len(row.SynonymPositions) && int(row.SynonymPositions[i]) == at {
				word.Synonyms = append(word.Synonyms, synonym)
			}
		}
		if word.Synonyms != nil {
			words = append(words, word)
		}
	}
	return words
}
