package augment

import (
	"github.com/phrasemill/phrasemill/internal/curate/protect"
	"github.com/phrasemill/phrasemill/syntax"
)

// rambles reports whether a candidate goes on beyond its source, or repeats itself. Small models do both, and the score of
// meaning hardly sees it, since all that the source says is still there.
func rambles(source, candidate []syntax.Token) bool {
	allowed, found := countWords(source), countWords(candidate)
	if len(candidate) > 2*len(source)+10 || found.sentences > allowed.sentences || found.stutters > allowed.stutters {
		return true
	}
	for lemma, uses := range found.content {
		if uses > allowed.content[lemma]+1 {
			return true
		}
	}
	return false
}

type wordCounts struct {
	sentences int
	// stutters counts the content words that follow themselves.
	stutters int
	content  map[string]int
}

func countWords(tokens []syntax.Token) wordCounts {
	counts := wordCounts{content: map[string]int{}}
	for i, token := range tokens {
		if token.Class == syntax.Punctuation {
			continue
		}
		if protect.StartsSentence(tokens, i) {
			counts.sentences++
		}
		if token.Stop {
			continue
		}
		counts.content[token.Lemma]++
		if i > 0 && tokens[i-1].Text == token.Text {
			counts.stutters++
		}
	}
	counts.sentences = max(counts.sentences, 1)
	return counts
}
