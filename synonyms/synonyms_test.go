package synonyms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/thesaurus"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/syntax"
)

func Example() {
	const text = "Large firms bought it."
	tokens := english.Tokenize(text)
	for i, tag := range []string{"JJ", "NNS", "VBD", "PRP", "."} {
		tokens[i].Tag = tag // a parser's tree gives these
	}
	pairs := synonyms.Find(synonyms.WordNet(), english.Analyse(text, tokens, nil).Tokens, 3)
	fmt.Println(pairs.Synonyms, pairs.Positions, pairs.Labels)
	// Output: [Big companies purchased] [0 1 2] [true true true false false]
}

// tagged analyses words written as word/TAG.
func tagged(text string) []syntax.Token {
	var tokens []syntax.Token
	for field := range strings.FieldsSeq(text) {
		word, tag, _ := strings.Cut(field, "/")
		tokens = append(tokens, syntax.Token{Text: word, Tag: tag})
	}
	return english.Analyse("", tokens, nil).Tokens
}

// at returns the synonyms of one token.
func at(thesaurus synonyms.Thesaurus, text string, position int32) []string {
	var found []string
	pairs := synonyms.Find(thesaurus, tagged(text), 100)
	for i, synonym := range pairs.Synonyms {
		if pairs.Positions[i] == position {
			found = append(found, synonym)
		}
	}
	return found
}

func TestTheEmbeddedThesaurus(t *testing.T) {
	for _, c := range []struct {
		text     string
		position int32
		first    string
	}{
		{"She/PRP buys/VBZ bread/NN ./.", 1, "purchases"},
		{"Large/JJ dogs/NNS bark/VBP ./.", 0, "Big"},
		{"larger/JJR", 0, "bigger"},
		{"the/DT best/JJS way/NN", 1, "finest"},
		{"nylon/NN ropes/NNS", 1, "cords"},
		{"the/DT nobility/NN", 1, "aristocracy"}, // from WordNet alone
		{"archery/NN", 0, ""},                    // It has only a broader word.
		{"a/DT soft/JJ bed/NN", 1, "gentle"},
		{"soft/JJ drinks/NNS", 0, ""},
		{"Soft/JJ drinks/NNS", 1, "beverages"},
		{"gave/VBD it/PRP to/TO us/PRP", 0, "provided"},
		{"gave/VBD up/RP", 0, ""},
		{"gave/VBD the/DT habit/NN up/RP", 0, ""},
		{"Of/IN course/NN", 1, ""},
		{"in/IN new/JJ york/NN", 1, ""},
	} {
		if got := append(at(synonyms.WordNet(), c.text, c.position), ""); got[0] != c.first {
			t.Errorf("%s: got %q, want %q first", c.text, got, c.first)
		}
	}
}

func TestNoEmbeddedTableHoldsACoarseCandidate(t *testing.T) {
	for _, table := range []synonyms.Thesaurus{synonyms.WordNet(), thesaurus.Chinese()} {
		stored, err := synonyms.Encode(table)
		if err != nil {
			t.Fatal(err)
		}
		fields := strings.Split(string(stored), "\t")[1:]
		for _, field := range fields {
			if text, _, _ := strings.Cut(field, "="); thesaurus.IsCoarse(text) {
				t.Errorf("it has %q", text)
			}
		}
		decoded, err := synonyms.Decode(stored)
		if len(fields) < 10000 || err != nil || decoded.Fingerprint() != table.Fingerprint() {
			t.Errorf("it has %d candidates, and is decoded with %v", len(fields), err)
		}
	}
}

func TestChineseHasAnEmbeddedThesaurus(t *testing.T) {
	if got := thesaurus.Chinese().Synonyms(syntax.Token{Text: "医生", Lemma: "医生", Tag: "n", Class: syntax.Noun}); !slices.Equal(got, []string{"医师", "大夫"}) {
		t.Errorf("got %q", got)
	}
}

