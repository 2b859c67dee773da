package ingest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	arrayStart  = regexp.MustCompile(`^\s*\[\s*(\{\s*("|\}\s*[,\]])|\[\s*("|\d+\s*,|\[\s*\[)|\]\s*$)`)
	objectStart = regexp.MustCompile(`^\s*\{\s*"[^"\n]*"\s*:`)
	// An object whose first line stops after an opening bracket or a comma is indented over lines.
	indentedStart = regexp.MustCompile(`^\s*\{([ \t]*[\r\n]|[^\n]*[\[{,][ \t\r]*\n[ \t]+["{\[])`)
	listOfObjects = regexp.MustCompile(`^\[\s*\{`)
	// pandas by default, and any dictionary of lists, has a member for each column.
	columnStart = regexp.MustCompile(`^\s*\{\s*"[^"\n]*"\s*:\s*(\[|\{\s*"\d+"\s*:)`)
)

const byColumnAdvice = "the JSON seems to hold an entry for each column; write one for each row, as orient='records' does in pandas"

// jsonFormat tells the two JSON formats from each other and from tables, where it is empty.
func (t *textFile) jsonFormat() string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.head), "\n")
	switch extension := t.extension(); {
	case arrayStart.MatchString(t.head), objectStart.MatchString(t.head) && indentedStart.MatchString(t.head):
		return formatJSON
	case objectStart.MatchString(t.head), strings.HasPrefix(first, `["`) && json.Valid([]byte(first)),
		extension == ".jsonl", extension == ".ndjson":
		return formatJSONLines
	case extension == ".json":
		return formatJSON
	}
	return ""
}

// wrapperOf returns the quoted name of the list in a file such as {"data": [{...}, {...}]}. It is
// empty unless the list's objects have the names of a pair and the outer one has none.
func (c *Corpus) wrapperOf(head string) string {
	if !objectStart.MatchString(head) {
		return ""
	}
	isPair := func(parts []string) bool {
		var names []string
		for member := range slices.Chunk(parts, 2) {
			names = append(names, strings.Trim(member[0], `"`))
		}
		_, known := recognise(names)
		return known || c.spec.namedIn(names)
	}
	outer := members(strings.TrimSpace(head))
	for i := 1; i < len(outer); i += 2 {
		if listOfObjects.MatchString(outer[i]) && isPair(members(members(outer[i])[0])) {
			if isPair(outer) {
				break
			}
			return outer[i-1]
		}
	}
	return ""
}
