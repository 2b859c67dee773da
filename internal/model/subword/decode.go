package subword

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// decoder joins tokens into text.
type decoder func(tokens []string) string

type decoderSpec struct {
	Type           string `json:"type"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	Replacement    string `json:"replacement"`
	PrependScheme  string `json:"prepend_scheme"`
	Prefix         string `json:"prefix"`
	Cleanup        bool   `json:"cleanup"`
}

func (s *decoderSpec) build() (decoder, error) {
	switch {
	case s == nil:
		return func(tokens []string) string { return strings.Join(tokens, " ") }, nil
	case s.Type == "Metaspace" && s.Replacement != "":
		return s.metaspace, nil
	case s.Type == "ByteLevel":
		return decodeBytes, nil
	case s.Type == "WordPiece":
		return s.wordPiece, nil
	}
	return nil, unsupported("decoder", s.Type)
}

func (s *decoderSpec) metaspace(tokens []string) string {
	var text strings.Builder
	for i, token := range tokens {
		space := " "
		if i == 0 && isOn(s.AddPrefixSpace) && s.PrependScheme != "never" {
			space = ""
		}
		text.WriteString(strings.ReplaceAll(token, s.Replacement, space))
	}
	return text.String()
}

// letterBytes is the inverse of byteLetters.
var letterBytes = func() map[rune]byte {
	bytes := map[rune]byte{}
	for b, r := range byteLetters {
		bytes[r] = byte(b)
	}
	return bytes
}()

func decodeBytes(tokens []string) string {
	// This decoder cannot fail. It replaces broken characters as Rust does, one U+FFFD for each.
	text, _ := unicode.UTF8.NewDecoder().Bytes(bytesOf(tokens))
	return string(text)
}

func bytesOf(tokens []string) (text []byte) {
	for _, token := range tokens {
		start := len(text)
		for _, r := range token {
			b, ok := letterBytes[r]
			if !ok { // This is an added token, which is spelled as it is.
				text = append(text[:start], token...)
				break
			}
			text = append(text, b)
		}
	}
	return text
}

// cleanups are what the option cleanup replaces, in this order and within one token.
var cleanups = [][2]string{
	{" .", "."}, {" ?", "?"}, {" !", "!"}, {" ,", ","}, {" ' ", "'"}, {" n't", "n't"}, {" 'm", "'m"},
	{" do not", " don't"}, {" 's", "'s"}, {" 've", "'ve"}, {" 're", "'re"},
}

func (s *decoderSpec) wordPiece(tokens []string) string {
	var text strings.Builder
	for i, token := range tokens {
		if rest, continues := strings.CutPrefix(token, s.Prefix); i > 0 && continues {
			token = rest
		} else if i > 0 {
			token = " " + token
		}
		if s.Cleanup {
			for _, c := range cleanups {
				token = strings.ReplaceAll(token, c[0], c[1])
			}
		}
		text.WriteString(token)
	}
	return text.String()
}
