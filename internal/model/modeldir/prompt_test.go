package modeldir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPrompted(t *testing.T) {
	for prompt, want := range map[string]string{"": "Why?", " ": "Why?", "redo:": "redo: Why?", "redo: ": "redo: Why?"} {
		if got := (&Recipe{Prompt: prompt}).Prompted("Why?"); got != want {
			t.Errorf("with %q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestACheckpointGivesItsPromptAndDoesNotPassItOn(t *testing.T) {
	const tasks = `"task_specific_params": {"summarization": {"prefix": "summarize: "}`
	m := tiny(t, 270)
	withoutRecipe := func(m *Model) string {
		dir := saved(t, m)
		must(t, os.Remove(filepath.Join(dir, recipeName)))
		return dir
	}
	for fields, want := range map[string]string{
		`"prefix": "redo: "`: "redo:",
		`"prefix": " "`:      "",
		`"prefix": 7`:        "",
		tasks + `}`:          "",
		tasks + `, "paraphrase": {"prefix": "redo: "}}`:                      "redo:",
		tasks + `, "Paraphrasing": {"prefix": "redo: "}}, "prefix": "redo:"`: "redo:",
		tasks + `, "paraphrase": {"prefix": "redo: "}}, "prefix": "other: "`: "",
	} {
		dir := withoutRecipe(m)
		edit(t, dir, configName, swap("{", "{"+fields+","))
		base, err := Pretrained(t.Context(), dir, nil)
		must(t, err)
		if base.Recipe.Prompt != want {
			t.Errorf("%s: got the prompt %q, want %q", fields, base.Recipe.Prompt, want)
		}
		for _, prompt := range []string{"", "anew:"} {
			base.Recipe.Prompt = prompt
			again, err := Pretrained(t.Context(), withoutRecipe(base), nil)
			must(t, err)
			if again.Recipe.Prompt != prompt {
				t.Errorf("%s: written with the prompt %q, its config.json gives %q", fields, prompt, again.Recipe.Prompt)
			}
		}
	}
}

// The first release copied a base's config.json into a model that it trained without the prompt.
func TestARecipeOverridesTheConfigsPrompt(t *testing.T) {
	for _, want := range []string{"", "own:"} {
		m := tiny(t, 270)
		m.Recipe.Prompt = want
		dir := saved(t, m)
		edit(t, dir, configName, swap("\n}", `, "prefix": "stale: "}`))
		base, err := Pretrained(t.Context(), dir, nil)
		must(t, err)
		if base.Recipe.Prompt != want {
			t.Errorf("got the prompt %q, want %q", base.Recipe.Prompt, want)
		}
	}
}
