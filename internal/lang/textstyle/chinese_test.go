package textstyle

import "testing"

func TestChineseStyles(t *testing.T) {
	raw, segmented := Detect([]string{"怎么学习英语？", "今天天气很好"}), Detect([]string{"怎么 学习 英语 ？", "今天 天气 很 好"})
	if raw != (Style{}) || segmented != (Style{Tokenised: true}) {
		t.Fatalf("raw text is %+v, and segmented text %+v", raw, segmented)
	}
	if got := segmented.Fit("他说‘学习英语’。"); got != "他 说 ‘ 学习 英语 ’ 。" {
		t.Errorf("Fit gives %q", got)
	}
	for _, c := range []struct {
		style                Style
		output, source, want string
	}{
		{raw, "如何 学 英语 ?", "怎么学习英语？", "如何学英语?"},
		{raw, "如何 学 英语 ？", "怎么 学习 英语 ？", "如何 学 英语 ？"},
		{segmented, "学 英语", "英语", "学英语"},
		{Style{Lower: true}, "iphone 6 好 吗", "iPhone 6 怎么样呢", "iPhone 6好吗"},
	} {
		if got := c.style.Restore(c.output, c.source, nil); got != c.want {
			t.Errorf("%q for %q gives %q, want %q", c.output, c.source, got, c.want)
		}
	}
}
