package encoder

import (
	"strings"

	"github.com/phrasemill/phrasemill/internal/nn/onnx"
	"github.com/phrasemill/phrasemill/internal/nn/safetensors"
)

var (
	tensorFlowNames = strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")

	distilBERTNames = strings.NewReplacer(
		"encoder.layer", "transformer.layer",
		"attention.self.query", "attention.q_lin",
		"attention.self.key", "attention.k_lin",
		"attention.self.value", "attention.v_lin",
		"attention.output.dense", "attention.out_lin",
		"attention.output.LayerNorm", "sa_layer_norm",
		"intermediate.dense", "ffn.lin1",
		"output.dense", "ffn.lin2",
		"output.LayerNorm", "output_layer_norm",
		"cls.predictions.transform.dense", "vocab_transform",
		"cls.predictions.transform.LayerNorm", "vocab_layer_norm",
		"cls.predictions.bias", "vocab_projector.bias",
	)
)

// weightsOf finds the graph's weights in a checkpoint. One that has a task's head puts a prefix on
// their names, and the oldest ones keep TensorFlow's names for the normalisations.
func weightsOf(file *safetensors.File) onnx.WeightSource {
	return func(name string) (onnx.Tensor, error) {
		for _, spelling := range []string{name, tensorFlowNames.Replace(name), distilBERTNames.Replace(name)} {
			for _, prefix := range []string{"", "bert.", "roberta.", "distilbert."} {
				if file.Has(prefix + spelling) {
					return file.Tensor(prefix + spelling)
				}
			}
		}
		return file.Tensor(name)
	}
}
