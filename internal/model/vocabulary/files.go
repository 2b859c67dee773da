package vocabulary

// The names of a tokenizer's files.
const (
	FileName   = "tokenizer.json"
	ConfigName = "tokenizer_config.json"
)

// Files returns, by name, the files from which AutoTokenizer of transformers loads the vocabulary.
func (v *Vocabulary) Files() map[string][]byte {
	prefix, suffix := v.Frame()
	config := object{
		// The class of a model family would put its own steps in place of those in tokenizer.json.
		"tokenizer_class":              "PreTrainedTokenizerFast",
		"model_input_names":            []string{"input_ids", "attention_mask"},
		"clean_up_tokenization_spaces": false,
	}
	roles := map[string]int64{"eos_token": suffix[len(suffix)-1], "unk_token": v.unknown}
	if len(prefix) > 0 {
		roles["bos_token"] = prefix[0]
	}
	for _, spelling := range []string{"[PAD]", "<pad>"} {
		if id, ok := v.ID(spelling); ok {
			roles["pad_token"] = id
		}
	}
	for role, id := range roles {
		if token := v.Token(id); token != "" {
			config[role] = token
		}
	}
	return map[string][]byte{FileName: v.rewritten(v.codec.Added), ConfigName: marshal(config)}
}
