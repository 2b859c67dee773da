package ingest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// headerRows is how far down a header may lie, below titles and export details.
const headerRows = 30

// nameKey is a column's name without case, spaces and punctuation.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// The known names, as nameKey gives them.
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
)

// recognise returns the roles that a header's names give, and whether it has names for both sides
// of a pair. If it has too many, the sides stay absent.
func recognise(header []string) (found columns, known bool) {
	places := map[string][]int{}
	for i, name := range header {
		key := nameKey(name)
		places[key] = append(places[key], i)
	}
	var candidates [roles][]int
	for r, names := range otherNames {
		for _, name := range names {
			candidates[r] = append(candidates[r], places[name]...)
		}
	}
	if candidates[source] == nil && places["paraphrase"] != nil {
		// ParaNMT and ParaBank call the original sentence the reference.
		candidates[source], candidates[target] = places["reference"], places["paraphrase"]
	}
	for pair := range slices.Chunk(pairNames, 2) {
		if places[pair[0]] != nil && places[pair[1]] != nil {
			candidates[source], candidates[target] = places[pair[0]], places[pair[1]]
			break
		}
	}
	if places["1string"] != nil {
		// Only in MRPC is "Quality" the label.
		candidates[label] = append(candidates[label], places["quality"]...)
	}
	found = noColumns
	for r, places := range candidates {
		if len(places) == 1 || (len(places) > 1 && r > target) {
			found[r] = places[0]
		}
	}
	return found, candidates[source] != nil && candidates[target] != nil
}

// tableStart is where a table's names and rows are among its first records.
type tableStart struct {
	header      []string // nil if there is none
	line        int      // of the header
	known       bool     // by its names, not by its looks
	width       int      // without spare empty columns
	body        []record
	headerIndex int
}

func (c *Corpus) isKnownHeader(names []string) bool {
	_, known := recognise(names)
	return known || c.spec.namedIn(names)
}

func (c *Corpus) findHeader(sample []record) tableStart {
	for i, r := range sample[:min(len(sample), headerRows)] {
		if c.isKnownHeader(r.cells) {
			start := startAt(r, sample[i+1:], true)
			start.headerIndex = i
			return start
		}
	}
	usual := usualWidth(sample)
	whole := slices.DeleteFunc(slices.Clone(sample), func(r record) bool { return len(r.cells) != usual })
	width := 0
	for _, r := range whole {
		width = max(width, filledWidth(r.cells))
	}
	for i, r := range whole[:min(len(whole), headerRows)] {
		if filledCount(r.cells) < 2 {
			continue
		}
		if looksLikeHeader(r.cells, whole[i+1:]) {
			start := startAt(r, whole[i+1:], false)
			start.headerIndex = slices.IndexFunc(sample, func(s record) bool { return slices.Equal(s.cells, r.cells) })
			return start
		}
		break
	}
	return tableStart{headerIndex: absent, width: width, body: whole}
}

func startAt(r record, body []record, known bool) tableStart {
	s := tableStart{line: r.line, known: known, body: body}
	for _, name := range r.cells {
		s.header = append(s.header, strings.TrimSpace(name))
	}
	// R writes row numbers without a name for their column.
	if len(body) > 0 && r.raw != "" && !slices.ContainsFunc(body, func(b record) bool {
		return filledWidth(b.cells) != len(r.cells)+1 || kindOfCell(b.cells[0]) > wholeNumbers
	}) && strings.HasPrefix(r.raw, `"`) {
		s.header = slices.Insert(s.header, 0, "")
	}
	// A column without a name is spare only if it is empty.
	s.width = filledWidth(s.header)
	for i := s.width; i < len(s.header); i++ {
		filled := 0
		for _, b := range body {
			if len(b.cells) == len(s.header) && !isBlank(b.cells[i]) {
				filled++
			}
		}
		if filled*2 > len(body) {
			s.width = i + 1
		}
	}
	s.header = s.header[:s.width]
	return s
}

var (
	plainName = regexp.MustCompile(`^[#\pL][\pL\pN_.#-]{0,30}( [\pL\pN_#-]{1,20}){0,2}$`)
	codeName  = regexp.MustCompile(`^[A-Za-z]+(_[A-Za-z0-9_]+|[12])$`)
)

// looksLikeHeader judges unknown names. Short words alone are no proof, since "null,zero" is a pair.
func looksLikeHeader(cells []string, body []record) bool {
	if isNumbering(cells) {
		return true
	}
	proof := 0
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if cell == "" {
			continue
		}
		if !plainName.MatchString(cell) || strings.HasSuffix(cell, ".") || kindOfCell(cell) == labels {
			return false
		}
		key := nameKey(cell)
		known := slices.Contains(pairNames, key) || slices.ContainsFunc(otherNames[:], func(names []string) bool { return slices.Contains(names, key) })
		switch kind := kindOfColumn(body, i); {
		case kind != nothing && kind != sentences:
			proof += 2
		case known || codeName.MatchString(cell):
			if proof++; len(body) > 0 && !slices.ContainsFunc(body, func(r record) bool { return plainWord(r.cells[i]) }) {
				proof++
			}
		}
	}
	return proof >= 2
}

func plainWord(cell string) bool {
	cell = strings.TrimSpace(cell)
	return isASCII(cell) && !strings.Contains(cell, " ") && plainName.MatchString(cell)
}

// isNumbering finds the names 0, 1, 2 that pandas gives to columns without any.
func isNumbering(cells []string) bool {
	if len(cells) > 0 && cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 1
}

// usualWidth returns the commonest number of cells above one, and of two such the earlier.
func usualWidth(sample []record) int {
	counts := map[int]int{}
	for _, r := range sample {
		counts[len(r.cells)]++
	}
	usual := 1
	for _, r := range sample {
		if n := len(r.cells); n > 1 && (usual == 1 || counts[n] > counts[usual]) {
			usual = n
		}
	}
	return usual
}

func filledCount(cells []string) int {
	n := 0
	for _, cell := range cells {
		if !isBlank(cell) {
			n++
		}
	}
	return n
}
