package decode

import (
	"runtime"
	"strconv"
	"strings"
	"unicode"

	"github.com/phrasemill/phrasemill/internal/model/vocabulary"
	"github.com/phrasemill/phrasemill/internal/nn/ort"
)

// Options are the settings of Open.
type Options struct {
	// Tokens says which tokens are never generated, and how an output starts. If nil, each is a word.
	Tokens *vocabulary.Vocabulary
	Int8   bool
	// Workers is the number of batches that run at once, each on Runtime.Threads threads. If 0, they
	// fill the cores.
	Workers int
	Runtime ort.Options
}

// Decoder is a loaded model. It is safe for concurrent use.
type Decoder struct {
	rules
	network network
	// longest is the most tokens of an output, or 0 for no limit.
	longest int
	// busy holds an element for each worker that is at work.
	busy chan struct{}
}

func newDecoder(n network, start, end int64, size int, o Options) *Decoder {
	if o.Workers <= 0 {
		o.Workers = max(runtime.GOMAXPROCS(0)/max(o.Runtime.Threads, 1), 1)
	}
	d := &Decoder{network: n, busy: make(chan struct{}, o.Workers)}
	d.rules = rules{start: start, end: end, kinds: make([]Kind, size), pieces: make([]string, size)}
	if o.Tokens == nil {
		for id := range d.pieces {
			d.pieces[id] = " " + strconv.Itoa(id)
		}
		return d
	}
	d.prefix, _ = o.Tokens.Frame()
	for _, id := range o.Tokens.Banned(size) {
		d.kinds[id] = Banned
	}
	for id := range int64(size) {
		if d.kinds[id] != Banned {
			d.kinds[id] = kindOf(o.Tokens, id)
			d.pieces[id] = o.Tokens.Piece(id)
		}
	}
	return d
}

func kindOf(v *vocabulary.Vocabulary, id int64) Kind {
	text := v.Decode([]int64{id})
	switch {
	case text == "":
		return Blank
	case strings.ContainsFunc(text, unicode.IsControl):
		// No sentence has one, and a terminal would obey it.
		return Banned
	}
	return Plain
}

// Close frees the model. No run may be under way.
func (d *Decoder) Close() error { return d.network.Close() }
