package vocabulary

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/model/subword"
)

// The ids of the special tokens in a learnt vocabulary. They are BART's.
const (
	LearntStart = 0
	LearntPad   = 1
	LearntEnd   = 2
)

// bartSpecials are in the order of their ids.
var bartSpecials = []string{"<s>", "<pad>", "</s>", unknownToken}

// Learn returns a byte-level BPE vocabulary of at most size tokens, in which no symbol is unknown. It
// reads the texts once, in bounded memory, and the same texts give the same vocabulary.
func Learn(texts iter.Seq[string], size int) (*Vocabulary, error) {
	if least := len(bartSpecials) + 256; size < least {
		const message = "a vocabulary of %d tokens is too small: the bytes and the special tokens take %d"
		return nil, fmt.Errorf(message, size, least)
	}
	pieces, merges := subword.LearnBPE(texts, size-len(bartSpecials))
	// With a space in front, the first word has the same tokens as it has further on.
	file := byteLevel(numbered(slices.Concat(bartSpecials, pieces)), merges, true)
	return file.parse(bartSpecials, "", "</s>")
}

// FromMerges makes BART's tokenizer from the contents of vocab.json and merges.txt.
func FromMerges(vocabJSON, mergesText []byte) (*Vocabulary, error) {
	var ids map[string]int64
	if err := json.Unmarshal(vocabJSON, &ids); err != nil {
		return nil, fmt.Errorf("the vocabulary: %w", err)
	}
	var merges [][2]string
	for i, line := range lines(mergesText) {
		if line == "" || (i == 0 && strings.HasPrefix(line, "#version")) {
			continue
		}
		left, right, ok := strings.Cut(line, " ")
		if !ok {
			return nil, fmt.Errorf("line %d of the merges is not two tokens", i+1)
		}
		merges = append(merges, [2]string{left, right})
	}
	return byteLevel(ids, merges, false).parse(append(slices.Clone(bartSpecials), "<mask>"), "<s>", "</s>")
}

// FromWordPieces makes BERT's tokenizer from its list of pieces, one a line. ProphetNet's is the same, but
// has no [CLS] before a text, and leaves the spaces before punctuation in an output.
func FromWordPieces(list []byte, s Settings) (*Vocabulary, error) {
	pieces := lines(list)
	ids := numbered(pieces)
	added, err := s.addedTo(ids, len(pieces))
	if err != nil {
		return nil, err
	}
	opening, cleanup := "[CLS]", true
	if s.family() == "prophetnet" {
		opening, cleanup = "", false
	}
	file := tokenizerFile{ids: ids, added: added, steps: object{
		"normalizer": object{"type": "BertNormalizer", "clean_text": true, "strip_accents": s.StripAccents,
			"handle_chinese_chars": valueOr(s.ChineseChars, true), "lowercase": valueOr(s.Lowercase, true)},
		"pre_tokenizer": object{"type": "BertPreTokenizer"},
		"decoder":       object{"type": "WordPiece", "prefix": "##", "cleanup": cleanup},
		"model": object{"type": "WordPiece",
			"vocab": ids, "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
	}}
	return file.parse([]string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[X_SEP]"}, opening, "[SEP]")
}

func lines(text []byte) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
}

func numbered(pieces []string) map[string]int64 {
	ids := make(map[string]int64, len(pieces))
	for id, piece := range pieces {
		ids[piece] = int64(id)
	}
	return ids
}

type object = map[string]any

// tokenizerFile is a tokenizer.json that still lacks its special tokens.
type tokenizerFile struct {
	ids   map[string]int64
	steps object
	// added holds the tokens that a checkpoint's settings add.
	added []subword.AddedToken
}

func byteLevel(ids map[string]int64, merges [][2]string, prefixSpace bool) tokenizerFile {
	step := object{"type": "ByteLevel", "add_prefix_space": prefixSpace, "trim_offsets": true, "use_regex": true}
	return tokenizerFile{ids: ids, steps: object{
		"normalizer":    nil,
		"pre_tokenizer": step,
		"decoder":       step,
		"model":         object{"type": "BPE", "vocab": ids, "merges": append([][2]string{}, merges...)},
	}}
}

// parse marks those of the specials that the file has, and frames a text with before, if any, and after.
func (f tokenizerFile) parse(specials []string, before, after string) (*Vocabulary, error) {
	isSpecial := func(token subword.AddedToken) bool {
		_, own := f.ids[token.Content]
		return own && slices.Contains(specials, token.Content)
	}
	added := slices.DeleteFunc(slices.Clone(f.added), isSpecial)
	for _, token := range specials {
		if id, ok := f.ids[token]; ok {
			added = append(added, subword.AddedToken{ID: id, Content: token, Special: true})
		}
	}
	slices.SortFunc(added, func(a, b subword.AddedToken) int { return cmp.Compare(a.ID, b.ID) })
	framing := object{}
	item := func(kind, id string) object { return object{kind: object{"id": id, "type_id": 0}} }
	single := []object{item("SpecialToken", before), item("Sequence", "A"), item("SpecialToken", after)}
	frame := []string{before, after}
	if before == "" {
		single, frame = single[1:], frame[1:]
	}
	for _, token := range frame {
		id, ok := f.ids[token]
		if !ok {
			return nil, fmt.Errorf("the vocabulary lacks the token %s", token)
		}
		framing[token] = object{"id": token, "ids": []int64{id}, "tokens": []string{token}}
	}
	pair := append(slices.Clone(single), item("Sequence", "B"), item("SpecialToken", after))
	f.steps["version"], f.steps["added_tokens"] = "1.0", added
	f.steps["post_processor"] = object{"type": "TemplateProcessing",
		"single": single, "pair": pair, "special_tokens": framing}
	return Parse(marshal(f.steps))
}
