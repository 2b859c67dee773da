package cli

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/pflag"

	"github.com/phrasemill/phrasemill/ingest"
	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/prepare"
)

// These keys of a config file are not flags. The first stands for the command's arguments, and the second for the
// tables of a mix.
const (
	inputsKey = "inputs"
	tablesKey = "input"
)

// configFile is what a config file holds besides flags.
type configFile struct {
	path   string
	text   []byte
	inputs []string
	tables []map[string]any
}

// applyConfigFile sets each flag that the command line left alone from the key of the same name in a TOML file.
func applyConfigFile(flags *pflag.FlagSet, path string) (*configFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Inputf("--config: %w", err)
	}
	var settings map[string]any
	if err := toml.Unmarshal(text, &settings); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			err = fmt.Errorf("%d: %s", syntax.Position.Line, syntax.Message)
		}
		return nil, fault.Inputf(`%s:%w; the file is TOML, with lines like: output = "out"`, path, err)
	}
	file := &configFile{path: path, text: text}
	var mix struct{ Input []map[string]any }
	if toml.Unmarshal(text, &mix) != nil {
		return nil, file.errorAt(0, tablesKey,
			errors.New(`start each table with [[input]], or list plain files as in: inputs = ["a.tsv"]`))
	}
	file.tables = mix.Input
	delete(settings, tablesKey)

	keys := pflag.NewFlagSet("", pflag.ContinueOnError)
	keys.SortFlags = false
	keys.StringArrayVar(&file.inputs, inputsKey, nil, "")
	flags.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"config", "help", "dry-run"}, flag.Name) {
			keys.AddFlag(flag)
		}
	})
	return file, file.setFlags(keys, settings, 0, "")
}

// corpora returns the [[input]] tables. Each is read as the rest of the run is, but for its own keys.
func (f *configFile) corpora(shared ingest.Options) (corpora []prepare.Corpus, err error) {
	starts := regexp.MustCompile(`(?m)^[ \t]*\[\[`).FindAllIndex(f.text, -1)
	for i, table := range f.tables {
		corpus := prepare.Corpus{Reading: shared}
		keys := pflag.NewFlagSet("", pflag.ContinueOnError)
		keys.SortFlags = false
		keys.StringArrayVar(&corpus.Inputs, "path", nil, "")
		keys.StringVar(&corpus.Name, "name", "", "")
		keys.Float64Var(&corpus.Weight, "weight", 1, "")
		addEncodingFlag(keys, &corpus.Reading)
		reading := addReadingFlags(keys, &corpus.Reading)
		start := 0
		if i < len(starts) {
			start = starts[i][0]
		}
		const hint = ". The settings of the whole run go above the first [[input]]"
		if err := f.setFlags(keys, table, start, hint); err != nil {
			return nil, err
		}
		corpus.Reading = reading.resolve()
		corpora = append(corpora, corpus)
	}
	return corpora, nil
}

// setFlags sets flags from the table that begins at an offset in the file. The hint follows a list of the keys.
func (f *configFile) setFlags(flags *pflag.FlagSet, table map[string]any, offset int, hint string) error {
	// A key may be spelled with hyphens or with underscores, but only once.
	spellings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		name := strings.ReplaceAll(key, "_", "-")
		flag := flags.Lookup(name)
		values, err := flagValues(table[key])
		switch {
		case spellings[name] != "":
			err = fmt.Errorf("it is given as %s too", spellings[name])
		case flag == nil:
			var keys []string
			flags.VisitAll(func(flag *pflag.Flag) { keys = append(keys, flag.Name) })
			err = fmt.Errorf("unknown key; the keys are %s%s", strings.Join(keys, ", "), hint)
		case err == nil:
			err = setFlag(flags, flag, values)
		}
		if err != nil {
			return f.errorAt(offset, key, err)
		}
		spellings[name] = key
	}
	return nil
}

// flagValues returns a TOML value, or each of a list's, as a command line would spell it.
func flagValues(value any) ([]string, error) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	values := make([]string, len(list))
	for i, item := range list {
		switch item.(type) {
		case string, int64, float64, bool:
			values[i] = expandHome(fmt.Sprint(item))
		default:
			return nil, errors.New("the value must be text, a number, true, false, or a list of these")
		}
	}
	return values, nil
}

// expandHome does for a path in the file what a shell does for one in a flag.
func expandHome(value string) string {
	home, err := os.UserHomeDir()
	if err == nil && (value == "~" || strings.HasPrefix(value, "~/")) {
		return home + value[1:]
	}
	return value
}

// setFlag gives a flag its values from the file, unless the command line has set it.
func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, values []string) error {
	list, isList := flag.Value.(pflag.SliceValue)
	switch {
	case !isList && len(values) != 1:
		return errors.New("it takes one value, not a list")
	case flag.Changed:
		return nil
	case len(values) == 0:
		flag.Changed = true
		return list.Replace(nil)
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, value); err != nil {
			return fmt.Errorf("%q is not a valid %s", value, strings.TrimSuffix(flag.Value.Type(), "64"))
		}
	}
	return nil
}

// errorAt names the first line after an offset that has a key. The TOML library does not tell where a key is.
func (f *configFile) errorAt(offset int, key string, err error) error {
	pattern := regexp.MustCompile(`(?m)^[ \t\[]*["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*[=.\]]`)
	if at := pattern.FindIndex(f.text[offset:]); at != nil {
		offset += at[0]
	}
	return fault.Inputf("%s:%d: %s: %w", f.path, 1+bytes.Count(f.text[:offset], []byte("\n")), key, err)
}