func TestWordNetAsAFolderOfItIsRead(t *testing.T) {
	for _, c := range []struct {
		text      string
		position  int32
		want, not string
	}{
		{"She/PRP buys/VBZ bread/NN ./.", 1, "purchases", "purchase"},
		{"Large/JJ dogs/NNS bark/VBP ./.", 0, "Big", "big"},
		{"a/DT LARGE/JJ dog/NN", 1, "BIG", "Big"},
		{"larger/JJR", 0, "bigger", "big"},
		{"started/VBD", 0, "began", "begun"},
		{"started/VBN", 0, "begun", "began"},
		{"happening/VBG", 0, "taking place", "take_place"},
		{"children/NNS", 0, "kids", "kid"},
		{"movies/NNS", 0, "motion pictures", "movies"},
		{"my/PRP$ TV/NN", 1, "television", "TELEVISION"},
		{"TV/NN sells/VBZ", 0, "Television", "TELEVISION"},
		{"My/PRP$ television/NN", 1, "TV", "tv"},
		{"my/PRP$ television/NN", 1, "tv", "TV"},
		{"dog/NN", 0, "domestic dog", "frump"},
		{"learn/VB", 0, "find out", "larn"},
		{"dwarf/NN", 0, "nanus", "midget"},
		{"good/JJ", 0, "beneficial", "full"}, // its common senses have no synonym
		{"know/VB", 0, "cognize", "make love"},
		{"constipation/NN", 0, "irregularity", "stultification"},
	} {
		if got := at(thesaurus.PlainWordNet(), c.text, c.position); !slices.Contains(got, c.want) || slices.Contains(got, c.not) {
			t.Errorf("%s: got %q, want %q and not %q", c.text, got, c.want, c.not)
		}
	}
}

func TestWordsWithoutSynonyms(t *testing.T) {
	for _, text := range []string{"", "Bill/NNP Gates/NNPS", "india/NN", "is/VBZ very/RB much/JJ", "12/CD +/SYM 😀/NN", "-lrb-/NN", "blorfs/NNS"} {
		tokens := tagged(text)
		pairs := synonyms.Find(synonyms.WordNet(), tokens, synonyms.DefaultLimit)
		if len(pairs.Synonyms) > 0 || len(pairs.Labels) != len(tokens) || slices.Contains(pairs.Labels, true) ||
			pairs.Synonyms == nil || pairs.Positions == nil || pairs.Labels == nil {
			t.Errorf("%q: got %#v", text, pairs)
		}
	}
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "thesaurus.tsv")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) synonyms.Thesaurus {
	t.Helper()
	thesaurus, err := synonyms.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return thesaurus
}

func TestRoundRobin(t *testing.T) {
	thesaurus := open(t, write(t, "red\tr1\tr2\tr3\nfox\tf1\nrun\tn1\tn2\n"))
	for limit, want := range map[int]string{
		-1: "[] []", 0: "[] []", 2: "[r1 f1] [1 2]", 4: "[r1 f1 n1 r2] [1 2 3 1]", 15: "[r1 f1 n1 r2 n2 r3] [1 2 3 1 3 1]",
	} {
		pairs := synonyms.Find(thesaurus, tagged("the/DT red/JJ fox/NN run/VB far/RB"), limit)
		if got := fmt.Sprint(pairs.Synonyms, pairs.Positions); got != want || fmt.Sprint(pairs.Labels) != "[false true true true false]" {
			t.Errorf("limit %d: got %s and %v, want %s", limit, got, pairs.Labels, want)
		}
	}
}

