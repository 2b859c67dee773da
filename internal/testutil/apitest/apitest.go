// Package apitest holds what programs rely on against the lists in the folder api.
package apitest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
)

// Record is the variable that lets Compare add lines to a list. Nothing lets it take one away.
const Record = "PHRASEMILL_RECORD_API"

// Compare fails unless a list has exactly these lines.
func Compare(t testing.TB, name string, lines []string) {
	t.Helper()
	path := filepath.Join(sharedtest.Repository(t), "api", name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range without(listed, lines) {
		t.Errorf("api/%s promises this, and it is gone or changed: %s", name, line)
	}
	added := without(lines, listed)
	if len(added) > 0 && os.Getenv(Record) == "" {
		t.Errorf("api/%s lacks these; if they are to be promised for good, run this test with %s=1:\n%s",
			name, Record, strings.Join(added, "\n"))
	} else if len(added) > 0 {
		all := slices.Compact(slices.Sorted(slices.Values(append(listed, added...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// Commands lists a program's commands, and their flags with types and defaults.
func Commands(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		line := strings.Join([]string{cmd.CommandPath(), "--" + flag.Name, flag.Value.Type(), flag.DefValue}, " ")
		lines = append(lines, strings.TrimSpace(line))
		if flag.Shorthand != "" {
			lines = append(lines, cmd.CommandPath()+" -"+flag.Shorthand+" is --"+flag.Name)
		}
	})
	for _, below := range cmd.Commands() {
		lines = append(lines, Commands(below)...)
	}
	return lines
}
