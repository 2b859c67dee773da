package conditions

import (
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// SettingKeywords names the setting that decides which keywords a build has.
const SettingKeywords fault.Setting = "pipeline.Config.Keywords"

// The reserved tokens that do not depend on a tag set. Tag and Node give the others.
const (
	Sep   = "[SEP]"
	Mask  = syntax.Mask
	None  = "[NONE]"
	Close = "</node>"
)

// PennTags and PennLabels are those of the Penn Treebank. Their order fixes the ids of their reserved tokens.
var (
	PennTags = strings.Fields("CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM " +
		"TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ . , : `` '' -LRB- -RRB-")
	PennLabels = strings.Fields("ROOT S SBAR SBARQ SINV SQ ADJP ADVP CONJP FRAG INTJ LST NAC NP NX PP PRN PRT QP RRC " +
		"UCP VP WHADJP WHADVP WHNP WHPP X")
)

// Tag returns the reserved token of a part of speech.
func Tag(tag string) string { return "<pos:" + tag + ">" }

// Node returns the reserved token of a phrase's opening bracket.
func Node(label string) string { return "<node:" + label + ">" }

// IsReserved reports whether a token has the spelling of a reserved one.
func IsReserved(token string) bool {
	_, name, _ := strings.Cut(strings.TrimSuffix(token, ">"), ":")
	return slices.Contains([]string{Sep, Mask, None, Close, Tag(name), Node(name)}, token)
}

// Piece is text for a subword tokenizer, or one reserved token. Text stays text whatever it spells.
type Piece struct {
	Text     string
	Reserved bool
}

// Input is what a model reads. Two pieces of text are never next to each other.
type Input []Piece

// String joins the pieces with spaces. It loses the difference between a reserved token and the same
// characters in a sentence, so make token ids from the pieces.
func (in Input) String() string {
	texts := make([]string, len(in))
	for i, piece := range in {
		texts[i] = piece.Text
	}
	return strings.Join(texts, " ")
}

func (in *Input) addReserved(token string) { *in = append(*in, Piece{token, true}) }

// text adds text, or None if it is empty.
func (in *Input) text(text string) {
	last := len(*in) - 1
	switch {
	case text == "":
		in.addReserved(None)
	case last >= 0 && !(*in)[last].Reserved:
		(*in)[last].Text += " " + text
	default:
		*in = append(*in, Piece{Text: text})
	}
}

// Render returns "source [SEP] keywords [SEP] syntax" without the parts that s does not use. An empty
// list of keywords and a null exemplar are None. It reads only Source and the columns of s, with POS
// for a template, and fails if the row's build did not make them.
func (s Set) Render(row *shard.Row) (Input, error) {
	in := Input{{Text: row.Source}}
	if s.Keywords != "" {
		keywords, err := s.KeywordsOf(row)
		if err != nil {
			return nil, err
		}
		in.addReserved(Sep)
		in.text(strings.Join(keywords, " "))
	}
	if s.Syntax == "" {
		return in, nil
	}
	in.addReserved(Sep)
	var err error
	switch s.Syntax {
	case POS:
		for tag := range strings.FieldsSeq(row.POS) {
			in.addReserved(Tag(tag))
		}
	case LCT:
		err = in.addTree(row.LCT, syntax.MaxDepth, isChildless)
	case Truncated:
		err = in.addTree(row.LCTTruncated, syntax.MaxDepth, isNever)
	case Template:
		in.addTemplate(row.Template, strings.Fields(row.POS))
	case Exemplar, ExemplarPOS:
		in.text(s.ExemplarOf(row))
	case ExemplarMasked:
		err = in.addMasked(s.Masker, s.ExemplarOf(row), row.Source)
	default:
		err = in.addTree(row.LCT, levelsOf(s.Syntax), hasTagLabel)
	}
	return in, err
}

// KeywordsOf returns the row's keywords by the method of s, and fails if its build did not make them.
func (s Set) KeywordsOf(row *shard.Row) ([]string, error) {
	keywords := row.KeywordsTFIDF
	switch s.Keywords {
	case TextRank:
		keywords = row.KeywordsTextRank
	case KeyBERT:
		keywords = row.KeywordsKeyBERT
	}
	if keywords == nil {
		return nil, fault.Inputf("the build has no %s keywords: prepare it with %[1]s in %s, "+
			"or choose another condition", s.Keywords, SettingKeywords)
	}
	return keywords, nil
}

// These tell which nodes of a tree without words are tags. In one that was cut, a phrase too may be childless.
func isChildless(t *syntax.Tree) bool { return len(t.Children) == 0 }
func isNever(*syntax.Tree) bool       { return false }
func hasTagLabel(t *syntax.Tree) bool { return isChildless(t) && t.POS() != "" }

// addTree adds so many levels of a tree without words. The root is the first.
func (in *Input) addTree(brackets string, levels int, isTag func(*syntax.Tree) bool) error {
	if brackets == "" {
		return fault.Inputf("the build has no trees, which the conditions %s, %s and tree:N need: choose %s, %s or %s",
			LCT, Truncated, POS, Template, Exemplar)
	}
	root, err := syntax.ParseTree(brackets)
	if err != nil {
		return fault.Inputf("the syntactic condition %.80q: %w", brackets, err)
	}
	in.addNode(root, levels, isTag)
	return nil
}

func (in *Input) addNode(t *syntax.Tree, levels int, isTag func(*syntax.Tree) bool) {
	switch {
	case levels == 0:
	case isTag(t):
		in.addReserved(Tag(t.Label))
	default:
		in.addReserved(Node(t.Label))
		for _, child := range t.Children {
			in.addNode(child, levels-1, isTag)
		}
		in.addReserved(Close)
	}
}

// addTemplate adds a masked template. The tags tell a mask from a word that is spelled like one. They
// serve where the tokens cannot, since a row does not hold the tokens of its exemplar.
func (in *Input) addTemplate(template string, tags []string) {
	words := strings.Fields(template)
	for i, word := range words {
		if word == Mask && (len(tags) != len(words) || syntax.Template([]syntax.Token{{Tag: tags[i]}}) == Mask) {
			in.addReserved(Mask)
		} else {
			in.text(word)
		}
	}
}
