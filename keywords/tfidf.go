package keywords

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// Frequencies counts the documents that each content word occurs in. The zero value has counted
// none. Parts of a corpus can be counted apart and merged in any order. Once counting is over it is
// safe for concurrent use.
type Frequencies struct {
	documents int
	counts    map[string]int // by the word in lower case
}

// Add counts one sentence as a document.
func (f *Frequencies) Add(tokens []syntax.Token) {
	if f.counts == nil {
		f.counts = map[string]int{}
	}
	f.documents++
	for i := range tokens {
		if !isContent(&tokens[i]) {
			continue
		}
		word := tokens[i].Text
		isRepeat := func(t syntax.Token) bool { return sameWord(t.Text, word) && isContent(&t) }
		if !slices.ContainsFunc(tokens[:i], isRepeat) {
			// A map keeps the key of its last write, which must not pin the text that it was cut from.
			f.counts[strings.Clone(strings.ToLower(word))]++
		}
	}
}

// Merge adds the documents that other has counted.
func (f *Frequencies) Merge(other *Frequencies) {
	f.documents += other.documents
	if f.counts == nil {
		f.counts = make(map[string]int, len(other.counts))
	}
	for word, n := range other.counts {
		f.counts[word] += n
	}
}

// TFIDF returns the best candidates by their count times 1 + ln((1+N) / (1+n)), where n of the N
// documents hold the word. That is scikit-learn's smoothed weight, finite for an unseen word.
func (f *Frequencies) TFIDF(candidates []Candidate) []Keyword {
	scored := make([]Keyword, len(candidates))
	for i, c := range candidates {
		idf := 1 + logarithm(float64(1+f.documents)/float64(1+f.counts[strings.ToLower(c.Word)]))
		scored[i] = Keyword{Word: c.Word, Score: float64(c.Count) * idf}
	}
	return top(scored)
}

// logarithm is ln(x) for a positive x, with the same bits on every CPU. math.Log does not promise
// that: it has assembly for some, and on others the compiler fuses its products and sums. A
// conversion to float64 forbids fusing.
func logarithm(x float64) float64 {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	// ln(m) = 2 artanh(s), and s² < 0.03, so eleven terms of the series reach the last bit.
	s := (m - 1) / (m + 1)
	square, sum := float64(s*s), 0.0
	for n := 21.0; n > 0; n -= 2 {
		sum = float64(sum*square) + 2/n
	}
	return float64(s*sum) + float64(float64(exponent)*math.Ln2)
}

const frequenciesVersion = 1

// MarshalBinary returns the same bytes for the same counts. As uvarints they hold the format's
// version, the documents and the number of words, then each word in order: its count, its length
// and its bytes.
func (f *Frequencies) MarshalBinary() ([]byte, error) {
	data := binary.AppendUvarint([]byte{frequenciesVersion}, uint64(f.documents))
	data = binary.AppendUvarint(data, uint64(len(f.counts)))
	for _, word := range slices.Sorted(maps.Keys(f.counts)) {
		data = binary.AppendUvarint(data, uint64(f.counts[word]))
		data = append(binary.AppendUvarint(data, uint64(len(word))), word...)
	}
	return data, nil
}

// UnmarshalBinary replaces the counts by those that MarshalBinary wrote.
func (f *Frequencies) UnmarshalBinary(data []byte) error {
	at, whole := 0, true
	number := func(most int) int {
		n, size := binary.Uvarint(data[at:])
		if size <= 0 || n > uint64(most) {
			whole = false
			return 0
		}
		at += size
		return int(n)
	}
	if version := number(math.MaxInt); whole && version != frequenciesVersion {
		return fmt.Errorf("document frequencies have format version %d, and this phrasemill reads version %d",
			version, frequenciesVersion)
	}
	documents := number(math.MaxInt - 1)
	words := number(len(data))
	text := string(data)
	counts := make(map[string]int, words)
	for range words {
		count := number(documents)
		length := number(len(data))
		whole = whole && length <= len(data)-at
		if !whole {
			break
		}
		counts[text[at:at+length]] = count
		at += length
	}
	if !whole || at != len(data) {
		return errors.New("document frequencies are cut off or damaged")
	}
	f.documents, f.counts = documents, counts
	return nil
}
