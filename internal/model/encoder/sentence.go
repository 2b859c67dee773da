package encoder

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
)

// sentenceSettings says how sentence-transformers makes one vector of a text with this model.
type sentenceSettings struct {
	Limit     int    `json:"max_seq_length"`
	Lowercase bool   `json:"do_lower_case"`
	pooling   string // It is "cls" for the first token's state, and else the mean is taken.
}

// readSentenceSettings takes the mean of the states for a model that has no such settings, as
// sentence-transformers does.
func (e *Encoder) readSentenceSettings(ctx context.Context, files *modelFiles) error {
	var modules []struct{ Path, Type string }
	if err := files.readOptional(ctx, "modules.json", &modules); err != nil {
		return err
	}
	for _, module := range modules {
		var err error
		switch path.Ext(module.Type) {
		case ".Transformer":
			err = files.readOptional(ctx, "sentence_bert_config.json", &e.sentences)
		case ".Pooling":
			e.sentences.pooling, err = readPooling(ctx, files, path.Join(module.Path, "config.json"))
		case ".Normalize":
		default:
			err = files.unusable("its module %s is not supported", module.Type)
		}
		if err != nil {
			return err
		}
	}
	if e.sentences.Limit > 0 {
		e.limit = min(e.limit, e.sentences.Limit)
	}
	return nil
}

// readPooling takes both forms of the file: the mode by name, and a switch for each mode.
func readPooling(ctx context.Context, files *modelFiles, name string) (string, error) {
	var settings map[string]any
	if err := files.readJSON(ctx, name, &settings); err != nil {
		return "", err
	}
	mode, named := settings["pooling_mode"].(string)
	for key, value := range settings {
		if switched, ok := strings.CutPrefix(key, "pooling_mode_"); ok && !named && value == true {
			mode += strings.TrimSuffix(strings.TrimSuffix(switched, "_tokens"), "_token")
		}
	}
	if mode != "mean" && mode != "cls" {
		return "", files.unusable("%s: only pooling by the mean or by the first token is supported", name)
	}
	return mode, nil
}

// Embed returns a vector of length 1 for each text. Equal texts are run once and share a vector.
func (e *Encoder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	sequences := make([][]int64, len(texts))
	vectors := make([][]float32, len(texts))
	seen := make(map[string][]float32, len(texts))
	for i, text := range texts {
		if vector, ok := seen[text]; ok {
			vectors[i] = vector
			continue
		}
		vectors[i] = make([]float32, e.Width())
		seen[text] = vectors[i]
		if e.sentences.Lowercase {
			text = strings.ToLower(text)
		}
		sequences[i], _ = e.Tokenize(strings.TrimSpace(text))
	}
	return vectors, e.each(ctx, sequences, func(i int, states []float32) {
		sum := vectors[i]
		if e.sentences.pooling == "cls" {
			states = states[:len(sum)]
		}
		for state := range slices.Chunk(states, len(sum)) {
			for j, x := range state {
				sum[j] += x
			}
		}
		Normalize(sum)
	})
}

// Normalize scales a vector to length 1, unless it is zero.
func Normalize(v []float32) {
	length := cmp.Or(math.Sqrt(Dot(v, v)), 1)
	for i, x := range v {
		v[i] = float32(float64(x) / length)
	}
}

// Dot returns the inner product. A product of two float32 is exact as a float64, so the result is
// the same whether or not the processor fuses it with the sum.
func Dot(a, b []float32) float64 {
	sum := 0.0
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}
