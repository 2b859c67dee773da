package syntax

import (
	"errors"
	"fmt"
)

// MaxDepth is the deepest nesting of brackets that ParseTree reads.
const MaxDepth = 1000

// ParseTree reads one tree in Penn brackets, with or without words, on one line or several. It
// keeps labels and words as they are: see Tree.Normalize. Only ASCII white space separates, so a
// leaf may hold a no-break space.
func ParseTree(text string) (*Tree, error) {
	r := treeReader{text: text}
	r.skipSpace()
	if r.at == len(text) || text[r.at] != '(' {
		return nil, errors.New(`a tree starts with "("`)
	}
	tree, err := r.node(1)
	if err != nil {
		return nil, err
	}
	r.skipSpace()
	if r.at < len(text) {
		return nil, r.errorf("text follows the tree's last bracket")
	}
	return tree, nil
}

type treeReader struct {
	text string
	at   int
}

func (r *treeReader) errorf(format string, args ...any) error {
	return fmt.Errorf("at byte %d of the tree: %s", r.at+1, fmt.Sprintf(format, args...))
}

func isSpace(c byte) bool { return c == ' ' || ('\t' <= c && c <= '\r') }

func (r *treeReader) skipSpace() {
	for r.at < len(r.text) && isSpace(r.text[r.at]) {
		r.at++
	}
}

func (r *treeReader) atom() string {
	start := r.at
	for r.at < len(r.text) && r.text[r.at] != '(' && r.text[r.at] != ')' && !isSpace(r.text[r.at]) {
		r.at++
	}
	return r.text[start:r.at]
}

// node reads from an opening bracket to its closing one.
func (r *treeReader) node(depth int) (*Tree, error) {
	if depth > MaxDepth {
		return nil, r.errorf("brackets are nested deeper than the limit of %d", MaxDepth)
	}
	r.at++
	r.skipSpace()
	t := &Tree{Label: r.atom()}
	for {
		r.skipSpace()
		switch {
		case r.at == len(r.text):
			return nil, r.errorf("a closing bracket is missing")
		case r.text[r.at] == ')':
			if t.Label == "" && len(t.Children) == 0 {
				return nil, r.errorf("the brackets are empty")
			}
			r.at++
			return t, nil
		case t.Word != "" || (r.text[r.at] != '(' && len(t.Children) > 0):
			return nil, r.errorf("each word needs a bracket and a tag of its own")
		case r.text[r.at] == '(':
			child, err := r.node(depth + 1)
			if err != nil {
				return nil, err
			}
			t.Children = append(t.Children, child)
		default:
			t.Word = r.atom()
		}
	}
}
