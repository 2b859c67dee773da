package corenlp

import (
	"net/url"
	"strings"
	"testing"
)

func TestOurSettingsOverruleThoseOfALanguage(t *testing.T) {
	address, _, err := endpoint(Config{URL: `http://127.0.0.1:9000/?pipelineLanguage=zh&properties={"parse.maxlen":"80"}`, Model: "m.gz"})
	if err != nil {
		t.Fatal(err)
	}
	properties, _ := url.QueryUnescape(address.Query().Get("properties"))
	for _, want := range []string{`"annotators":"tokenize,ssplit,pos,parse"`, `"parse.model":"m.gz"`, `"parse.maxlen":"80"`} {
		if !strings.Contains(properties, want) {
			t.Errorf("%s lacks %s", properties, want)
		}
	}
}

func TestChineseKeepsItsMarks(t *testing.T) {
	if got := request([][]string{{"说", "“", "好", "”"}, {"say", "“", "好", "”"}}); got != "说 “ 好 ”\nsay `` 好 ''\n" {
		t.Errorf("got %q", got)
	}
}
