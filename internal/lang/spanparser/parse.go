package spanparser

import (
	"context"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/matrix"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// A batch is large enough to use each weight for many words, and small enough for the cache.
const (
	batchSentences = 36
	batchWords     = 720
)

// workspace is the memory of one call to Parse.
type workspace struct {
	batch
	parse    func() // goes from the batch's input to its spans and scores
	features []features
	open     []*syntax.Tree // the nodes that have no parent yet
	starts   []int          // the first word of each
}

func (m *Model) newWorkspace() *workspace {
	w := &workspace{}
	if m.isGreedy() {
		w.parse = newGreedyPass(m.network, &w.batch).parse
	} else {
		w.parse = newQuantisedPass(m.network, &w.batch).parse
	}
	return w
}

// Parse returns a tree for each text. A text of several sentences gets one root, with a child for each, unless the
// model has format 1. A tree does not depend on the other texts. Parse is safe for concurrent use.
func (m *Model) Parse(ctx context.Context, texts [][]string) ([]*syntax.Tree, error) {
	var sentences [][]string
	var textOf []int // for each sentence
	for i, words := range texts {
		if err := parse.CheckLength(len(words)); err != nil {
			return nil, fault.Inputf("sentence %d: %w", i+1, err)
		}
		if slices.Contains(words, "") {
			return nil, fault.Inputf("sentence %d has an empty token", i+1)
		}
		for len(words) > 0 {
			length := len(words)
			if !m.isGreedy() {
				length = sentenceLength(words)
			}
			sentences, textOf, words = append(sentences, words[:length]), append(textOf, i), words[length:]
		}
	}
	parts, err := m.parseSentences(ctx, sentences)
	if err != nil {
		return nil, err
	}
	trees := make([]*syntax.Tree, len(texts))
	for k, i := range textOf {
		if trees[i] == nil {
			trees[i] = parts[k]
		} else {
			trees[i].Children = append(trees[i].Children, parts[k].Children...)
		}
	}
	return trees, nil
}

func (m *Model) parseSentences(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error) {
	w, ok := m.workspaces.Get().(*workspace)
	if !ok {
		w = m.newWorkspace()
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

func (m *Model) parseBatch(w *workspace, sentences [][]string, batch []int, trees []*syntax.Tree) {
	w.lengths = w.lengths[:0]
	for _, i := range batch {
		w.lengths = append(w.lengths, len(sentences[i]))
	}
	w.layOut(m.Shape.Input)
	for s, i := range batch {
		w.features = appendFeatures(w.features[:0], sentences[i], false)
		for at := range w.features {
			m.embed(w.input.Row(w.wordRow(s, at)), &w.features[at])
		}
	}
	w.parse()
	next := 0
	for s, i := range batch {
		trees[i], next = m.buildTree(w, s, next, sentences[i])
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

// buildTree makes the tree of a sentence whose spans start at w.spans[first]. It also returns where they end.
func (m *Model) buildTree(w *workspace, sentence, first int, words []string) (*syntax.Tree, int) {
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
	next := first
	for at, word := range words {
		tag := certainTag(word)
		if tag == "" {
			tag = m.Tags[argmax(w.tagScores.Row(w.wordRow(sentence, at))[:len(m.Tags)])]
		}
		push(tag, syntax.Escape(word), at)
		for ; next < len(w.spans) && w.spans[next].sentence == sentence && w.spans[next].end == at+1; next++ {
			for _, label := range m.Chains[argmax(w.labelScores.Row(next)[:len(m.Chains)])] {
				push(label, "", w.spans[next].start)
			}
		}
	}
	push(syntax.Root, "", 0)
	return w.open[0], next
}

func argmax(scores []float32) int {
	best, at := scores[0], 0
	for i, x := range scores {
		if x > best {
			best, at = x, i
		}
	}
	return at
}
