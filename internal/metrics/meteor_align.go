package metrics

import (
	"cmp"
	"slices"
)

// meteorBeam is the number of partial alignments that Meteor keeps.
const meteorBeam = 40

// link joins a word of the output to one of the reference.
type link struct {
	given, wanted int32
	stage         stage
}

// alignment covers the reference up to some word. It shares its earlier links with others.
type alignment struct {
	links *linkList
	gain  int   // the links that count towards coverage
	ends  int   // the chunks that are closed
	shift int   // the distance that breaks ties
	next  int32 // the output's word that would continue the open chunk; -1 if none is open
}

type linkList struct {
	link
	earlier *linkList
}

// with returns the alignment with one more link.
func (a alignment) with(l link) alignment {
	if l.given != a.next {
		a = a.closed()
	}
	if l.stage == exactStage {
		a.gain++
	}
	a.links = &linkList{l, a.links}
	a.next = l.given + 1
	return a
}

// closed returns the alignment with its open chunk ended.
func (a alignment) closed() alignment {
	if a.next >= 0 {
		a.ends++
		a.next = -1
	}
	return a
}

func (l link) length() int { return int(max(l.given-l.wanted, l.wanted-l.given)) }

// align links words one to one, by a beam search along the reference. It follows what Meteor's
// program does, where that differs from the paper, since published scores come from the program:
//
//   - A link that has no rival is always taken.
//   - Among rivals only exact links count as coverage, so the others are taken only where they
//     add no chunk.
//   - A rival's distance is charged to the choices that come after it, and not to itself.
func align(given, wanted []meteorWord) (links []link, chunks int) {
	// options holds the possible links of each word of the reference, and claims counts those of each of the output.
	options := make([][]link, len(wanted))
	claims := make([]int, len(given))
	for j := range wanted {
		for s := range stage(len(stageWeights)) {
			for i := range given {
				if given[i].matches(&wanted[j], s) {
					options[j] = append(options[j], link{int32(i), int32(j), s})
					claims[i]++
				}
			}
		}
	}
	beam := []alignment{{next: -1}}
	var extended []alignment
	used := make([]bool, len(given))
	for _, rivals := range options {
		extended = extended[:0]
		for _, a := range beam {
			if len(rivals) == 1 && claims[rivals[0].given] == 1 {
				a.shift += rivals[0].length()
				extended = append(extended, a.with(rivals[0]))
				continue
			}
			clear(used)
			for l := a.links; l != nil; l = l.earlier {
				used[l.given] = true
			}
			for _, l := range rivals {
				if !used[l.given] {
					extended = append(extended, a.with(l))
					a.shift += l.length()
				}
			}
			extended = append(extended, a.closed())
		}
		slices.SortStableFunc(extended, betterAlignment)
		beam = append(beam[:0], extended[:min(len(extended), meteorBeam)]...)
	}
	for i := range beam {
		beam[i] = beam[i].closed()
	}
	best := slices.MinFunc(beam, betterAlignment)
	for l := best.links; l != nil; l = l.earlier {
		links = append(links, l.link)
	}
	return links, best.ends
}

func betterAlignment(a, b alignment) int {
	return cmp.Or(b.gain-a.gain, a.ends-b.ends, a.shift-b.shift)
}
