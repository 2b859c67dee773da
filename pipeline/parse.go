package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/lang/language"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// parse sees to it that the cache has the parse of every chunk.
func (r *run) parse(ctx context.Context) error {
	missing := r.unparsed()
	r.tally.add("parse", func(s *Stage) { s.Cached = len(r.chunks) - len(missing) })
	if len(missing) == 0 {
		return nil
	}
	known := r.sentencesOfChangedChunks()
	// Neighbours share sentences, so chunks go in order. Of the last few the longest go first, so
	// that the workers finish together.
	last := missing[max(0, len(missing)-8*r.workers):]
	slices.SortStableFunc(last, func(a, b *chunk) int { return int(b.pairs.size - a.pairs.size) })
	task := r.log.Start("parse", "rows", rowsOf(missing))
	err := each(ctx, r.workers, missing, func(ctx context.Context, c *chunk) error {
		_, err := r.parseAndStore(ctx, c, known)
		task.Add(c.rows)
		return err
	})
	if err == nil {
		task.Done()
	}
	return err
}

func (r *run) unparsed() []*chunk {
	return slices.DeleteFunc(slices.Clone(r.chunks), func(c *chunk) bool { return r.cache.Has(c.parseKey) })
}

func rowsOf(chunks []*chunk) (rows int64) {
	for _, c := range chunks {
		rows += int64(c.rows)
	}
	return rows
}

// sentencesOfChangedChunks returns the sentences of the last run's chunks that this run lacks. Most
// of them are in its new chunks, so rows are not parsed again just because their neighbours changed.
func (r *run) sentencesOfChangedChunks() *memo {
	known := new(memo)
	if r.last.Program != r.manifest.Fingerprints.Program || r.last.Parser != r.manifest.Fingerprints.Parser {
		return known
	}
	used := map[cache.Key]bool{}
	for _, c := range r.chunks {
		used[c.parseKey] = true
	}
	for _, key := range r.last.Parses {
		if used[key] || known.lastRun.bytes >= 2*generationBytes {
			continue
		}
		artifact, _ := r.cache.Get(key)
		for d := decoder(artifact); d.more(); d.text() {
			known.lastRun.add(d.text())
			known.lastRun.add(d.text())
			known.lastRun.add(d.text())
		}
	}
	return known
}

// parsed returns a chunk's pairs with their trees. If the cache has lost them they are parsed again.
func (r *run) parsed(ctx context.Context, c *chunk) ([]parsedPair, error) {
	artifact, ok := r.cached(c.parseKey)
	if !ok {
		var err error
		if artifact, err = r.parseAndStore(ctx, c, cmp.Or(r.known, new(memo))); err != nil {
			return nil, err
		}
	}
	return decodeParsed(artifact, c.rows), nil
}

// keptPairs is parsed for the rows that passed the screening.
func (r *run) keptPairs(ctx context.Context, c *chunk) ([]parsedPair, error) {
	pairs, err := r.parsed(ctx, c)
	return keptOf(c, pairs), err
}

func (r *run) parseAndStore(ctx context.Context, c *chunk, known *memo) ([]byte, error) {
	pairs, err := c.pairs.read(r.spool)
	if err != nil {
		return nil, err
	}
	artifact, err := parseChunk(ctx, r.analyser, decodePairs(pairs), c.segmented, known)
	if err != nil {
		return nil, err
	}
	r.tally.add("parse", countComputed)
	return artifact, r.cache.Put(c.parseKey, artifact)
}

// analysis is the encoded sentence of a text, or why there is none.
type analysis struct {
	encoded string
	problem error
	given   bool // the input gave its words, so the text alone does not lead to it
}

// parseChunk returns the artifact that decodeParsed reads. What known holds changes only its cost.
func parseChunk(ctx context.Context, analyser *language.Analyser, pairs []pair, segmented bool, known *memo) ([]byte, error) {
	b := batch{analyser: analyser, segmented: segmented, known: known, byText: map[string]*analysis{"": {}}}
	rows := make([][3]*analysis, len(pairs))
	for i, p := range pairs {
		rows[i] = [3]*analysis{b.add(p.source, p.sourceTree), b.add(p.target, p.targetTree), b.add(p.exemplar, "")}
	}
	if err := b.parse(ctx); err != nil {
		return nil, err
	}
	e := make(encoder, 0, 1200*len(rows))
	for _, row := range rows {
		problem := ""
		if i := slices.IndexFunc(row[:], func(a *analysis) bool { return a.problem != nil }); i >= 0 {
			problem = fmt.Sprintf("%s: %v", [...]string{"source", "target", "exemplar"}[i], row[i].problem)
			row = [3]*analysis{{}, {}, {}}
		}
		for _, a := range row {
			e.text(a.encoded)
		}
		e.text(problem)
	}
	return e, nil
}

// batch collects the distinct sentences of a chunk that need the parser.
type batch struct {
	analyser  *language.Analyser
	segmented bool
	known     *memo
	byText    map[string]*analysis
	waiting   []syntax.Sentence
}

// add returns the analysis of a text, which parse may have yet to fill in.
func (b *batch) add(text, brackets string) *analysis {
	if brackets != "" {
		return b.adopt(text, brackets)
	}
	a := b.byText[text]
	if a != nil {
		return a
	}
	var tokens []syntax.Token
	if b.segmented {
		tokens = keptWords(b.analyser.Language, text)
	}
	a = &analysis{given: tokens != nil}
	if b.byText[text] = a; !a.given {
		if a.encoded = b.known.get(text); a.encoded != "" {
			return a
		}
		tokens = b.analyser.Tokenize(text)
	}
	if a.problem = parse.CheckLength(len(tokens)); a.problem == nil {
		b.waiting = append(b.waiting, syntax.Sentence{Text: text, Tokens: tokens})
	}
	return a
}

func (b *batch) adopt(text, brackets string) *analysis {
	s, err := b.analyser.Adopt(text, brackets)
	if err != nil {
		return &analysis{problem: err}
	}
	return &analysis{encoded: encodeSentence(s, true)}
}

func (b *batch) parse(ctx context.Context) error {
	if err := b.analyser.Complete(ctx, b.waiting); err != nil {
		return err
	}
	for _, s := range b.waiting {
		a := b.byText[s.Text]
		a.encoded = encodeSentence(s, a.given)
		b.known.add(a.encoded)
	}
	return nil
}
