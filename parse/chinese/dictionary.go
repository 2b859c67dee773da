// Package chinese cuts Chinese text into words with gse, and gives each its tag and word class. The
// dictionary, of simplified and traditional words, is embedded, and is unpacked when first needed.
package chinese

import (
	"crypto/sha256"
	_ "embed" // for the dictionary
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-ego/gse"
	"github.com/klauspost/compress/zstd"
)

// revision must rise when the code gives any text other tokens or tags, since indexes store them.
const revision = 1

//go:generate go run ./makedictionary dictionary.zst

// packed has a word, its count and its tag on each line. Its terms are in the file LICENSE.
//
//go:embed dictionary.zst
var packed []byte

// Fingerprint names the dictionary and the rules. Equal fingerprints promise equal tokens and tags.
func Fingerprint() string { return fingerprint() }

var fingerprint = sync.OnceValue(func() string {
	sum := sha256.Sum256(slices.Concat(packed, []byte(stopWordList+correctionList)))
	return fmt.Sprintf("gse-%d-%x", revision, sum[:8])
})

// The segmenter is only read once it is loaded. Its type must stay out of interfaces and type
// arguments, or the linker keeps all its methods, and with them 32 MB of gse's own dictionaries.
var (
	segmenter gse.Segmenter
	loading   sync.Once
)

func cutWords(text string) []string {
	loading.Do(mustLoad)
	return segmenter.CutDAG(text)
}

// lookUp returns the dictionary's tag of a lower-cased word, or "".
func lookUp(word string) string {
	loading.Do(mustLoad)
	_, tag, _ := segmenter.Find(word)
	return tag
}

func mustLoad() {
	if err := load(); err != nil {
		panic("the embedded Chinese dictionary is damaged: " + err.Error())
	}
}

// load adds the words one by one. gse's loaders also cut each word into its parts, which takes most
// of their time and serves only its search mode.
func load() error {
	data, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return err
	}
	text := string(data)
	segmenter.Dict = gse.NewDict()
	segmenter.Dict.Tokens = make([]gse.Token, 0, strings.Count(text, "\n"))
	segmenter.Init()
	for line := range strings.Lines(text) {
		word, rest, _ := strings.Cut(line[:len(line)-1], " ")
		number, tag, _ := strings.Cut(rest, " ")
		count, err := strconv.Atoi(number)
		if err != nil {
			return err
		}
		if err := segmenter.AddToken(word, float64(count), tag); err != nil {
			return err
		}
		// A token's characters serve the search mode too, and are most of its memory.
		segmenter.Dict.Tokens[segmenter.Dict.NumTokens()-1] = segmenter.ToToken("", float64(count), tag)
	}
	return nil
}
