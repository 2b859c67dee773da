package spanparser

import (
	"strings"
	"testing"
)

func TestSentenceLength(t *testing.T) {
	// A bar marks each cut.
	for _, text := range []string{
		"I lost my card . | What now ?",
		"why ? | because ! | fine .",
		"what is going on ? ! | tell me",
		"Is it 42 ? | 42 is even .",
		`He said " go . " | Then he left .`,
		`Is it true ? | " Yes " is no answer .`,
		"Is it safe ? | ( I am new . )",
		"-LRB- See below . -RRB- | It works .",
		"So do I . | You do not .",
		"Take plan B . | What now ?",
		"I lost it . | what now ?",
		`I am 5'10 " . | Am I tall ?`,
		"Is it safe at room temp . for 32 hours ?",
		"it costs rs . 500 at acme inc . today",
		"what does the ? operator do",
		"`` very well ! very well ! '' said emma .",
		`Is " Who are you ? " a rude question ?`,
		"Is it safe ( really ? ) to eat ?",
		"1 . open the lid",
		"? where do owls sleep",
		"what is yahoo ! answers ?",
		"why is 0 ! equal to 1 ?",
		"ask mr . smith or j . doe",
		"i 'm ... not sure",
		"it lies on the seat . 691",
		"really ? , she asked",
		"what is it ? -LRB- 2 -RRB-",
		"!",
	} {
		var sentences []string
		for words := strings.Fields(strings.ReplaceAll(text, "|", "")); len(words) > 0; {
			n := sentenceLength(words)
			sentences, words = append(sentences, strings.Join(words[:n], " ")), words[n:]
		}
		if got := strings.Join(sentences, " | "); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}
