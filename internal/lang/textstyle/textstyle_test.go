package textstyle

import "testing"

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		sample []string
		want   Style
	}{
		{[]string{"why is n't it here ?", "no mark at all"}, Style{Lower: true, Tokenised: true}},
		{[]string{"Why is n't it here ?"}, Style{Tokenised: true}},
		{[]string{"why isn't it here?", "odd one ?"}, Style{Lower: true}},
		{[]string{"Why isn't it here?", "lazy one"}, Style{}},
		{[]string{"你好吗？"}, Style{}},
		{nil, Style{}},
	} {
		if got := Detect(c.sample); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.sample, got, c.want)
		}
	}
}

func TestFitAndRestore(t *testing.T) {
	both := Style{Lower: true, Tokenised: true}
	for _, c := range []struct {
		style                        Style
		source, fitted, output, want string
		keywords                     []string
	}{
		{both, "Why can’t I use NASA's maps in Paris?", "why ca n't i use nasa 's maps in paris ?",
			"in paris , why do n't nasa 's maps ( free ) work ? i wonder .", "In Paris, why don't NASA's maps (free) work? I wonder.", nil},
		{both, "Is it good?", "is it good ?", `iphone is " good " for $ 5 ?`, `iPhone is "good" for $5?`, []string{"iPhone"}},
		{both, "is it good?", "is it good ?", "am i right ?", "am i right?", nil},
		{both, "is n't it good ?", "is n't it good ?", "ca n't i ?", "ca n't i ?", nil},
		{Style{}, "Isn't it?", "Isn't it?", "is n't it ?", "is n't it ?", nil},
	} {
		if got := c.style.Fit(c.source); got != c.fitted {
			t.Errorf("Fit(%q) = %q, want %q", c.source, got, c.fitted)
		}
		if got := c.style.Restore(c.output, c.source, c.keywords); got != c.want {
			t.Errorf("Restore(%q) = %q, want %q", c.output, got, c.want)
		}
	}
}

func TestACopiedSourceIsRestoredAsItWasWritten(t *testing.T) {
	both := Style{Lower: true, Tokenised: true}
	for _, source := range []string{
		"I'm gonna learn English, and I wanna do it fast.", "Is 'Dune' a good book?", "What is f(x) when x=2?", "Who is #1?",
		"I cannot go.", `Are the cats' "toys" (all 3) for $5?`, `Is a 5" nail long?`, `Is 9" or 10" better?`, `Why is x="a" wrong?`, "Are the cats' and dogs' toys 'safe'?",
	} {
		if got := both.Restore(both.Fit(source), source, nil); got != source {
			t.Errorf("%q came back as %q", source, got)
		}
	}
}

func TestPennQuotesBecomePlainOnes(t *testing.T) {
	const output = "is `` dune '' or ` emma ' gon na win ?"
	for source, want := range map[string]string{"who wins?": `is "dune" or 'emma' gonna win?`, "who wins ?": output} {
		if got := (Style{Tokenised: true}).Restore(output, source, nil); got != want {
			t.Errorf("for %q: got %q, want %q", source, got, want)
		}
	}
}

func TestAQuoteThatHasMovedKeepsItsSpace(t *testing.T) {
	for _, c := range [][3]string{
		{`What does "love" mean?`, `what is love " really " ?`, `What is love "really"?`},
		{`Is "it" a pronoun?`, `is " pronoun " it ?`, `Is "pronoun" it?`},
		{`"Yes," he said.`, `he said , " yes "`, `He said, "yes"`},
		{"Is 'dune' good?", "is dune ' good ' ?", "Is dune 'good'?"},
		{"Is 'dune' good?", "call ' good ' dune ?", "Call 'good' dune?"},
		{"What's a backtick?", "what is the ` key for ?", "What is the ` key for?"},
	} {
		if got := (Style{Lower: true, Tokenised: true}).Restore(c[1], c[0], nil); got != c[2] {
			t.Errorf("for %q: got %q, want %q", c[0], got, c[2])
		}
	}
}
