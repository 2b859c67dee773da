package prepare

import (
	"sync"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
)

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

// memoOfChangedChunks starts a memo with the sentences of the last run's chunks that this run lacks. Most of them
// are in its new chunks, so rows are not parsed again just because their neighbours changed.
func memoOfChangedChunks(job *Job, store Cache) *memo {
	known := new(memo)
	if job.LastRun.Program != Program() || job.LastRun.Parser != job.Fingerprints.Parser {
		return known
	}
	unchanged := map[cache.Key]bool{}
	for _, c := range job.Chunks {
		unchanged[c.ParseKey] = true
	}
	for _, key := range job.LastRun.Parses {
		if unchanged[key] || known.lastRun.bytes >= 2*generationBytes {
			continue
		}
		artifact, _ := store.Get(key)
		for d := decoderOf(artifact); d.more(); {
			for range 3 {
				known.lastRun.add(d.text())
			}
			d.text() // This skips the pair's problem.
		}
	}
	return known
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
