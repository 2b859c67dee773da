package junk

import (
	"testing"

	"github.com/phrasemill/phrasemill/internal/lang/language"
)

func TestTrivial(t *testing.T) {
	for _, c := range []struct {
		source, target string
		want           bool
	}{
		{"Where is the station?", "where is station", true},
		{"A dog ate an apple.", "The dog ate the apple!", true},
		{"Send an e-mail.", "Send the email", true},
		{"Is it a well-known fact?", "Is it well known fact?", true},
		{"I don't know.", "I do not know.", true},
		{"I DON’T KNOW", "i do not know", true},
		{"i don ' t know .", "I do not know.", true},
		{"i do n't know the way", "I dont know a way", true},
		{"I can't go.", "I cannot go.", true},
		{"I can't go.", "I can not go.", true},
		{"i can ' t go", "I cannot go.", true},
		{"He won't come.", "He will not come.", true},
		{"It's late.", "It is late.", true},
		{"It's been a year.", "It has been a year.", true},
		{"its late in the day", "It's late in day.", true},
		{"I'd go.", "I would go.", true},
		{"I'd gone.", "I had gone.", true},
		{"Let's go.", "Let us go.", true},
		{"We're sure they've left, and I'll stay.", "We are sure they have left and I will stay.", true},
		{"What's the time?", "What is the time?", true},
		{"Tom's going home.", "Tom is going home.", true},
		{"I'm gonna win.", "I am going to win.", true},
		{"The dog's bowl is full.", "A dogs bowl is full.", true},
		{"Why don't you go?", "Why do you not go?", true},
		{"Isn't it late?", "Is it not late?", true},

		{"I saw the dog's bowl.", "I saw the dog is bowl.", false},
		{"It is gone.", "It has gone.", false},
		{"I would run.", "I had run.", false},
		{"I can go.", "I can't go.", false},
		{"We're here.", "We are not here.", false},
		{"Is C++ hard?", "Is C# hard?", false},
		{"Is the C# book good?", "Is a C book good?", false},
		{"It costs 3.5 dollars.", "It costs the 35 dollars.", false},
		{"Is vitamin A good?", "Is vitamin good?", false},
		{"what is plan a ?", "what is the plan ?", false},
		{"It is 5 m long.", "It is 5 am long.", false},
		{"Dogs chase cats.", "Cats chase dogs.", false},
		{"Get another one.", "Get the other one.", false},
		{"The", "A", false},
	} {
		s := analyse(t, language.English, c.source, c.target)
		if Trivial(language.English, s[0], s[1]) != c.want || Trivial(language.English, s[1], s[0]) != c.want {
			t.Errorf("%q and %q: want %v", c.source, c.target, c.want)
		}
	}
}

func TestChineseIsTrivialOnlyInCaseAndPunctuation(t *testing.T) {
	s := analyse(t, language.Chinese, "维生素A好吗？", "维生素a，好吗", "维生素好吗")
	if !Trivial(language.Chinese, s[0], s[1]) || Trivial(language.Chinese, s[1], s[2]) {
		t.Error("wrong verdict")
	}
}
