package rewrite

import (
	"slices"

	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
	"github.com/phrasemill/phrasemill/syntax"
)

// variable is a kind of gap in a wording.
type variable struct {
	// read returns the value of the words, or nil if they are not of this kind.
	read func([]word) []word
	// A kind that is another form of a base kind has that kind's values. write gives its own form of one, or nil.
	base  string
	write func([]word) []word
}

// variables holds the kinds that frames.txt lists.
var variables = map[string]variable{
	"x":       {read: func(words []word) []word { return words }},
	"np":      {read: only(isNounPhrase)},
	"thing":   {read: only(isThing)},
	"noun":    {read: only(isPossession)},
	"nominal": {read: only(isNominal)},
	"favour":  {read: only(isFavour), base: "vp"},
	"asked":   {read: only(isNoAlert), base: "wh"},
	"short":   {read: only(isShortPhrase), base: "np", write: only(isShortPhrase)},
	"full":    {read: only(isFullPhrase), base: "np", write: only(isFullPhrase)},
	"vp":      {read: only(isVerbPhrase)},
	"act":     {read: only(isAction), base: "vp", write: only(isAction)},
	"ing":     {read: formOfAction("VBG"), base: "vp", write: actionAs("VBG")},
	"did":     {read: formOfAction("VBD"), base: "vp", write: actionAs("VBD")},
	"done":    {read: formOfAction("VBN", "VBD"), base: "vp", write: actionAs("VBN")},
	"command": {read: only(isCommand), base: "vp"},
	"s":       {read: only(isStatement)},
	"fact":    {read: only(isFact), base: "s", write: only(isFact)},
	"main":    {read: only(isMainClause)},
	"wh":      {read: only(isIndirectQuestion)},
	"why":     {read: only(asksForReason), base: "wh", write: only(asksForReason)},
	"q":       {read: indirect, base: "wh"},
	"pro":     {read: only(func(words []word) bool { return len(words) == 1 && words[0].is("i", "we") })},
}

func only(test func([]word) bool) func([]word) []word {
	return func(words []word) []word {
		if !test(words) {
			return nil
		}
		return words
	}
}

func isNounPhrase(words []word) bool {
	return words[0].opens&words[len(words)-1].closes != 0 || (len(words) == 1 && words[0].tag == "NNP")
}

func isPronoun(words []word) bool {
	return len(words) == 1 && (words[0].tag == "PRP" || words[0].is("this", "that", "there"))
}

// isShortPhrase holds for what may stand before a particle, as in "turn it off". isFullPhrase holds for what may follow one.
func isShortPhrase(words []word) bool { return isNounPhrase(words) && len(words) <= 3 }
func isFullPhrase(words []word) bool  { return isNounPhrase(words) && !isPronoun(words) }

// isThing holds for a singular noun phrase without a clause, so that a rule may give it "is" or "was".
func isThing(words []word) bool {
	spoils := func(w word) bool { return w.isVerb() || w.hasTag("NNS", "NNPS", "CC", "CD", "PRP") }
	return isFullPhrase(words) && !slices.ContainsFunc(words, spoils)
}

// isPossession holds for a noun before which "the" says as much as "my".
func isPossession(words []word) bool {
	return len(words) == 1 && words[0].isNoun() && words[0].hasLemma("account", "alarm", "app", "application", "appointment",
		"balance", "bill", "booking", "calendar", "car", "card", "cash", "code", "delivery", "deposit", "flight", "list",
		"money", "order", "package", "password", "payment", "phone", "pin", "playlist", "purchase", "refund", "reminder",
		"reservation", "statement", "subscription", "ticket", "timer", "top-up", "transaction", "transfer", "withdrawal")
}

// isNominal tells "the balance of my account" from "the weather like" and "the soup made of".
func isNominal(words []word) bool {
	isPredicate := func(w word) bool { return w.is("like", "worth", "going", "supposed") }
	return !words[len(words)-1].hasTag("IN", "TO", "VBG", "VBN", "VBD") && !slices.ContainsFunc(words, isPredicate)
}

func isAuxiliary(w word) bool {
	return w.is("am", "is", "are", "was", "were", "do", "does", "did", "have", "has", "had",
		"can", "could", "will", "would", "should", "shall", "may", "might", "must")
}

