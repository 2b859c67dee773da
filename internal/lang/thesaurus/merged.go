package thesaurus

import (
	"encoding/json"
	"slices"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/syntax"
)

// Merge returns a thesaurus with the candidates of two, either of which may be nil.
func Merge(a, b Thesaurus) Thesaurus {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return merged{a, b}
}

type merged [2]Thesaurus

func (m merged) Synonyms(token syntax.Token) []string { return outOfContext(m, token) }

// candidates takes the two for independent witnesses, so a candidate that both have gains.
func (m merged) candidates(tokens []syntax.Token, at int) []Candidate {
	list, more := candidatesAt(m[0], tokens, at), candidatesAt(m[1], tokens, at)
	// The second knows nothing of the phrase that may have chosen the first's.
	if table, ok := m[0].(*ranked); len(more) == 0 || (ok && table.inPhrase(tokens, at)) {
		return list
	}
	list = slices.Clone(list)
	for _, c := range more {
		i := indexOf(list, c.Text)
		if i < 0 {
			list = append(list, c)
			continue
		}
		list[i].Fit = 1 - float64((1-list[i].Fit)*(1-c.Fit)) // The conversion keeps arm64 from fusing the two steps.
		list[i].Spare = list[i].Spare && c.Spare
	}
	Sort(list)
	return list
}

func (m merged) Fingerprint() string {
	return fingerprint(kindMerged, m[0].Fingerprint()+"\n"+m[1].Fingerprint())
}

func (m merged) encode() (_ string, err error) {
	var parts [2][]byte
	for i, part := range m {
		if parts[i], err = Encode(part); err != nil {
			return "", err
		}
	}
	content, err := json.Marshal(parts)
	return string(content), err
}

func decodeMerged(content string) (_ Thesaurus, err error) {
	var parts [2][]byte
	if err := json.Unmarshal([]byte(content), &parts); err != nil {
		return nil, fault.Inputf("the stored thesaurus is damaged: %w", err)
	}
	var m merged
	for i, part := range parts {
		if m[i], err = Decode(part); err != nil {
			return nil, err
		}
	}
	return m, nil
}
