package parse

import (
	"errors"
	"fmt"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Adopt fits a tree in Penn brackets, made elsewhere, to the text that it is a tree of. The tree's
// leaves become the tokens, spelt as the text spells them, with their offsets and tags; a language's
// package adds the rest, as english.Analyse does. The tree comes back normalised.
//
// Parsers respell quotes, brackets and dashes, and drop or add punctuation. Adopt undoes that, so
// that the tokens cover all of the text but its white space. A tree whose words are not those of
// the text is an error, which says where they part.
func Adopt(text, brackets string) (syntax.Sentence, error) {
	tree, err := readTrees(brackets)
	if err != nil {
		return syntax.Sentence{}, fmt.Errorf("the tree cannot be read: %w", err)
	}
	a := aligner{text: text}
	if err := a.gather(tree); err != nil {
		return syntax.Sentence{}, err
	}
	if err := a.align(); err != nil {
		return syntax.Sentence{}, err
	}
	a.loosenHyphens()
	for _, l := range a.leaves {
		l.rewrite(text)
	}
	tree = tree.Normalize()
	if tree == nil {
		return syntax.Sentence{}, errNoWords
	}
	tokens := tokensOf(text, tree)
	if err := CheckLength(len(tokens)); err != nil {
		return syntax.Sentence{}, err
	}
	return syntax.Sentence{Text: text, Tokens: tokens, Tree: tree}, nil
}

var (
	errNoWords = errors.New("the tree has no words")
	errTooLong = fmt.Errorf("the tree has more words than the limit of %d", MaxTokens)
)

// readTrees puts several trees under one root, since parsers give one for each sentence of a row.
func readTrees(brackets string) (*syntax.Tree, error) {
	tree, err := syntax.ParseTree(brackets)
	if err == nil {
		return tree, nil
	}
	all, errAll := syntax.ParseTree("(" + syntax.Root + " " + brackets + ")")
	if errAll != nil || len(all.Children) < 2 {
		return nil, err
	}
	return all, nil
}

// A leaf is one of the imported tree, with the pieces of the text that take its place.
type leaf struct {
	node   *syntax.Tree
	pieces []piece
}

type piece struct {
	start, end int
	tag        string
}

// gather lists the leaves that are no traces.
func (a *aligner) gather(t *syntax.Tree) error {
	switch {
	case strings.HasPrefix(t.Label, "-NONE-"):
		t.Label = "-NONE-"
		return nil
	case t.Word != "":
		a.leaves = append(a.leaves, &leaf{node: t})
		// A hyphenated word has three leaves until it is joined.
		if len(a.leaves) > 3*MaxTokens {
			return errTooLong
		}
	case len(t.Children) == 0:
		return fmt.Errorf("the tree has no word under %.20q; a row needs a tree with its words", t.Label)
	}
	for _, child := range t.Children {
		if err := a.gather(child); err != nil {
			return err
		}
	}
	return nil
}

// rewrite puts the leaf's pieces in its place, under an NML node, which Normalize splices out.
func (l *leaf) rewrite(text string) {
	*l.node = syntax.Tree{Label: "NML"}
	for _, p := range l.pieces {
		l.node.Children = append(l.node.Children, &syntax.Tree{Label: p.tag, Word: syntax.Escape(text[p.start:p.end])})
	}
	if len(l.pieces) == 0 {
		l.node.Label = "-NONE-"
	}
}

// tokensOf finds the leaves, which now spell the text, in the text.
func tokensOf(text string, tree *syntax.Tree) []syntax.Token {
	leaves := tree.Leaves()
	tokens := make([]syntax.Token, len(leaves))
	at := 0
	for i, leaf := range leaves {
		start := skipSpace(text, at)
		at = start
		for rest := leaf.Word; rest != ""; at++ {
			if text[at] == '(' || text[at] == ')' {
				rest = rest[len("-LRB-"):]
			} else {
				rest = rest[1:]
			}
		}
		tokens[i] = syntax.Token{Text: text[start:at], Start: start, End: at, Tag: leaf.Label}
	}
	return tokens
}

// loosenHyphens keeps Normalize from joining words that the text writes apart.
func (a *aligner) loosenHyphens() {
	for _, l := range a.leaves {
		for i, p := range l.pieces {
			if strings.HasPrefix(p.tag, "HYPH") && (endsInSpace(a.text[:p.start]) || skipSpace(a.text, p.end) > p.end) {
				l.pieces[i].tag = ":"
			}
		}
	}
}