func TestListInflects(t *testing.T) {
	thesaurus := open(t, write(t, "buy\tpick_up, get\nvlog\tfilm\nput\tplace\nmice\tvermin, rats\nBuy\tget\tbuy\tnab\n"))
	for text, want := range map[string]string{
		"Bought/VBD": "Picked up|Got|Nabbed", "vlogging/VBG": "filming", "put/VBD": "placed", "mice/NNS": "vermin|rats", "mouse/NN": "",
	} {
		if got := strings.Join(at(thesaurus, text, 0), "|"); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestListAsPeopleSaveIt(t *testing.T) {
	const clean = "big\tlarge\thuge\ncar\tauto\n"
	want := open(t, write(t, clean)).Fingerprint()
	for _, content := range []string{
		"\ufeff# ours\r\n\r\ncar\tauto\t\t\r\nBig\t\"large, huge\"",
		"big\tlarge\rbig\thuge\rcar\tauto\r",
		"\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	} {
		if got := open(t, write(t, content)).Fingerprint(); got != want {
			t.Errorf("%q differs from the clean file", content)
		}
	}
	if open(t, write(t, "big\thuge\tlarge\ncar\tauto\n")).Fingerprint() == want {
		t.Error("the order of synonyms does not change the fingerprint")
	}
}

func TestOpenRefuses(t *testing.T) {
	for path, want := range map[string]string{
		write(t, "big\tlarge\ncar auto\n"):             "thesaurus.tsv:2: a line of a thesaurus holds a word, a tab",
		write(t, "\tlarge\n"):                          "thesaurus.tsv:1: a line",
		write(t, "big\tlarge\n\ncaf\xe9\tbar\n"):       "thesaurus.tsv:3: the line is not valid UTF-8",
		write(t, "a\tb\nc\t"+strings.Repeat("d", 2e6)): "thesaurus.tsv:2: the line is longer",
		write(t, "# nothing\n"):                        "lists no synonyms",
		filepath.Join(t.TempDir(), "absent"):           "absent",
		t.TempDir():                                    "data.noun",
	} {
		if _, err := synonyms.Open(path); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWordNetFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "dict")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"data.noun":  "  1 a licence\n00000010 06 n 03 car 0 tin_lizzie 0 Ford 0 000 | a vehicle\n",
		"index.noun": "car n 1 0 1 0 00000010\n",
	}
	for _, part := range []string{"noun", "verb", "adj", "adv"} {
		for _, name := range []string{"data." + part, "index." + part, part + ".exc"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(files[name]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	thesaurus := open(t, filepath.Dir(dir))
	if got := at(thesaurus, "cars/NNS", 0); !slices.Equal(got, []string{"tin lizzies"}) {
		t.Errorf("got %q", got)
	}
	if thesaurus.Fingerprint() == synonyms.WordNet().Fingerprint() {
		t.Error("it has the embedded table's fingerprint")
	}
	if err := os.WriteFile(filepath.Join(dir, "data.verb"), []byte("\n00000010 06 v 09 go 0\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := synonyms.Open(dir); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), "data.verb, line 2") {
		t.Errorf("with a damaged file: %v", err)
	}
}

func realSentences(tb testing.TB) (sentences [][]syntax.Token) {
	data, err := os.ReadFile(sharedtest.Path(tb, "paranmt-small/dev.trees.tsv"))
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(line, "\t")
		s, err := parse.Adopt(cells[0], cells[2])
		if err != nil {
			tb.Fatal(err)
		}
		sentences = append(sentences, english.Analyse(s.Text, s.Tokens, nil).Tokens)
	}
	return sentences
}

func TestRealSentencesFromManyGoroutines(t *testing.T) {
	sentences := realSentences(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			covered := 0
			for _, tokens := range sentences {
				pairs := synonyms.Find(synonyms.WordNet(), tokens, synonyms.DefaultLimit)
				covered += min(1, len(pairs.Synonyms))
				listed, seen := make([]bool, len(tokens)), map[string]bool{}
				for i, synonym := range pairs.Synonyms {
					token, pair := tokens[pairs.Positions[i]], fmt.Sprint(synonym, pairs.Positions[i])
					if token.Stop || seen[pair] || synonym == token.Text || strings.ContainsAny(synonym, "_(") || synonym != strings.ToLower(synonym) {
						t.Errorf("%q for %+v", synonym, token)
					}
					listed[pairs.Positions[i]], seen[pair] = true, true
				}
				if !slices.Equal(listed, pairs.Labels) || len(pairs.Synonyms) > synonyms.DefaultLimit {
					t.Errorf("%q: %+v", syntax.Words(tokens), pairs)
				}
			}
			if covered < len(sentences)*3/4 {
				t.Errorf("only %d of %d sentences have synonyms", covered, len(sentences))
			}
		})
	}
	group.Wait()
}

func BenchmarkFind(b *testing.B) {
	sentences := realSentences(b)
	for i := 0; b.Loop(); i++ {
		synonyms.Find(synonyms.WordNet(), sentences[i%len(sentences)], synonyms.DefaultLimit)
	}
}
