package pipeline

import "sync"

// generationBytes holds about 200,000 short sentences.
const generationBytes = 128 << 20

// generation maps texts to their encoded sentences.
type generation struct {
	byText map[string]string
	bytes  int
}

// add takes an encoded sentence, unless it is imported.
func (g *generation) add(encoded string) {
	if s := decodeSentence(encoded); s.text != "" && !s.imported && g.byText[s.text] == "" {
		if g.byText == nil {
			g.byText = map[string]string{}
		}
		g.byText[s.text] = encoded
		g.bytes += len(encoded)
	}
}

// memo remembers what the parser made of sentences, since corpora repeat them across chunks. Its
// memory is bounded: when the young generation is full it replaces the old one.
type memo struct {
	lastRun generation // does not change once the memo is in use

	mu         sync.Mutex
	young, old generation
}

// get returns the encoded sentence of a text, or "".
func (m *memo) get(text string) string {
	if encoded := m.lastRun.byText[text]; encoded != "" {
		return encoded
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if encoded := m.young.byText[text]; encoded != "" {
		return encoded
	}
	return m.old.byText[text]
}

func (m *memo) add(encoded string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.young.bytes >= generationBytes {
		m.young, m.old = generation{}, m.young
	}
	m.young.add(encoded)
}
