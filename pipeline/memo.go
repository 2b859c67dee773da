package pipeline

import "sync"

// maxMemoBytes holds about 400,000 short sentences.
const maxMemoBytes = 256 << 20

// memo remembers what the parser made of sentences, since corpora repeat them across chunks. Once
// full it takes no more: the sentences that recur most are likely to have come early.
type memo struct {
	mu     sync.RWMutex
	byText map[string]string
	bytes  int
}

// get returns the encoded sentence of a text, or "".
func (m *memo) get(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.byText[text]
}

// add takes an encoded sentence, unless its tree is imported.
func (m *memo) add(encoded string) {
	s := decodeSentence(encoded)
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.text == "" || s.imported || m.bytes >= maxMemoBytes {
		return
	}
	if m.byText == nil {
		m.byText = map[string]string{}
	}
	m.byText[s.text] = encoded
	m.bytes += len(encoded)
}

func (m *memo) full() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.bytes >= maxMemoBytes
}
