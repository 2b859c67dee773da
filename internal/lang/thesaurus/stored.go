package thesaurus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
)

// A stored thesaurus is a line "phrasemill-thesaurus VERSION KIND SHA256", then the content that the
// hash is of: WordNet's table, a list's lines with tabs, Cilin's lines of synonyms, a ranked table, a lexicon's lines, or
// other stored thesauri in a JSON list.
const (
	storedMagic   = "phrasemill-thesaurus "
	storedVersion = 1

	kindWordNet = "wordnet"
	kindList    = "list"
	kindCilin   = "cilin"
	kindEnglish = "english"
	kindChinese = "chinese"
	kindLexicon = "lexicon"
	kindMerged  = "merged"
)

// rulesVersion is part of every fingerprint. It must rise when the choice or the inflection of
// synonyms changes, or caches would keep the old ones.
const rulesVersion = 1

func fingerprint(kind, content string) string {
	return fmt.Sprintf("%s/%d/%.16x", kind, rulesVersion, sha256.Sum256([]byte(content)))
}

// IsEnglish reports whether a thesaurus is plainly one of English.
func IsEnglish(t Thesaurus) bool { return hasKind(t, kindEnglish, kindWordNet) }

// IsChinese reports whether a thesaurus is plainly one of Chinese.
func IsChinese(t Thesaurus) bool { return hasKind(t, kindChinese, kindCilin) }

// HoldsLexicon reports whether a thesaurus, which may be nil, has mined substitutions with their counts.
func HoldsLexicon(t Thesaurus) bool { return t != nil && hasKind(t, kindLexicon) }

func hasKind(t Thesaurus, kinds ...string) bool {
	if parts, ok := t.(merged); ok {
		return hasKind(parts[0], kinds...) || hasKind(parts[1], kinds...)
	}
	kind, _, _ := strings.Cut(t.Fingerprint(), "/")
	return slices.Contains(kinds, kind)
}

// Encode returns a thesaurus as one file. It fails with errors.ErrUnsupported for a thesaurus that this
// package did not make.
func Encode(thesaurus Thesaurus) ([]byte, error) {
	if parts, ok := thesaurus.(merged); ok {
		content, err := parts.encode()
		return withHeader(kindMerged, content), err
	}
	own, ok := thesaurus.(interface{ stored() (kind, content string) })
	if !ok {
		return nil, fmt.Errorf("storing a thesaurus of type %T: %w", thesaurus, errors.ErrUnsupported)
	}
	return withHeader(own.stored()), nil
}

func withHeader(kind, content string) []byte {
	return fmt.Appendf(nil, "%s%d %s %x\n%s", storedMagic, storedVersion, kind, sha256.Sum256([]byte(content)), content)
}

// Decode returns the thesaurus that Encode was given, with the same fingerprint.
func Decode(data []byte) (Thesaurus, error) {
	header, content, _ := strings.Cut(string(data), "\n")
	var version int
	var kind, sum string
	_, err := fmt.Sscanf(header, storedMagic+"%d %s %s", &version, &kind, &sum)
	switch {
	case version > storedVersion:
		return nil, fault.Inputf("the thesaurus has format version %d, "+
			"and the newest that this phrasemill reads is %d: upgrade phrasemill", version, storedVersion)
	case err != nil:
		return nil, fault.Inputf("it is not a thesaurus that phrasemill stored")
	case sum != fmt.Sprintf("%x", sha256.Sum256([]byte(content))):
		return nil, fault.Inputf("the stored thesaurus is damaged: it does not match its checksum")
	}
	switch kind {
	case kindWordNet:
		if table, ok := wordnet.Decode(content); ok {
			return &wordNet{table: table}, nil
		}
	case kindEnglish, kindChinese:
		return newRanked(kind, content), nil
	case kindLexicon:
		return decodeLexicon(content)
	case kindMerged:
		return decodeMerged(content)
	case kindCilin:
		return readText("the stored thesaurus", strings.NewReader(content), false)
	case kindList:
		entries := list{}
		for line := range strings.Lines(content) {
			words := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			entries[words[0]] = words[1:]
		}
		return entries, nil
	}
	return nil, fault.Inputf("this phrasemill cannot read a stored thesaurus of this kind (%.20q): upgrade phrasemill",
		kind)
}
