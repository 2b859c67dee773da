package encoder

import (
	"context"
	"strings"
	"sync"
)

// memoFloats bounds a Memo at 256 MB. Common texts come early, so a full one just takes no more.
const memoFloats = 64 << 20

// Memo embeds texts that recur, such as words, once. It is safe for concurrent use.
type Memo struct {
	encoder *Encoder
	room    int // The memo takes this many vectors at most.

	mu      sync.RWMutex
	vectors map[string][]float32
}

// NewMemo returns an empty Memo. On a GPU it keeps nothing between calls: a vector's last bits may
// depend on its batch there, and so would depend on which call came first.
func (e *Encoder) NewMemo() *Memo {
	m := &Memo{encoder: e, vectors: map[string][]float32{}}
	if e.onCPU {
		m.room = memoFloats / e.Width()
	}
	return m
}

// Embed returns what Encoder.Embed does. The vectors are shared, and must not be changed.
func (m *Memo) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var missing []string
	m.mu.RLock()
	for i, text := range texts {
		vectors[i] = m.vectors[text]
		if vectors[i] == nil {
			missing = append(missing, text)
		}
	}
	m.mu.RUnlock()

	fresh, err := m.encoder.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, text := range texts {
		if vectors[i] != nil {
			continue
		}
		vectors[i], fresh = fresh[0], fresh[1:]
		if len(m.vectors) < m.room {
			// The text may be a part of a much larger string.
			m.vectors[strings.Clone(text)] = vectors[i]
		}
	}
	return vectors, nil
}
