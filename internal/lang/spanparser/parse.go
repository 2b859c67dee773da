package spanparser

import (
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
	"github.com/phrasemill/phrasemill/syntax"
)

// Revision goes up whenever the same model would give other trees, so that caches are not reused.
const Revision = 1

// A batch is large enough to use each weight for many words, and small enough for the cache.
const (
	batchSentences = 36
	batchWords     = 720
)

// workspace is the memory of one call to Parse.
type workspace struct {
	*pass
	features []features
	open     []*syntax.Tree // the nodes that have no parent yet
	starts   []int          // the first word of each
}

// Parse returns a tree for each sentence, none of which may be empty or hold an empty word. A
// sentence's tree does not depend on the others. It is safe for concurrent use.
func (m *Model) Parse(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error) {
	w, ok := m.workspaces.Get().(*workspace)
	if !ok {
		w = &workspace{pass: newPass(m.network)}
	}
	defer m.workspaces.Put(w)

	order := make([]int, len(sentences))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return len(sentences[b]) - len(sentences[a]) })
	trees := make([]*syntax.Tree, len(sentences))
	for len(order) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		size := min(len(order), batchSentences, sentencesIn(batchWords, len(sentences[order[0]])))
		m.parseBatch(w, sentences, order[:size], trees)
		order = order[size:]
	}
	return trees, nil
}

// sentencesIn returns how many sentences of a length make a batch of about so many words. It is a multiple of six,
// which is the number of rows that a product computes at once.
func sentencesIn(words, length int) int { return 6 * (1 + words/6/length) }

func (m *Model) parseBatch(w *workspace, sentences [][]string, batch []int, trees []*syntax.Tree) {
	w.lengths = w.lengths[:0]
	for _, i := range batch {
		w.lengths = append(w.lengths, len(sentences[i]))
	}
	w.layOut()
	for s, i := range batch {
		w.features = appendFeatures(w.features[:0], sentences[i], false)
		for at := range w.features {
			m.embed(w.input.Row(w.firstRow[at]+s), &w.features[at])
		}
	}
	x := w.input
	for layer := range w.layers {
		x = w.runLayer(layer, x)
	}
	w.scoreTagsAndFences(x)
	for s := range batch {
		w.walk(s, func(score float32) bool { return score > 0 })
	}
	w.scoreLabels()
	first := 0
	for _, i := range batch {
		trees[i] = m.buildTree(w, first, sentences[i])
		first += 2*len(sentences[i]) - 1
	}
}

func (m *Model) embed(sum []float32, f *features) {
	for _, key := range f {
		if row, ok := m.rows[key]; ok {
			scale, values := m.vectors.row(int(row))
			matrix.AddBytes(sum, values, scale)
		}
	}
}

// buildTree makes the tree of the sentence whose spans start at w.spans[first].
func (m *Model) buildTree(w *workspace, first int, words []string) *syntax.Tree {
	// A tree has about two nodes a word. If it outgrows these, it goes on in new memory.
	nodes := make([]syntax.Tree, 0, 2*len(words)+4)
	links := make([]*syntax.Tree, 0, cap(nodes))
	// push makes a node of the open nodes from word start on.
	push := func(label, word string, start int) {
		from := len(w.open)
		for from > 0 && w.starts[from-1] >= start {
			from--
		}
		node := syntax.Tree{Label: label, Word: word}
		if children := w.open[from:]; len(children) > 0 {
			links = append(links, children...)
			node.Children = slices.Clip(links[len(links)-len(children):])
		}
		nodes = append(nodes, node)
		w.open = append(w.open[:from], &nodes[len(nodes)-1])
		w.starts = append(w.starts[:from], start)
	}
	w.open, w.starts = w.open[:0], w.starts[:0]
	for i := first; i < first+2*len(words)-1; i++ {
		s := w.spans[i]
		if s.end-s.start == 1 {
			tag := certainTag(words[s.start])
			if tag == "" {
				tag = m.Tags[argmax(w.tagScores.Row(w.firstRow[s.start] + s.sentence)[:len(m.Tags)])]
			}
			push(tag, syntax.Escape(words[s.start]), s.start)
		}
		least := 0
		if s.end-s.start == len(words) {
			least = 1 // The whole sentence must have a label.
		}
		for _, label := range m.Chains[least+argmax(w.labelScores.Row(i)[least:len(m.Chains)])] {
			push(label, "", s.start)
		}
	}
	push(syntax.Root, "", 0)
	return w.open[0]
}
