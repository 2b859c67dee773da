package subword

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// splitter cuts text into the words that a model takes one at a time. None is empty.
type splitter func(text string, emit func(word string))

type splitterSpec struct {
	Type           string          `json:"type"`
	Steps          []*splitterSpec `json:"pretokenizers"`
	AddPrefixSpace *bool           `json:"add_prefix_space"`
	UseRegex       *bool           `json:"use_regex"`
	Replacement    string          `json:"replacement"`
	PrependScheme  string          `json:"prepend_scheme"`
	Split          *bool           `json:"split"`
}

// isOn reads an option that is true unless the file says otherwise.
func isOn(option *bool) bool { return option == nil || *option }

func (s *splitterSpec) build() (splitter, error) {
	if s == nil {
		return emitWhole, nil
	}
	switch s.Type {
	case "BertPreTokenizer":
		return splitBERT, nil
	case "WhitespaceSplit":
		return splitSpace, nil
	case "ByteLevel":
		return s.byteLevel, nil
	case "Metaspace":
		if s.PrependScheme == "first" || s.Replacement == "" {
			return nil, unsupported("Metaspace scheme", s.PrependScheme)
		}
		return s.metaspace, nil
	case "Sequence":
		steps, err := buildAll(s.Steps, (*splitterSpec).build)
		all := splitter(emitWhole)
		for _, step := range steps {
			earlier := all
			all = func(text string, emit func(string)) {
				earlier(text, func(part string) { step(part, emit) })
			}
		}
		return all, err
	}
	return nil, unsupported("pre-tokenizer", s.Type)
}

func emitWhole(text string, emit func(string)) {
	if text != "" {
		emit(text)
	}
}

func splitSpace(text string, emit func(string)) {
	for word := range strings.FieldsSeq(text) {
		emit(word)
	}
}

func splitBERT(text string, emit func(string)) {
	for word := range strings.FieldsSeq(text) {
		start := 0
		for i, r := range word {
			if isPunctuation(r) {
				emitWhole(word[start:i], emit)
				start = i + utf8.RuneLen(r)
				emit(word[i:start])
			}
		}
		emitWhole(word[start:], emit)
	}
}

func (s *splitterSpec) metaspace(text string, emit func(string)) {
	mark := s.Replacement
	text = strings.ReplaceAll(text, " ", mark)
	if isOn(s.AddPrefixSpace) && s.PrependScheme != "never" && !strings.HasPrefix(text, mark) {
		text = mark + text
	}
	for isOn(s.Split) {
		next := strings.Index(text[1:], mark)
		if next < 0 {
			break
		}
		emit(text[:1+next])
		text = text[1+next:]
	}
	emit(text)
}

// byteLetters gives each byte a visible character, as GPT-2 does: its own in Latin-1 where that is
// visible, and otherwise the next one from U+0100 on.
var byteLetters = func() (letters [256]rune) {
	next := rune(256)
	for b := range rune(256) {
		letters[b] = b
		if b == ' ' || !unicode.IsPrint(b) {
			letters[b] = next
			next++
		}
	}
	return letters
}()

func (s *splitterSpec) byteLevel(text string, emit func(string)) {
	if isOn(s.AddPrefixSpace) && !strings.HasPrefix(text, " ") {
		text = " " + text
	}
	var word []byte
	for text != "" {
		n := len(text)
		if isOn(s.UseRegex) {
			n = firstWord(text)
		}
		word = word[:0]
		for i := range n {
			word = utf8.AppendRune(word, byteLetters[text[i]])
		}
		emit(string(word))
		text = text[n:]
	}
}

// firstWord returns the length of the match of GPT-2's pattern at the start of text. The pattern
// looks ahead, which package regexp cannot:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func firstWord(text string) int {
	if text[0] == '\'' {
		for _, clitic := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if strings.HasPrefix(text, clitic) {
				return len(clitic)
			}
		}
	}
	start := 0
	if text[0] == ' ' && len(text) > 1 {
		start = 1
	}
	first, _ := utf8.DecodeRuneInString(text[start:])
	class := classOf(first)
	length := strings.IndexFunc(text[start:], func(r rune) bool { return classOf(r) != class })
	if length < 0 {
		return len(text)
	}
	end := start + length
	// The last of several spaces goes with the word that follows.
	if _, size := utf8.DecodeLastRuneInString(text[:end]); class == 's' && end > size {
		end -= size
	}
	return end
}

func classOf(r rune) byte {
	switch {
	case unicode.IsLetter(r):
		return 'L'
	case unicode.IsNumber(r):
		return 'N'
	case unicode.IsSpace(r):
		return 's'
	}
	return 0
}
