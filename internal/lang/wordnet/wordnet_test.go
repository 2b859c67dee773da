package wordnet

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/treefile"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/syntax"
)

func TestEmbeddedTableIsWhatTheGeneratorMakes(t *testing.T) {
	const dir = "/usr/share/wordnet"
	if _, err := os.Stat(dir); err != nil {
		sharedtest.Missing(t, "WordNet's files are absent (Debian's wordnet-base has them): %v", err)
	}
	table, err := Build(dir)
	if err != nil {
		t.Fatal(err)
	}
	if table.Encoded() != Embedded().Encoded() {
		t.Error("the table is stale: run go generate ./internal/lang/wordnet")
	}
}

func TestSensesAndExceptions(t *testing.T) {
	table := Embedded()
	senses := slices.Collect(table.Senses("car"))
	var members []string
	for _, m := range table.Members(senses[0].Synset) {
		members = append(members, m.Text)
	}
	if got := strings.Join(members, " "); got != "car auto automobile machine motorcar" || len(senses) != 5 || senses[0].Count != 71 {
		t.Errorf("car has the senses %+v, the first with %s", senses, got)
	}
	if auto := slices.Collect(table.Senses("auto")); auto[0].Synset != senses[0].Synset {
		t.Error("car and auto share no synset")
	}
	if got := table.Exceptions("axes", syntax.Noun); !slices.Equal(got, []string{"ax", "axis"}) {
		t.Errorf("axes is a form of %q", got)
	}
	if !table.IsName("paris", syntax.Noun) || table.IsName("dna", syntax.Noun) || table.Uses("blorf", syntax.Noun) != -1 {
		t.Error("want Paris a name, DNA none, and blorf unknown")
	}
	for sense := range table.Senses("bullshit") {
		for _, m := range table.Members(sense.Synset) {
			if sense.Class == syntax.Noun && m.Usage != Offensive {
				t.Errorf("%q is not marked as offensive", m.Text)
			}
		}
	}
}

// forms holds, for each tag, bases with their forms.
var forms = map[string]string{
	"NNS": `dog dogs, aide aides, box boxes, city cities, day days, child children, woman women, human humans, wife wives, roof roofs,
		potato potatoes, photo photos, crisis crises, bus buses, brother brothers, penny pennies, sheep sheep, stomach stomachs`,
	"VBZ": `buy buys, try tries, go goes, catch catches, have has, quiz quizzes, waltz waltzes`,
	"VBD": `hope hoped, hop hopped, tape taped, singe singed, try tried, play played, go went, undertake undertook, behave behaved, put put,
		prefer preferred, offer offered, travel traveled, control controlled, panic panicked, equip equipped, fix fixed`,
	"VBN": `go gone, misunderstand misunderstood, forgive forgiven, work worked, welcome welcomed`,
	"VBG": `hope hoping, run running, die dying, see seeing, begin beginning, visit visiting, quit quitting, argue arguing`,
	"JJR": `big bigger, large larger, happy happier, good better, narrow narrower, simple simpler`,
	"JJS": `hot hottest, bad worst`,
	"RBR": `soon sooner`,
}

func TestInflectAndLemmaUndoEachOther(t *testing.T) {
	for tag, list := range forms {
		for base, form := range rows(list) {
			if got := Embedded().Inflect(base, tag); got != form[0] {
				t.Errorf("%s as %s: got %s, want %s", base, tag, got, form[0])
			}
			if got := Embedded().Lemma(form[0], tag); got != base {
				t.Errorf("the lemma of %s/%s: got %s, want %s", form[0], tag, got, base)
			}
		}
	}
}

func TestInflectPhrases(t *testing.T) {
	for _, c := range [][3]string{
		{"look for", "VBZ", "looks for"}, {"baby-sit", "VBD", "baby-sat"}, {"point of view", "NNS", "points of view"},
		{"son-in-law", "NNS", "sons-in-law"}, {"motion picture", "NNS", "motion pictures"}, {"TV", "NNS", "TVs"},
		{"dealings", "NNS", "dealings"}, {"famous", "JJR", "more famous"}, {"quickly", "RBS", "most quickly"},
		{"tired", "JJR", "more tired"}, {"look for", "VB", "look for"},
	} {
		if got := Embedded().Inflect(c[0], c[1]); got != c[2] {
			t.Errorf("%s as %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

// A treebank's writers are the outside check: the lemma of their word must inflect back to it.
func TestInflectionAgreesWithTreebank(t *testing.T) {
	file, err := os.Open(sharedtest.Path(t, "treebanks/train/masc-written.trees"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	seen, all := map[string]bool{}, 0
	var wrong []string
	for entry, err := range treefile.Read(file.Name(), file) {
		if err != nil {
			t.Fatal(err)
		}
		for _, leaf := range entry.Tree.Leaves() {
			word := strings.ToLower(leaf.Word)
			lemma := Embedded().Lemma(word, leaf.Label)
			if lemma == word || seen[word+leaf.Label] {
				continue
			}
			seen[word+leaf.Label] = true
			if all++; Embedded().Inflect(lemma, leaf.Label) != word {
				wrong = append(wrong, word+"/"+leaf.Label+":"+Embedded().Inflect(lemma, leaf.Label))
			}
		}
	}
	if t.Logf("%d of %d distinct forms differ: %s", len(wrong), all, wrong); len(wrong) > all/50 || all < 1000 {
		t.Error("want 98% the same")
	}
}

func FuzzInflect(f *testing.F) {
	for _, base := range []string{"", " ", "-", "e", "a-", " of ", "le", "y", "qu", "é"} {
		f.Add(base)
	}
	f.Fuzz(func(t *testing.T, base string) {
		for tag := range forms {
			Embedded().Bases(base, tag)
			if form := Embedded().Inflect(base, tag); (form == "") != (base == "") {
				t.Errorf("%q as %s is %q", base, tag, form)
			}
		}
	})
}
