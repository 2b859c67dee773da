package language

import "github.com/phrasemill/phrasemill/syntax"

// Views is an analysed sentence as the commands and the server print it. Without a tree, the three views
// of one are nil.
type Views struct {
	Tokens    []string `json:"tokens"`
	Tree      *string  `json:"tree"`
	POS       string   `json:"pos"`
	LCT       *string  `json:"lct"`
	Truncated *string  `json:"truncated"`
	Template  string   `json:"template"`
}

// ViewsOf returns all views of a sentence.
func ViewsOf(s syntax.Sentence) Views {
	v := Views{Tokens: syntax.Words(s.Tokens), POS: syntax.POS(s.Tokens), Template: syntax.Template(s.Tokens)}
	if s.Tree != nil {
		v.Tree = new(s.Tree.String())
		v.LCT = new(s.Tree.LCT())
		v.Truncated = new(s.Tree.Truncated())
	}
	return v
}
