// Package tagset says what Chinese tags stand for. There are two sets: that of the segmenter's
// dictionary, in lower case, and that of the Chinese Treebank, which trees bring.
package tagset

import "strings"

// Kind is the class of the words that have a tag.
type Kind uint8

// The kinds, each with the number of its syntax.Class. The first is that of function words, and of tags that are
// not Chinese.
const (
	Function Kind = iota
	Noun
	Verb
	Adjective
	Adverb
	Name
	Number
)

// KindOf returns the kind of a Chinese tag.
func KindOf(tag string) Kind { return kinds[tag] }

var kinds = func() map[string]Kind {
	kinds := map[string]Kind{}
	for kind, tags := range [...]string{
		Noun:      "n ng an j s t tg g zg eng NN NT",
		Verb:      "v vd vg vi vn vq i l VV VC VE",
		Adjective: "a ad ag b z JJ VA",
		Adverb:    "d df dg AD",
		Name:      "nr nrfg nrt ns nt nz NR",
		Number:    "m mg mq CD OD",
	} {
		for tag := range strings.FieldsSeq(tags) {
			kinds[tag] = Kind(kind)
		}
	}
	return kinds
}()

// Treebank lists the tags of the Chinese Treebank, with spaces between them.
const Treebank = `AD AS BA CC CD CS DEC DEG DER DEV DT EM ETC FW IC IJ JJ LB LC M MSP NN NOI NR NT OD ON P PN PU
	SB SP URL VA VC VE VV`
