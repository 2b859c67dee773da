package english

import "strings"

// stopWords maps each stop word to its lemma. They are the closed classes of English, and the
// adverbs that only link, point or grade. A word is one whatever its tag or letter case, so that
// a tagger's slip cannot make it a keyword.
var stopWords = func() map[string]string {
	lemmas := map[string]string{}
	for word := range wordSet(determiners + pronouns + prepositions + conjunctions + modals + adverbs + contractions) {
		lemmas[word] = word
	}
	for lemma, forms := range map[string]string{
		"be":   "be am is are was were been being 'm 're",
		"have": "have has had having 've",
		"do":   "do does did done doing",
		"will": "'ll",
		"not":  "n't nt",
		"them": "'em",
	} {
		for form := range strings.FieldsSeq(forms) {
			lemmas[form] = lemma
		}
	}
	return lemmas
}()

const (
	determiners = ` a an the this that these those each every either neither some any no all both half few fewer
		less least many much more most several enough such other others another own same one ones`
	pronouns = ` i me my mine myself we us our ours ourselves you your yours yourself yourselves u ur he him his
		himself she her hers herself it its itself they them their theirs themselves oneself someone somebody
		something anyone anybody anything everyone everybody everything nobody none nothing who whom whose what
		which whoever whatever whichever`
	prepositions = ` about above across after against along amid among amongst around as at before behind below
		beneath beside besides between beyond by despite down during except for from in inside into of off on onto
		out outside over per since than through throughout till to toward towards under until unto up upon versus
		via vs vs. with within without`
	conjunctions = ` and or but nor so yet if unless because although though while whilst whereas whether when
		whenever where wherever why how however whereby wherein 'cause 'til 'n 'n'`
	modals  = ` can cannot could may might must ought shall should will would`
	adverbs = ` not never ever always often sometimes again already still now then once here there somewhere
		anywhere everywhere nowhere elsewhere somehow anyway also too very quite rather just only even almost else
		thus hence therefore otherwise instead moreover furthermore nevertheless meanwhile perhaps indeed etc etc.
		e.g e.g. i.e i.e. yes oh please`
	contractions = ` 's 'd s t d m ll re ve dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt
		shouldnt hasnt havent hadnt aint im ive youre thats whats`
)

// stopLemma returns the lemma of a lower-cased word, if it is a stop word.
func stopLemma(word, tag string) (string, bool) {
	if word == "'s" && tag == "VBZ" {
		return "be", true
	}
	lemma, ok := stopWords[word]
	if !ok && (!isWordRune(rune(word[0])) || !isWordRune(rune(word[len(word)-1]))) {
		// Other tokenizers leave marks on words: "'the", "-i", "it.".
		lemma, ok = stopWords[strings.Trim(word, "'`-–—.…*_")]
	}
	return lemma, ok
}
