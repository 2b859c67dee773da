package subword

import (
	"slices"
	"strings"
	"unicode"
)

// AddedToken is a string that stands for one id wherever it occurs, such as [SEP].
type AddedToken struct {
	ID         int64  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	// LStrip and RStrip say that it takes the white space on that side with it.
	LStrip     bool `json:"lstrip"`
	RStrip     bool `json:"rstrip"`
	Normalized bool `json:"normalized"`
	Special    bool `json:"special"`
}

// addedTokens holds tokens by their first byte, longest first.
type addedTokens [256][]AddedToken

func (a *addedTokens) add(token AddedToken) {
	if token.Content == "" {
		return
	}
	list := &a[token.Content[0]]
	at, _ := slices.BinarySearchFunc(*list, token, func(x, y AddedToken) int { return len(y.Content) - len(x.Content) })
	*list = slices.Insert(*list, at, token)
}

// encode appends the id of each leftmost, longest token in text, and leaves the stretches between
// them to plain.
func (a *addedTokens) encode(ids []int64, text string, plain model) []int64 {
	for at := 0; at < len(text); {
		list := a[text[at]]
		i := slices.IndexFunc(list, func(t AddedToken) bool { return strings.HasPrefix(text[at:], t.Content) })
		if i < 0 {
			at++
			continue
		}
		token := list[i]
		before, after := text[:at], text[at+len(token.Content):]
		if token.LStrip {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if token.RStrip {
			after = strings.TrimLeftFunc(after, unicode.IsSpace)
		}
		if before != "" {
			ids = plain(ids, before)
		}
		ids = append(ids, token.ID)
		text, at = after, 0
	}
	if text == "" {
		return ids
	}
	return plain(ids, text)
}
