package rewrite

import "slices"

func isQuestionWord(w word) bool { return w.is("what", "which", "who", "when", "where", "why", "how") }

func isSubjectPronoun(w word) bool { return w.is("i", "you", "he", "she", "it", "we", "they", "there") }

// questionPhrase returns the length of a phrase such as "how much money" at the start of the words, which may be 0.
func questionPhrase(words []word) int {
	if !isQuestionWord(words[0]) {
		return 0
	}
	end := 1
	for end < len(words) && !isAuxiliary(words[end]) && !words[end].isVerb() && !words[end].hasTag("PRP", "PRP$", "TO", "DT") {
		end++
	}
	return end
}

// startsQuestion reports whether the words have the order of a direct question.
func startsQuestion(words []word) bool {
	verb := questionPhrase(words)
	next := at(words, verb+1)
	if next.is("not") {
		next = at(words, verb+2)
	}
	return isAuxiliary(at(words, verb)) && (verb > 0 || isSubjectPronoun(next) || next.hasTag("PRP$", "DT"))
}

func isIndirectQuestion(words []word) bool {
	if len(words) < 3 || (!isQuestionWord(words[0]) && !words[0].is("if", "whether")) {
		return false
	}
	// People often keep the direct order after "tell me", but the result should not.
	reordered := indirect(words)
	return reordered == nil || slices.EqualFunc(reordered, words, func(a, b word) bool { return a.form == b.form })
}

// isNoAlert tells "tell me when it will rain" from "tell me when the laundry is done".
func isNoAlert(words []word) bool {
	isFuture := slices.ContainsFunc(words, func(w word) bool { return w.is("will", "going", "should", "can") })
	return isIndirectQuestion(words) && (isFuture || !words[0].is("if", "when"))
}

func asksForReason(words []word) bool {
	return words[0].is("why", "how") && !at(words, 1).hasTag("JJ", "RB")
}

// maxSubject bounds a subject that a verb may move behind.
const maxSubject = 7

// indirect returns a direct question in the order that it has after "tell me", or nil if the words are none.
func indirect(words []word) []word {
	length := questionPhrase(words)
	opener, verb := words[:length], at(words, length)
	switch {
	case length > 0 && verb.hasTag("VBZ", "VBP", "VBD") && !isAuxiliary(verb) && !words[0].is("when", "where", "why", "how"):
		return words // The question word is the subject, as in "what happened".
	case !isAuxiliary(verb) || verb.fixed || length+1 == len(words):
		return nil
	case length == 0:
		opener = []word{{text: "if", form: "if", fresh: true}}
	}
	auxiliary := words[length : length+1]
	if at(words, length+1).is("not") {
		auxiliary = words[length : length+2]
	}
	rest := words[length+len(auxiliary):]
	if len(rest) == 0 || (length == 0 && (len(auxiliary) > 1 || isRequest(verb, rest))) {
		return nil
	}
	if words[0].is("how", "what", "where") && len(auxiliary) == 1 && verb.is("do") && rest[0].is("i") && len(rest) > 1 &&
		isAction(rest[1:]) {
		return slices.Concat(opener, []word{{text: "to", form: "to", tag: "TO", fresh: true}}, rest[1:])
	}
	for end := min(len(rest), maxSubject); end > 0; end-- {
		subject, predicate := rest[:end], rest[end:]
		isDeterminer := end == 1 && subject[0].is("this", "that") && at(predicate, 0).isNoun()
		if isSubject(subject) && !isDeterminer && isPredicate(words[0], verb, predicate) {
			return slices.Concat(opener, subject, withAuxiliary(auxiliary, predicate))
		}
	}
	if length > 0 && rest[0].hasTag("VB", "VBN", "VBG", "JJ", "IN") && !words[0].is("when", "where", "why") {
		return words // The question phrase is the subject, as in "which cards are accepted".
	}
	return nil
}

// isRequest tells "can you help me" and "do you know the time" from questions that want a yes or a no.
func isRequest(auxiliary word, rest []word) bool {
	asks := auxiliary.is("can", "could", "would", "will") || at(rest, 1).hasLemma("know", "mind", "think", "able")
	return asks && rest[0].is("you", "someone", "somebody", "anyone")
}

func isSubject(words []word) bool {
	isClause := func(w word) bool { return w.isVerb() || w.hasTag("MD", "WDT", "WP", ",") }
	return (isNounPhrase(words) || isPronoun(words)) && !slices.ContainsFunc(words, isClause) &&
		(len(words) == 1 || !slices.ContainsFunc(words, isSubjectPronoun))
}

// isPredicate reports whether words can follow the subject of a question that starts with first.
func isPredicate(first, auxiliary word, words []word) bool {
	next := at(words, 0)
	if auxiliary.is("am", "is", "are", "was", "were") {
		if len(words) == 0 {
			return isQuestionWord(first) && !first.is("why")
		}
		// In "where is the card I ordered" the rest belongs to the subject.
		if isSubjectPronoun(next) || next.is("that", "which", "of", ",") {
			return false
		}
		if isQuestionWord(first) {
			return !next.isNoun()
		}
		return !next.is("to")
	}
	if next.tag == "RB" {
		words = words[1:]
	}
	return len(words) > 0 && !words[0].fixed && (isVerbPhrase(words) || (auxiliary.lemma == "have" && words[0].isVerb()))
}

// withAuxiliary puts the auxiliary before the predicate. A bare "do" only gives its tense to the verb.
func withAuxiliary(auxiliary, predicate []word) []word {
	tense := map[string]string{"do": "VBP", "does": "VBZ", "did": "VBD"}[auxiliary[0].form]
	if tense == "" || len(auxiliary) > 1 || predicate[0].is("not") {
		return slices.Concat(auxiliary, predicate)
	}
	verb := 0
	if predicate[0].tag == "RB" {
		verb = 1
	}
	return slices.Concat(predicate[:verb], inflected(predicate[verb:], tense))
}
