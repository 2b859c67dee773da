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

	"github.com/phrasemill/phrasemill/internal/fault"
)

// inputsKey is the one key of a config file that is not a flag: it stands for the command's arguments.
const inputsKey = "inputs"

// applyConfigFile sets each flag that the command line left alone from the key of the same name in a
// TOML file. It returns args, or if there are none the file's inputs.
func applyConfigFile(flags *pflag.FlagSet, path string, args []string) ([]string, error) {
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
	// A key may be spelled with hyphens or with underscores, but only once.
	spellings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name := strings.ReplaceAll(key, "_", "-")
		flag := flags.Lookup(name)
		values, err := flagValues(settings[key])
		switch {
		case spellings[name] != "":
			err = fmt.Errorf("it is given as %s too", spellings[name])
		case name != inputsKey && (flag == nil || !configurable(flag)):
			err = fmt.Errorf("unknown key; the keys are %s", strings.Join(configKeys(flags), ", "))
		case err != nil: // The bad value is reported below.
		case name != inputsKey:
			err = setFlag(flags, flag, values)
		case len(args) == 0:
			args = values
		}
		if err != nil {
			return nil, fault.Inputf("%s:%d: %s: %w", path, lineOfKey(text, key), key, err)
		}
		spellings[name] = key
	}
	return args, nil
}

func configurable(flag *pflag.Flag) bool {
	return !slices.Contains([]string{"config", "help", "dry-run"}, flag.Name)
}

func configKeys(flags *pflag.FlagSet) []string {
	keys := []string{inputsKey}
	flags.VisitAll(func(flag *pflag.Flag) {
		if configurable(flag) {
			keys = append(keys, flag.Name)
		}
	})
	return keys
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
		return list.Replace(nil)
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, value); err != nil {
			return fmt.Errorf("%q is not a valid %s", value, strings.TrimSuffix(flag.Value.Type(), "64"))
		}
	}
	return nil
}

// lineOfKey finds a key's line, which the TOML library does not tell.
func lineOfKey(text []byte, key string) int {
	at := regexp.MustCompile(`(?m)^[ \t\[]*["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*[=.\]]`).FindIndex(text)
	if at == nil {
		return 1
	}
	return 1 + bytes.Count(text[:at[0]], []byte("\n"))
}
