package synonyms

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/lang/wordnet"
)

// A stored thesaurus is a line "phrasemill-thesaurus VERSION KIND SHA256", then the content that the
// hash is of: WordNet's table, a list's lines with tabs, or Cilin's lines of synonyms in UTF-8.
const (
	storedMagic   = "phrasemill-thesaurus "
	storedVersion = 1

	kindWordNet = "wordnet"
	kindList    = "list"
	kindCilin   = "cilin"
)

// Encode returns a thesaurus as one file. It fails with errors.ErrUnsupported for a thesaurus that this
// package did not make.
func Encode(thesaurus Thesaurus) ([]byte, error) {
	own, ok := thesaurus.(interface{ stored() (kind, content string) })
	if !ok {
		return nil, fmt.Errorf("storing a thesaurus of type %T: %w", thesaurus, errors.ErrUnsupported)
	}
	kind, content := own.stored()
	sum := sha256.Sum256([]byte(content))
	return fmt.Appendf(nil, "%s%d %s %x\n%s", storedMagic, storedVersion, kind, sum, content), nil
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
