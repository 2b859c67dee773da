package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/syntax"
)

// ratedWord is a word of SWORDS in its sentence, with the share of raters who accept each substitute.
type ratedWord struct {
	Sentence, Word string
	Offset         int // in characters
	Substitutes    map[string]float64
}

// swords prints how many words of SWORDS's development set each source of synonyms helps, and how many of its synonyms the
// raters refuse.
func (b *bench) swords(ctx context.Context) {
	file := filepath.Join(b.data, "swords", "dev.jsonl.gz")
	var words []ratedWord
	var rows []string
	for i, line := range linesOf(file) {
		word := fromJSON[ratedWord]([]byte(line))
		words = append(words, word)
		rows = append(rows, fmt.Sprintf("%s\tThis is row %d.\n", syntax.Clean(word.Sentence), i))
	}
	inputs := []string{b.write("one.tsv", "It is a pair.\tIt makes the training split.\n"),
		"--test", b.write("swords.tsv", rows...), "--columns", "source,target", "--quoting", "none", "--max-synonyms", "250"}
	for _, flags := range [][]string{
		{"--thesaurus", "/usr/share/wordnet"}, {"--synonyms", "thesaurus"}, {"--synonyms", "thesaurus,context"},
	} {
		var offered [][]string
		for row := range rowsOf(b.prepare(ctx, "swords", append(flags, inputs...)...).Dir, shard.Test) {
			offered = append(offered, words[len(offered)].lemmasIn(&row))
		}
		reportRatings(strings.Join(flags, " "), words, offered)
	}
	peer := execute(ctx, nil, b.pythonWith(ctx, "requirements.txt"), "bench/peers/wordnet_synonyms.py", file)
	reportRatings("NLTK's WordNet", words, fromJSON[[][]string](peer.stdout))
}

// lemmasIn returns a row's synonyms for the word. Those that were rated are in their base form.
func (w ratedWord) lemmasIn(row *shard.Row) (lemmas []string) {
	// Tokens keep all characters but white space.
	before := len(strings.Join(strings.FieldsFunc(string([]rune(w.Sentence)[:w.Offset]), unicode.IsSpace), ""))
	at := 0
	for ; at < len(row.SourceTokens)-1 && before >= len(row.SourceTokens[at]); at++ {
		before -= len(row.SourceTokens[at])
	}
	tag := must(syntax.ParseTree(row.SourceTree)).Leaves()[at].Label
	bases := map[string]string{}
	for base := range w.Substitutes {
		bases[wordnet.Embedded().Inflect(base, tag)] = base
	}
	for i, synonym := range row.Synonyms {
		if synonym = strings.ToLower(synonym); int(row.SynonymPositions[i]) == at {
			lemmas = append(lemmas, cmp.Or(bases[synonym], synonym))
		}
	}
	return lemmas
}

// reportRatings scores each word's first three synonyms. A word is helped if half of the raters accept one of them, and a
// rated synonym is refused if none accepts it.
func reportRatings(name string, words []ratedWord, offered [][]string) {
	if len(offered) != len(words) {
		failf("%s has %d rows for %d words", name, len(offered), len(words))
	}
	var helped, rated, refused float64
	for i, word := range words {
		var shares []float64
		for _, lemma := range offered[i][:min(3, len(offered[i]))] {
			if share, ok := word.Substitutes[lemma]; ok {
				shares = append(shares, share)
				rated++
				if share == 0 {
					refused++
				}
			}
		}
		if len(shares) > 0 && slices.Max(shares) >= 0.5 {
			helped++
		}
	}
	fmt.Printf("%-32s helps %.1f%% of %d words; %.1f%% of %.0f rated synonyms are refused\n",
		name, 100*helped/float64(len(words)), len(words), 100*refused/rated, rated)
}

// synonymCost prints what each source of synonyms adds to the CPU time of a clean run, and how many of its synonyms the
// development rows' references use.
func (b *bench) synonymCost(ctx context.Context) {
	none := b.prepareQQP(ctx, "no-synonyms", "--thesaurus", b.write("nothing.tsv", "zeppelin\tairship\n"))
	fmt.Printf("with a thesaurus of one word: %.1f s of CPU\n", none.cpu)
	for _, sources := range []string{"thesaurus", "corpus", "thesaurus,corpus"} {
		run := b.prepareQQP(ctx, "synonyms-"+sources, "--synonyms", sources)
		var rows, used float64
		for row := range rowsOf(run.Dir, shard.Dev) {
			rows++
			for _, word := range row.TargetTokens {
				if slices.Contains(row.Synonyms, word) && !slices.Contains(row.SourceTokens, word) {
					used++
				}
			}
		}
		fmt.Printf("%s: %.1f s, %+.1f%%; 100 references use %.1f synonyms\n",
			sources, run.cpu, 100*(run.cpu/none.cpu-1), 100*used/rows)
	}
}
