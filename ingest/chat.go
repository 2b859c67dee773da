package ingest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// turn is a message as OpenAI's format has it, with a role and content, or as ShareGPT's has it.
type turn struct {
	Role, From     string
	Content, Value json.RawMessage
}

func (t turn) isUser() bool {
	return slices.Contains([]string{"user", "human"}, strings.ToLower(t.Role+t.From))
}

func (t turn) isReply() bool {
	speakers := []string{"assistant", "gpt", "chatgpt", "model", "bot"}
	return slices.Contains(speakers, strings.ToLower(t.Role+t.From)) && t.text() != text{}
}

// text returns what was said, which may come as a list of parts.
func (t turn) text() text {
	content := cmp.Or(string(t.Content), string(t.Value), "null")
	var parts []struct{ Text string }
	if content[0] != '[' || json.Unmarshal([]byte(content), &parts) != nil {
		return itemText(content)
	}
	var all []string
	for _, part := range parts {
		all = append(all, part.Text)
	}
	return text{value: strings.TrimSpace(strings.Join(all, " "))}
}

// lastExchange returns a chat's last user turn and the reply to it, or why there are none.
func lastExchange(cell string) (request, reply text, problem string) {
	items, ok := parseList(cell)
	turns := make([]turn, len(items))
	last := absent
	for i, item := range items {
		ok = ok && json.Unmarshal([]byte(item), &turns[i]) == nil
		if turns[i].isUser() {
			last = i
		}
	}
	if !ok {
		return request, reply, "the chat is not a list of turns"
	}
	if last == absent {
		return request, reply, "the chat has no turn of the user"
	}
	next := slices.IndexFunc(turns[last:], turn.isReply)
	if next < 0 {
		return request, reply, "the user's last turn has no reply"
	}
	return turns[last].text(), turns[last+next].text(), ""
}

func (l *layout) holdsChats(column int) bool {
	return slices.ContainsFunc(l.body, func(r record) bool {
		_, _, problem := lastExchange(r.cell(column))
		return problem == ""
	})
}

// stripInstruction takes an instruction off the start or the end of a request. Both are as syntax.Clean returns
// them. It cuts no word in two.
func stripInstruction(request, instruction string) (string, bool) {
	if instruction == "" {
		return request, false
	}
	if rest, ok := strings.CutPrefix(request, instruction); ok && !splitsWord(instruction, rest) {
		return strings.TrimLeft(rest, " :："), true
	}
	if rest, ok := strings.CutSuffix(request, instruction); ok && !splitsWord(rest, instruction) {
		return strings.TrimSpace(rest), true
	}
	return request, false
}

func splitsWord(before, after string) bool {
	isLetter := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
	return before != "" && after != "" && isLetter(before[len(before)-1]) && isLetter(after[0])
}

// noteInstruction tells of an instruction that would stay in the sources.
func (l *layout) noteInstruction(instruction string) {
	var requests []string
	lacking := 0
	for _, r := range l.body {
		request, _, problem := lastExchange(r.cell(l.columns[source]))
		if problem != "" {
			continue
		}
		requests = append(requests, syntax.Clean(request.value))
		if _, ok := stripInstruction(syntax.Clean(request.value), instruction); !ok {
			lacking++
		}
	}
	shared := sharedStart(requests)
	switch {
	case instruction != "" && lacking > 0:
		l.notef("%d of the first %d user turns neither start nor end with the text of --strip-instruction, "+
			"and are read whole", lacking, len(requests))
	case instruction == "" && shared != "":
		l.notef("the user turns start with %.200q; if that is an instruction, --strip-instruction takes it off", shared)
	}
}

// sharedStart returns the words that all texts start with, up to a colon if they have one. Without a colon it
// takes many texts to tell an instruction from chance.
func sharedStart(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	first := slices.Min(texts)
	last := slices.Max(texts)
	n := 0
	for n < len(first) && first[n] == last[n] {
		n++
	}
	for _, colon := range []string{": ", "："} {
		if before, _, ok := strings.Cut(first[:n], colon); ok {
			return before + strings.TrimSpace(colon)
		}
	}
	shared := first[:max(strings.LastIndex(first[:n], " "), 0)]
	if first == last || (len(texts) < 10 && !endsSentence(shared)) {
		return ""
	}
	return shared
}
