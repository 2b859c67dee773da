// Package treebank reads trees to train and score a parser on, and computes the score.
package treebank

import (
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Tidy readies a normalised tree for training, in place. It removes what transcribers and corpus
// builders added that is not the syntax of written text, and the repeated labels that removed
// traces leave behind. It reports whether any word is left.
func Tidy(root *syntax.Tree) bool {
	root.Children = tidyAll(root.Children)
	if len(root.Children) > 1 {
		root.Children = []*syntax.Tree{{Label: "FRAG", Children: root.Children}}
	}
	return len(root.Children) == 1
}

func tidyAll(nodes []*syntax.Tree) []*syntax.Tree {
	var kept []*syntax.Tree
	for _, t := range nodes {
		switch t.Label {
		case "SU", "CODE", "EDITED": // a transcript's unit marks, markup and false starts
			continue
		case "CAPTION", "HEADING", "TITLE": // layout
			kept = append(kept, tidyAll(t.Children)...)
			continue
		case "CIT":
			t.Label = "PRN"
		case "NFP":
			t.Label = "SYM"
			if strings.Trim(t.Word, ".…-–—") == "" {
				t.Label = ":"
			}
		case "AFX":
			t.Label = "JJ"
		case "ADD", "GW", "XX":
			t.Label = "NN"
		}
		if t.Word != "" {
			kept = append(kept, t)
			continue
		}
		t.Children = tidyAll(t.Children)
		if len(t.Children) == 1 && t.Children[0].Label == t.Label {
			t = t.Children[0]
		}
		if t.Word != "" || len(t.Children) > 0 {
			kept = append(kept, t)
		}
	}
	return kept
}
