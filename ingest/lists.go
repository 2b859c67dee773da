package ingest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// listStart matches the start of a list of strings or objects. It keeps "[1]" and "[sic]" as text.
var listStart = regexp.MustCompile(`^\s*\[\s*((null|None|nan)[,\s]*)*([bu]?['"]|\{\s*['"]|\[\s*['"]|\]\s*$)`)

func startsLikeList(cell string) bool {
	return strings.HasPrefix(strings.TrimSpace(cell), "[") && listStart.MatchString(cell)
}

// parseList reads a cell that is wholly a list, as JSON, Python or NumPy writes one. The items are JSON.
func parseList(cell string) (items []string, ok bool) {
	if !startsLikeList(cell) {
		return nil, false
	}
	var raw []json.RawMessage
	err := json.Unmarshal([]byte(cell), &raw)
	if err != nil {
		err = json.Unmarshal(pythonToJSON(cell), &raw)
	}
	for _, item := range raw {
		items = append(items, string(item))
	}
	return items, err == nil
}

var pythonWords = map[string]string{"None": "null", "nan": "null", "True": "true", "False": "false"}

// pythonToJSON rewrites a Python literal, and gives no valid JSON for anything else. It sets the commas itself,
// because NumPy prints an array without them.
func pythonToJSON(text string) []byte {
	const separators = ", \t\r\n"
	var out []byte
	for text = strings.Trim(text, separators); text != ""; text = strings.TrimLeft(text, separators) {
		if len(out) > 0 && !strings.Contains("[{:", string(out[len(out)-1])) && !strings.Contains("]}:", text[:1]) {
			out = append(out, ',')
		}
		if value, rest, ok := cutPythonString(text); ok {
			quoted, _ := json.Marshal(value)
			out = append(out, quoted...)
			text = rest
			continue
		}
		end := strings.IndexAny(text, separators+"[]{}:")
		word := text[:max(end, 1)]
		if strings.ContainsAny(word, `'"`) {
			return nil
		}
		out = append(out, cmp.Or(pythonWords[word], word)...)
		text = text[len(word):]
	}
	return out
}

// cutPythonString reads the literal of a string, or of bytes in UTF-8, at the start of text.
func cutPythonString(text string) (value, rest string, ok bool) {
	text, isBytes := strings.CutPrefix(text, "b")
	text = strings.TrimPrefix(text, "u")
	if text == "" || (text[0] != '\'' && text[0] != '"') {
		return "", "", false
	}
	quote := text[0]
	var out []byte
	for rest = text[1:]; rest != "" && rest[0] != quote; {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			return "", "", false
		}
		if isBytes && !multibyte {
			out = append(out, byte(r))
		} else {
			out = utf8.AppendRune(out, r)
		}
		rest = tail
	}
	rest, closed := strings.CutPrefix(rest, string(quote))
	return string(out), rest, closed && utf8.Valid(out)
}
