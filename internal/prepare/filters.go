package prepare

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/shard"
)

// filters lists the filters in the order in which a row meets them. To add one, write it in this file and list it
// here. Its reason also needs a count in shard.Counts and a line in package reasons, from which the summary, the
// report, diff and verify take it.
func (s *screening) filters(indexOnly bool) []filter {
	if indexOnly {
		return []filter{unparsedSentences(), s.repeatedSentences()}
	}
	return []filter{unparsed(), s.leaked(), identical(), s.duplicates()}
}

// filter is one reason to leave a row out.
type filter struct {
	reason string
	// refuse returns the cause in words if the row is to be left out, and else "".
	refuse func(*candidate) string
	// remember is told of each kept row. It is nil for a filter that judges each row by itself.
	remember func(*candidate)
}

// candidate is a row that is being screened.
type candidate struct {
	*parsedPair
	origin origin
	split  string
}

// screening is what the filters of one run share. They compare sentences by 128-bit hashes, and hold no text.
type screening struct {
	config    *Config
	inputs    []*input
	heldOut   map[xxh3.Uint128]origin // the sentences of the dev and test splits
	keptLeaks int
}

// where returns a row's file and line.
func (s *screening) where(row origin) string {
	return fmt.Sprintf("%s:%d", s.inputs[row.input].name(), row.line)
}

var sideNames = [2]string{"source", "target"}

func (p *parsedPair) sides() [2]*sentence { return [2]*sentence{&p.source, &p.target} }

func unparsed() filter {
	return filter{reason: shard.ReasonRejected, refuse: func(row *candidate) string { return row.problem }}
}

func (s *screening) leaked() filter {
	refuse := func(row *candidate) string {
		for i, side := range row.sides() {
			other, ok := s.heldOut[side.identity]
			if !ok {
				continue
			}
			if s.config.Leaks == leaksKeep {
				s.keptLeaks++
				return ""
			}
			return fmt.Sprintf("the %s is the same as a sentence of the %s split, at %s",
				sideNames[i], s.inputs[other.input].split, s.where(other))
		}
		return ""
	}
	remember := func(row *candidate) {
		if row.split == shard.Train {
			return
		}
		for _, side := range row.sides() {
			if _, ok := s.heldOut[side.identity]; !ok {
				s.heldOut[side.identity] = row.origin
			}
		}
	}
	return filter{shard.ReasonLeaked, refuse, remember}
}

func identical() filter {
	return filter{reason: shard.ReasonIdentical, refuse: func(row *candidate) string {
		if row.source.identity == row.target.identity {
			return "the source and the target are the same sentence"
		}
		return ""
	}}
}

func (s *screening) duplicates() filter {
	return s.repeats("the pair is the same as that at ", func(row *candidate) xxh3.Uint128 {
		source := row.source.identity.Bytes()
		target := row.target.identity.Bytes()
		return xxh3.Hash128(append(source[:], target[:]...))
	})
}

// repeats refuses a row that has the hash of an earlier kept training row.
func (s *screening) repeats(cause string, hash func(*candidate) xxh3.Uint128) filter {
	seen := map[xxh3.Uint128]origin{}
	refuse := func(row *candidate) string {
		if first, ok := seen[hash(row)]; ok {
			return cause + s.where(first)
		}
		return ""
	}
	remember := func(row *candidate) {
		if row.split == shard.Train {
			seen[hash(row)] = row.origin
		}
	}
	return filter{shard.ReasonDuplicate, refuse, remember}
}

// unparsedSentences is unparsed for plain sentences, which have no sides to name.
func unparsedSentences() filter {
	return filter{reason: shard.ReasonRejected, refuse: func(row *candidate) string {
		return strings.TrimPrefix(row.problem, "source: ")
	}}
}

// repeatedSentences compares plain sentences as written, as the dictionary does.
func (s *screening) repeatedSentences() filter {
	return s.repeats("the sentence repeats that at ", func(row *candidate) xxh3.Uint128 {
		return xxh3.HashString128(row.source.text)
	})
}
