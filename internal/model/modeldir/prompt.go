package modeldir

import (
	"encoding/json"
	"maps"
	"strings"
)

// These are the fields of config.json from which the pipelines of transformers take a task prefix.
const (
	prefixField = "prefix"
	tasksField  = "task_specific_params"
)

type jsonObject = map[string]json.RawMessage

// objectIn returns nil for anything but an object, since no prompt is worth refusing a checkpoint for.
func objectIn(data []byte) (object jsonObject) {
	_ = json.Unmarshal(data, &object)
	return object
}

func prefixIn(object jsonObject) string {
	var prefix string
	_ = json.Unmarshal(object[prefixField], &prefix) // What is missing, or not a string, is no prefix.
	return strings.TrimSpace(prefix)
}

// isParaphrasing tells a task of the model's own from those that each fine-tuned T5 inherits, such as "summarization".
func isParaphrasing(task string) bool { return strings.Contains(strings.ToLower(task), "paraphras") }

// promptOf returns the prompt of a checkpoint with that config.json. It is "" if the file has several.
func promptOf(nameOrFolder string, config []byte) string {
	if own, _ := ReadRecipe(nameOrFolder); own != nil {
		return own.Prompt
	}
	fields := objectIn(config)
	prompt := prefixIn(fields)
	for task, settings := range objectIn(fields[tasksField]) {
		prefix := prefixIn(objectIn(settings))
		if prefix == "" || !isParaphrasing(task) {
			continue
		}
		if prompt != "" && prompt != prefix {
			return ""
		}
		prompt = prefix
	}
	return prompt
}

// configWithPrompt returns a config.json that names the recipe's prompt and no other. Without that, a model that was
// trained further would pass on its base's prompt wherever it goes without its recipe.
func (r *Recipe) configWithPrompt(config []byte) (_ []byte, err error) {
	fields := objectIn(config)
	if prefix := r.Prompted(""); prefix != "" {
		fields[prefixField], _ = json.Marshal(prefix) // Every string has a JSON form.
	} else if prefixIn(fields) != "" {
		delete(fields, prefixField)
	}
	if tasks := objectIn(fields[tasksField]); tasks != nil {
		maps.DeleteFunc(tasks, func(task string, _ json.RawMessage) bool { return isParaphrasing(task) })
		fields[tasksField], err = json.Marshal(tasks)
		if err != nil {
			return nil, err
		}
	}
	return indented(fields)
}
