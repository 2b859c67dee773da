package synonyms_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/synonyms"
	"github.com/phrasemill/phrasemill/syntax"
)

// smallCilin has Cilin's form, with groups written for this test.
const smallCilin = `Da01A01= 计划 方案 规划
Da01A02# 计划 预算 日程
Da01A03@ 蓝图
Gb01A01= 打算 算 准备 计划 规划
`

func openText(t *testing.T, text string) (synonyms.Thesaurus, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "thesaurus.txt")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return synonyms.Open(path)
}

func mustOpenText(t *testing.T, text string) synonyms.Thesaurus {
	t.Helper()
	thesaurus, err := openText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return thesaurus
}

func inGBK(t *testing.T, text string) string {
	t.Helper()
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestCilinMergesTheGroupsOfSynonyms(t *testing.T) {
	thesaurus := mustOpenText(t, smallCilin)
	for _, c := range []struct {
		word  string
		class syntax.Class
		want  string
	}{
		{"计划", syntax.Noun, "方案 规划 打算 准备 算"},
		{"计划", syntax.Verb, "打算 方案 规划 准备 算"},
		{"算", syntax.Verb, "打算 准备 计划 规划"},
		{"预算", syntax.Noun, ""},
		{"蓝图", syntax.Noun, ""},
	} {
		if got := strings.Join(thesaurus.Synonyms(syntax.Token{Text: c.word, Class: c.class}), " "); got != c.want {
			t.Errorf("%s of class %d has %q, want %q", c.word, c.class, got, c.want)
		}
	}
}

func TestCilinReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := mustOpenText(t, smallCilin).Fingerprint()
	for name, text := range map[string]string{
		"GBK":              inGBK(t, smallCilin),
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(smallCilin, "\n", "\r\n"),
		"tabs":             strings.ReplaceAll(smallCilin, " ", "\t"),
		"wide spaces":      strings.ReplaceAll(smallCilin, " ", "\u3000"),
		"upper levels":     "D 抽象事物\nDa01 计划\n\n" + smallCilin,
		"a repeated word":  strings.Replace(smallCilin, "方案", "方案 方案", 1),
		"no last line end": strings.TrimSpace(smallCilin),
	} {
		if got := mustOpenText(t, text).Fingerprint(); got != want {
			t.Errorf("%s: the fingerprint is %s, want %s", name, got, want)
		}
	}
	if list := mustOpenText(t, inGBK(t, "计划\t方案，规划\n")); len(list.Synonyms(syntax.Token{Text: "计划", Tag: "n"})) != 2 {
		t.Error("a list in GBK is misread")
	}
}

func TestCilinErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		smallCilin + "计划 方案\n":                   ":5: a line of Cilin",
		inGBK(t, smallCilin) + "Ga01A01= \xff\n": ":5: the line is not valid GBK",
		smallCilin + "Ga01A01= \xbc\xc6\n":       ":5: the line is not valid UTF-8",
		"Da01A02# 计划 预算\n":                       "lists no synonyms",
	} {
		if _, err := openText(t, text); fault.Status(err) != fault.StatusInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheRealCilinInBothEncodings(t *testing.T) {
	for _, name := range []string{"cilin/cilin_ex.utf8.txt", "cilin/cilin.gbk.txt"} {
		thesaurus, err := synonyms.Open(sharedtest.Path(t, name))
		if err != nil {
			t.Fatal(err)
		}
		// The word is in one group for "like" and in another for "glad".
		if got := thesaurus.Synonyms(syntax.Token{Text: "喜欢", Class: syntax.Verb}); slices.Index(got, "喜爱") != 0 || !slices.Contains(got, "高兴") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

type foreign struct{ synonyms.Thesaurus }

func TestAStoredThesaurusComesBackTheSame(t *testing.T) {
	tokens := []syntax.Token{{Text: "计划", Class: syntax.Noun}, {Text: "buys", Lemma: "buy", Tag: "VBZ", Class: syntax.Verb}}
	for _, thesaurus := range []synonyms.Thesaurus{synonyms.WordNet(), mustOpenText(t, smallCilin), mustOpenText(t, "buy\tpick up,get\n")} {
		data, err := synonyms.Encode(thesaurus)
		if err != nil {
			t.Fatal(err)
		}
		back, want := mustOpenText(t, string(data)), synonyms.Find(thesaurus, tokens, 9).Synonyms
		if got := synonyms.Find(back, tokens, 9).Synonyms; len(got) == 0 || !slices.Equal(got, want) || back.Fingerprint() != thesaurus.Fingerprint() {
			t.Errorf("%s came back as %s, with %q for %q", thesaurus.Fingerprint(), back.Fingerprint(), got, want)
		}
		for cause, bad := range map[string][]byte{
			"damaged": data[:len(data)-1], "upgrade": bytes.Replace(data, []byte(" 1 "), []byte(" 2 "), 1), "not a thesaurus": nil,
		} {
			if _, err := synonyms.Decode(bad); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want %q", err, cause)
			}
		}
	}
	if _, err := synonyms.Encode(foreign{synonyms.WordNet()}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a caller's own thesaurus: %v", err)
	}
}

// What was stored in the first format must open in every later version. Never regenerate the files.
func TestAThesaurusOfFormat1(t *testing.T) {
	tokens := []syntax.Token{{Text: "计划", Class: syntax.Verb}, {Text: "buys", Lemma: "buy", Tag: "VBZ", Class: syntax.Verb}}
	for name, want := range map[string][]string{"list.bin": {"picks up", "gets"}, "cilin.bin": {"打算", "规划"}} {
		thesaurus := open(t, filepath.Join("testdata", "format-1", name))
		stored, err := os.ReadFile(filepath.Join("testdata", "format-1", name))
		again, encodeErr := synonyms.Encode(thesaurus)
		if got := synonyms.Find(thesaurus, tokens, 9).Synonyms; err != nil || encodeErr != nil || !slices.Equal(got, want) || !bytes.Equal(again, stored) {
			t.Errorf("%s gives %q, and is stored as %q: %v, %v", name, got, again, err, encodeErr)
		}
	}
}
