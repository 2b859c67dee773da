package modeldir

import "github.com/phrasemill/phrasemill/shard"

// ReadsWordsOf gives a model whose tokens are words what it needs to treat new sentences as the build did.
func (m *Model) ReadsWordsOf(*shard.Build) error {
	m.Recipe.Style.Lower, m.Recipe.Style.Tokenised = true, true
	return nil
}
