package seq2seq

// newPegasus makes the model of Zhang et al. (2020): a Transformer with Marian's sinusoids, which normalises what
// goes into each sublayer and what comes out of each stack.
func newPegasus(a *Architecture, config []byte) (family, error) {
	m, err := parseTransformer(a, config, "PegasusForConditionalGeneration")
	if err != nil {
		return nil, err
	}
	a.TokenIDs = TokenIDs{Vocabulary: 50265, Start: 0, End: 1, Pad: 0}
	a.LearningRate = 5e-5
	m.normsFirst = true
	_, err = m.placeBySinusoids(false)
	return m, err
}