// isVerbPhrase goes by the lexicon too, since the words before a {vp} in a rule leave no doubt that a verb follows.
func isVerbPhrase(words []word) bool {
	first := words[0]
	isKnown := wordnet.Embedded().Uses(first.form, syntax.Verb) >= 0
	return !first.fixed && first.form == first.lemma && (first.tag == "VB" || (isKnown && first.hasTag("VBP", "NN")))
}

// isAction holds for a verb phrase that someone can set out to do.
func isAction(words []word) bool {
	isGoAbout := words[0].is("go") && at(words, 1).is("about")
	isBare := len(words) == 1 && words[0].is("look", "sound", "feel", "help")
	return isVerbPhrase(words) && !isGoAbout && !isBare && !words[0].hasLemma("be", "have", "know", "need", "want", "like", "love", "hate", "seem",
		"think", "believe", "mean", "cost", "expect", "understand", "wish", "hope", "guess", "mind", "thank", "stand", "wait", "feel")
}

func isCommand(words []word) bool {
	isVerb := words[0].isVerb() && wordnet.Embedded().Uses(words[0].form, syntax.Verb) >= 0
	return isAction(words) && isVerb && !words[0].is("do", "let", "please", "got", "lost") && len(words) > 1 &&
		!slices.ContainsFunc(words, func(w word) bool { return w.is("please") }) && !isFinite(words[1])
}

// isFavour tells "can you book a table" from "can you eat raw eggs".
func isFavour(words []word) bool {
	isOwn := func(w word) bool { return w.is("me", "my", "us", "our") }
	isTask := words[0].is("add", "book", "call", "cancel", "change", "check", "create", "delete", "explain", "find", "fix", "get",
		"give", "help", "list", "look", "open", "order", "play", "put", "rate", "remove", "repeat", "reserve", "schedule",
		"search", "send", "set", "show", "start", "stop", "suggest", "switch", "tell", "translate", "turn", "update")
	return isCommand(words) && !words[0].is("hear", "see", "love") && (isTask || slices.ContainsFunc(words, isOwn))
}

// hasOneVerb reports whether a phrase has no second verb that would have to change its form with the first.
func hasOneVerb(words []word) bool {
	conjunction := slices.IndexFunc(words, func(w word) bool { return w.tag == "CC" || w.is(",", "then") })
	return conjunction < 0 || !slices.ContainsFunc(words[conjunction:], word.isVerb)
}

func formOfAction(tags ...string) func([]word) []word {
	return func(words []word) []word {
		if !words[0].hasTag(tags...) || words[0].fixed || !hasOneVerb(words) {
			return nil
		}
		return only(isAction)(inflected(words, "VB"))
	}
}

func actionAs(tag string) func([]word) []word {
	return func(words []word) []word {
		if !isAction(words) || !hasOneVerb(words) {
			return nil
		}
		return inflected(words, tag)
	}
}

func isFinite(w word) bool { return w.hasTag("VBZ", "VBP", "VBD", "MD") }

// isStatement holds for a subject and a finite verb, with all that follows.
func isStatement(words []word) bool {
	for end := 1; end < len(words); end++ {
		hasVerb := isFinite(words[end]) || (words[end].tag == "RB" && isFinite(at(words, end+1)))
		if hasVerb && isNounPhrase(words[:end]) && !isQuestionWord(words[0]) {
			return true
		}
	}
	return false
}

// isFact holds for a statement about something other than the speaker and the listener, or their opinions.
func isFact(words []word) bool {
	isOpinion := func(w word) bool {
		return w.tag == "MD" && !w.is("will") || w.hasLemma("seem", "look", "appear", "think", "deserve", "worth", "say")
	}
	return isStatement(words) && !words[0].is("i", "we", "you") && !slices.ContainsFunc(words, isOpinion)
}

// isMainClause holds for a clause that a following "if" or "when" clause qualifies, and does not complete.
func isMainClause(words []word) bool {
	takesClause := func(w word) bool {
		return w.hasLemma("know", "tell", "ask", "see", "check", "wonder", "sure", "find", "say", "show", "remember",
			"confirm", "explain", "idea", "look", "curious", "long", "if", "when", "but", "and", ",", "even", "as", "only")
	}
	isClause := isStatement(words) || startsQuestion(words) || isCommand(words)
	return isClause && len(words) > 2 && !slices.ContainsFunc(words, takesClause)
}
