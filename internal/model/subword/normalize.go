package subword

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type normalizer func(string) string

type normalizerSpec struct {
	Type         string            `json:"type"`
	Steps        []*normalizerSpec `json:"normalizers"`
	CleanText    bool              `json:"clean_text"`
	ChineseChars bool              `json:"handle_chinese_chars"`
	StripAccents *bool             `json:"strip_accents"`
	Lowercase    bool              `json:"lowercase"`
	CharsMap     []byte            `json:"precompiled_charsmap"`
	StripLeft    bool              `json:"strip_left"`
	StripRight   bool              `json:"strip_right"`
	Pattern      struct{ String, Regex string }
	Content      string
}

func (s *normalizerSpec) build() (normalizer, error) {
	if s == nil {
		return func(text string) string { return text }, nil
	}
	switch s.Type {
	case "BertNormalizer":
		return s.bert, nil
	case "Precompiled":
		return newPrecompiled(s.CharsMap)
	case "Strip":
		return s.strip, nil
	case "Replace":
		pattern, err := regexp.Compile(s.Pattern.Regex + regexp.QuoteMeta(s.Pattern.String))
		// Classes such as \s cover all of Unicode in the original, and only ASCII here.
		if err != nil || strings.Contains(s.Pattern.Regex, `\`) {
			return nil, unsupported("pattern", s.Pattern.Regex)
		}
		return func(text string) string { return pattern.ReplaceAllLiteralString(text, s.Content) }, nil
	case "Sequence":
		steps, err := buildAll(s.Steps, (*normalizerSpec).build)
		return func(text string) string {
			for _, step := range steps {
				text = step(text)
			}
			return text
		}, err
	}
	return nil, unsupported("normalizer", s.Type)
}

func buildAll[Spec, Step any](specs []Spec, build func(Spec) (Step, error)) (steps []Step, err error) {
	steps = make([]Step, len(specs))
	for i := 0; i < len(specs) && err == nil; i++ {
		steps[i], err = build(specs[i])
	}
	return steps, err
}

func (s *normalizerSpec) strip(text string) string {
	if s.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if s.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

func (s *normalizerSpec) bert(text string) string {
	clean := make([]byte, 0, len(text)+8)
	for _, r := range text {
		switch {
		case s.CleanText && (r == utf8.RuneError || isControl(r)):
		case s.CleanText && unicode.IsSpace(r):
			clean = append(clean, ' ')
		case s.ChineseChars && unicode.Is(bertIdeographs, r):
			clean = append(utf8.AppendRune(append(clean, ' '), r), ' ')
		default:
			clean = utf8.AppendRune(clean, r)
		}
	}
	text = string(clean)
	if (s.StripAccents == nil && s.Lowercase) || (s.StripAccents != nil && *s.StripAccents) {
		text = stripAccents(text)
	}
	if s.Lowercase {
		// This is the one letter whose lower case is two characters.
		text = strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
	}
	return text
}
