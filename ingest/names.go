package ingest

import (
	"slices"
	"strings"
	"unicode"
)

// nameKey is a column's name without case, spaces and punctuation.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// These are the known names, as nameKey gives them.
var (
	// pairNames go together, the source first. The first pair that a header holds wins.
	pairNames = strings.Fields(`question1 question2  sentence1 sentence2  1string 2string  source target
		text1 text2  texta textb  sentencea sentenceb  questiona questionb  sent1 sent2  s1 s2  q1 q2
		string1 string2  query1 query2  phrase1 phrase2  paraphrase1 paraphrase2  anchor positive
		questionstext0 questionstext1  句子1 句子2  问题1 问题2`)

	// otherNames combine freely, but a role must have one candidate: beside "ref", "tgt" is the
	// exemplar in some releases.
	otherNames = [roles][]string{
		source: strings.Fields(`source src sourcetext sourcesentence srctext input inputtext original
			originaltext originalsentence originalquestion text sentence question 原句 原文`),
		target: strings.Fields(`target tgt trg targettext targetsentence tgttext ref reference output
			outputtext paraphrase paraphrased paraphrasedtext paraphrasetext paraphrasedsentence para
			paraphrasedquestion rephrased rewritten rewrite 复述 改写`),
		exemplar:   strings.Fields(`exemplar exemplartext exemplarsentence`),
		label:      strings.Fields(`label isduplicate isparaphrase labels goldlabel duplicate 标签`),
		score:      strings.Fields(`score similarity similarityscore parascore paraphrasescore relatednessscore sim`),
		sourceTree: strings.Fields(`sourcetree srctree sourceparse srcparse`),
		targetTree: strings.Fields(`targettree tgttree reftree targetparse tgtparse refparse`),
	}

	// listNames give the target only where none of otherNames does.
	listNames = strings.Fields(`paraphrases targets references refs outputs rewrites variants alternatives`)

	// retrievalNames are pairs that count only where no other names give one, since "pos" may be a part of speech.
	retrievalNames = strings.Fields(`query pos  query positive  query positives  anchor positives  anchor pos
		query paraphrase  query paraphrases`)

	// groupNames go together, the group first.
	groupNames = strings.Fields(`group sentence  paraphrasesetid paraphrase  imageid caption`)

	chatNames = strings.Fields(`messages conversations conversation`)
)

// headerNames finds the columns of a name by its key.
type headerNames map[string][]int

func (h headerNames) anyOf(names []string) []int {
	var found []int
	for _, name := range names {
		found = append(found, h[name]...)
	}
	return found
}

// firstPair returns the columns of the first two names that go together and are both in the header.
func (h headerNames) firstPair(names []string) (first, second []int) {
	for pair := range slices.Chunk(names, 2) {
		if h[pair[0]] != nil && h[pair[1]] != nil {
			return h[pair[0]], h[pair[1]]
		}
	}
	return nil, nil
}

// recognise returns the roles that a header's names give, and whether it has the names that pairs need. If it has
// too many, those roles stay absent. Only a column for which holdsText is true can be a source or a target.
func recognise(header []string, holdsText func(column int) bool) (found binding, known bool) {
	all := headerNames{}
	text := headerNames{}
	for i, name := range header {
		key := nameKey(name)
		all[key] = append(all[key], i)
		if holdsText(i) {
			text[key] = append(text[key], i)
		}
	}
	var candidates [roles][]int
	for role, names := range otherNames {
		candidates[role] = all.anyOf(names)
	}
	if all["1string"] != nil {
		// Only in MRPC is "Quality" the label.
		candidates[label] = append(candidates[label], all["quality"]...)
	}
	found = noBinding
	candidates[source], candidates[target], found.moreTargets = text.sides(header)
	known = candidates[source] != nil && candidates[target] != nil
	groups, sentences := all.firstPair(groupNames)
	if !known && len(groups) == 1 && len(sentences) == 1 {
		candidates = [roles][]int{label: candidates[label], score: candidates[score]}
		candidates[group] = groups
		candidates[sentence] = sentences
		known = true
	}
	for role, places := range candidates {
		if len(places) == 1 || (len(places) > 1 && role > target) {
			found.columns[role] = places[0]
		}
	}
	return found, known
}

// sides returns the candidates for the source and for the target, and the numbered targets after the first.
func (h headerNames) sides(header []string) (sources, targets, more []int) {
	sources = h.anyOf(otherNames[source])
	targets = h.anyOf(otherNames[target])
	if sources == nil && h["paraphrase"] != nil {
		// ParaNMT and ParaBank call the original sentence the reference.
		sources = h["reference"]
		targets = h["paraphrase"]
	}
	first, second := h.firstPair(pairNames)
	numbered := h.numberedTargets(header)
	// Beside an original, paraphrase1 and paraphrase2 are no pair. But a target outranks ref1 and ref2.
	outranks := func(column int) bool { return !slices.Contains(numbered, column) }
	outranked := slices.ContainsFunc(targets, outranks) || slices.ContainsFunc(second, outranks)
	if len(sources) == 1 && numbered != nil && !outranked {
		return sources, numbered[:1], numbered[1:]
	}
	if targets == nil {
		targets = h.anyOf(listNames)
	}
	if first == nil && (sources == nil || targets == nil) {
		first, second = h.firstPair(retrievalNames)
	}
	if first != nil {
		return first, second, nil
	}
	return sources, targets, nil
}

// numberedTargets returns the first series of columns such as paraphrase1 and paraphrase2, in the header's order.
// One of the series may lack its number.
func (h headerNames) numberedTargets(header []string) []int {
	series := map[string][]int{}
	for key, places := range h {
		stem := strings.TrimRight(key, "0123456789")
		series[stem] = append(series[stem], places...)
	}
	for _, stem := range slices.Concat(otherNames[target], listNames, []string{"variant", "alternative"}) {
		// JSON and Parquet give the items of a list numbered columns beside the list's own.
		isList := h[stem] != nil && slices.Contains(header, header[h[stem][0]]+".0")
		if len(series[stem]) > len(h[stem]) && !isList {
			return slices.Sorted(slices.Values(series[stem]))
		}
	}
	return nil
}

// chatColumn returns the column whose name says that it holds chats, or absent.
func chatColumn(header []string) int {
	return slices.IndexFunc(header, func(name string) bool {
		return slices.Contains(chatNames, strings.ToLower(strings.TrimSpace(name)))
	})
}

func isKnownName(name string) bool {
	key := nameKey(name)
	return slices.Contains(pairNames, key) || slices.Contains(slices.Concat(otherNames[:]...), key)
}

func anyColumn(int) bool { return true }

// isKnownHeader reports whether names say where the sentences are, by themselves or with the user's help.
func (c *Corpus) isKnownHeader(names []string) bool {
	_, known := recognise(names, anyColumn)
	return known || c.spec.namedIn(names)
}
