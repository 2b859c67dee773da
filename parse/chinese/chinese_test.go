package chinese_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/parse/chinese"
	"github.com/phrasemill/phrasemill/syntax"
)

func Example() {
	const text = "她在图书馆看书。"
	s := chinese.Analyse(text, chinese.Tokenize(text), nil)
	fmt.Println(syntax.Words(s.Tokens))
	fmt.Println(syntax.POS(s.Tokens))
	fmt.Println(syntax.Template(s.Tokens))
	// Output:
	// [她 在 图书馆 看书 。]
	// r p n v w
	// 她 在 [MASK] [MASK] 。
}

func words(text string) []string { return syntax.Words(chinese.Tokenize(text)) }

func TestTokenize(t *testing.T) {
	for text, want := range map[string]string{
		"怎么学习英语？":                       "怎么 学习 英语 ？",
		"這個軟體怎麼下載？":                     "這個 軟體 怎麼 下載 ？",
		"我 爱 自然语言 处理 ， 也 爱 天安门广场 。":     "我 爱 自然语言 处理 ， 也 爱 天安门广场 。",
		"我们 学习 机器翻译技术 和 数学":             "我们 学习 机器翻译技术 和 数学",
		"怎么学习英语 需要多久":                   "怎么 学习 英语 需要 多久",
		"你好吗 朋友":                        "你好 吗 朋友",
		"今天 天气 不错 我们 出去 散步 吧。":          "今天 天气 不错 我们 出去 散步 吧 。",
		"我想买 iPhone 6s 手机壳":             "我 想 买 iPhone 6s 手机 壳",
		"用C++写wi-fi程序":                  "用 C++ 写 wi-fi 程序",
		"T恤涨价3.5元,共1,000件,50%":          "T恤 涨价 3.5 元 , 共 1,000 件 , 50%",
		"等等……打开http://a.example/b?c=1吧": "等等 …… 打开 http://a.example/b?c=1 吧",
		"好👨‍👩‍👧！！":                      "好 👨‍👩‍👧 ！ ！",
		"联通卡好吗":                         "联通 卡 好 吗",
		"":                              "",
	} {
		if got := strings.Join(words(text), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestTokensCoverTheText(t *testing.T) {
	parts := strings.Split("中国|的|酷跑|𠮷|〇|々|⺮|の| |\u3000|，|…|.|T|恤|İ|\u0301|\ufe00|\u200d|\u0600|3|％|+|a@b.cn|www.|-|\xff|😀", "|")
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		text := ""
		for range random.IntN(10) {
			text += parts[random.IntN(len(parts))]
		}
		tokens := chinese.Analyse(text, chinese.Tokenize(text), nil).Tokens
		for _, token := range tokens {
			if len(strings.Fields(token.Text)) != 1 || token.Text != text[token.Start:token.End] || token.Tag == "" {
				t.Fatalf("%q has the token %+v", text, token)
			}
		}
		if got := strings.Join(syntax.Words(tokens), ""); got != strings.Join(strings.Fields(text), "") {
			t.Fatalf("%q gives %q", text, got)
		}
	}
}

func TestALongRunLosesNothing(t *testing.T) {
	if text := strings.Repeat("鑫淼", 2000); strings.Join(words(text), "") != text {
		t.Error("the tokens do not spell the text")
	}
}

func TestClassesAndStopWords(t *testing.T) {
	want := []syntax.Token{
		{Text: "北京", Class: syntax.Name}, {Text: "城市", Class: syntax.Noun}, {Text: "购买", Class: syntax.Verb},
		{Text: "漂亮", Class: syntax.Adjective}, {Text: "很", Class: syntax.Adverb, Stop: true}, {Text: "的", Stop: true},
		{Text: "为什么", Stop: true}, {Text: "怎样才能", Class: syntax.Verb, Stop: true}, {Text: "地下", Class: syntax.Noun},
		{Text: "《", Class: syntax.Punctuation}, {Text: "２０", Class: syntax.Number}, {Text: "ＱＱ", Lemma: "qq", Class: syntax.Noun},
	}
	text := strings.Join(syntax.Words(want), " ")
	for i, got := range chinese.Analyse(text, syntax.Fields(text), nil).Tokens {
		if w := want[i]; got.Class != w.Class || got.Stop != w.Stop || (w.Lemma != "" && got.Lemma != w.Lemma) {
			t.Errorf("got %+v, want %+v", got, w)
		}
	}
}

func TestATreeGivesItsTags(t *testing.T) {
	tree, err := syntax.ParseTree("(ROOT (IP (NP (PN 我)) (VP (ADVP (AD 常常)) (VP (VV 读) (NP (NN 小说)))) (PU 。)))")
	if err != nil {
		t.Fatal(err)
	}
	const text = "我 常常 读 小说 。"
	s := chinese.Analyse(text, syntax.Fields(text), tree)
	if got := syntax.Template(s.Tokens); got != "我 [MASK] [MASK] [MASK] 。" || s.Tokens[2].Class != syntax.Verb || s.Tokens[4].Class != syntax.Punctuation {
		t.Errorf("got %q from %+v", got, s.Tokens)
	}
	if bare, err := syntax.ParseTree(tree.LCT()); err != nil || bare.POS() != tree.POS() || bare.Truncated() != tree.Truncated() {
		t.Errorf("without its words the tree is %v (%v)", bare, err)
	}
}

// TCNP's authors segmented it with another program.
func TestAgreementWithASegmentedCorpus(t *testing.T) {
	data, err := os.ReadFile(sharedtest.Path(t, "tcnp/dev.src"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(data), "\n")[:2000]
	var kept, shared, all int
	for _, line := range lines {
		theirs := strings.Fields(line)
		if slices.Equal(words(line), theirs) {
			kept++
		}
		spans, end := map[[2]int]bool{}, 0
		for _, word := range theirs {
			spans[[2]int{end, end + len(word)}], end = true, end+len(word)
		}
		for _, token := range chinese.Tokenize(strings.Join(theirs, "")) {
			if all++; spans[[2]int{token.Start, token.End}] {
				shared++
			}
		}
		all += len(theirs)
	}
	f1 := 200 * float64(shared) / float64(all)
	if t.Logf("%d of %d sentences keep their words; without spaces, word F1 is %.1f", kept, len(lines), f1); f1 < 95 || kept < len(lines)*99/100 {
		t.Fail()
	}
}
