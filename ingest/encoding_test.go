package ingest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

func encoded(e encoding.Encoding, text string) string { return must(e.NewEncoder().String(text)) }

const (
	chineseTSV  = "今天天气怎么样？\t今天的天气好不好\r\n我想学做饭\t怎样学会做菜\r\n"
	chineseRows = "今天天气怎么样？>今天的天气好不好 | 我想学做饭>怎样学会做菜"
)

func TestEncodings(t *testing.T) {
	gbk := encoded(simplifiedchinese.GBK, chineseTSV)
	checkAll(t, []readCase{
		{name: "UTF-16", content: encoded(utf16LE.encoding, "\ufeff"+cleanTSV), rows: cleanRows, says: "utf-16le"},
		{name: "UTF-16 unmarked", content: encoded(utf16BE.encoding, cleanTSV), rows: cleanRows, says: "utf-16be"},
		{name: "UTF-16 unmarked Chinese", content: encoded(utf16LE.encoding, strings.ReplaceAll(chineseTSV, "\n", "")), rows: chineseRows},
		{name: "UTF-16 JSON", content: encoded(utf16LE.encoding, "\ufeff"+`[{"s1":"é","s2":"b"}]`), rows: "é>b"},
		{name: "UTF-32", content: encoded(utf32LE.encoding, "\ufeff"+cleanTSV), rows: cleanRows, says: "utf-32le"},
		{name: "Windows-1252", content: encoded(charmap.Windows1252, cleanTSV+"It’s “€5”\tNaïve – no…\n"), rows: cleanRows + " | It’s “€5”>Naïve – no…", says: "windows-1252"},
		{name: "Windows-1252 late", content: strings.Repeat("\n", 2*headBytes) + "s1\ts2\ncaf\xe9\tb\n", rows: "café>b"},
		{name: "UTF-8 appended", content: "s1\ts2\ncaf\xe9\tb\nth\xe9\tc\nnaïve\td\n", rows: "café>b | thé>c | naïve>d"},
		{name: "GBK", content: gbk, rows: chineseRows, says: "gbk"},
		{name: "one bad line", content: cleanTSV + "a\xff\xfeb\tc d\n", rows: cleanRows + " | !5", says: "--encoding"},
		{name: "one bad byte in ASCII", content: "s1\ts2\na\tb\nc\xffd\te\nf\tg\n", rows: "a>b | !3 | f>g", says: "--encoding"},
		{name: "one bad byte under another name", content: chineseTSV + "你\xb0\t好\n" + chineseTSV, options: Options{Encoding: "gbk"}, rows: chineseRows + " | !3 | " + chineseRows},
		{name: "in doubt", content: encoded(charmap.Macintosh, "It’s a café.\tThe café isn’t far."), refusal: ":1: the text is not UTF-8, and its encoding is in doubt; name it with ingest.Options.Encoding"},
		{name: "named UTF-8", content: "s1\ts2\ncaf\xe9\tb\n", options: Options{Encoding: "utf-8"}, rows: "!2"},
	})
}

func TestOneSettingSparesTheOtherFilesOfARun(t *testing.T) {
	for _, name := range []string{"gbk", "cp1252", "utf-16", "windows-1251"} {
		options := Options{Encoding: name}
		checkAll(t, []readCase{
			{name: name + " Latin", content: cleanTSV, options: options, rows: cleanRows},
			{name: name + " Chinese", content: chineseTSV, options: options, rows: chineseRows},
			{name: name + " Russian", content: strings.Repeat("да\tнет\n", 3), options: options, rows: "да>нет | да>нет | да>нет"},
		})
	}
}

func TestOtherEncodings(t *testing.T) {
	for name, c := range map[string]struct {
		encoding encoding.Encoding
		pair     string
		detected bool
	}{
		"windows-1251": {charmap.Windows1251, "Где вокзал?>Как пройти к вокзалу?", true},
		"koi8-r":       {charmap.KOI8R, "Где вокзал?>Как пройти к вокзалу?", true},
		"macroman":     {charmap.Macintosh, "It’s a café.>The café isn’t far.", false},
		"big5":         {traditionalchinese.Big5, "今天天氣怎麼樣>今天的天氣好不好", true},
		"shift_jis":    {japanese.ShiftJIS, "駅はどこですか>駅への道を教えて", false},
		"euc-jp":       {japanese.EUCJP, "駅はどこですか>駅への道を教えて", true},
		"euc-kr":       {korean.EUCKR, "역이 어디에 있나요>역으로 가는 길을 알려 주세요", true},
	} {
		content := encoded(c.encoding, "s1\ts2\n"+strings.Replace(c.pair, ">", "\t", 1))
		t.Run(name+" named", readCase{content: content, options: Options{Encoding: name}, rows: c.pair}.check)
		if c.detected {
			t.Run(name, readCase{content: content, rows: c.pair, says: "read as " + name}.check)
			continue
		}
		// The library is unsure or wrong about so short a text, so the user must hear of the option.
		_, about, err := read(single(name, content), Options{})
		if said := fmt.Sprint(about.Notes, err); !strings.Contains(strings.ToLower(said), "encoding") {
			t.Errorf("%s: no word of the encoding in %s", name, said)
		}
	}
}
