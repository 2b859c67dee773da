// Command makedictionary writes the dictionary that package chinese embeds, from those of the gse
// module. Asking gse for its embedded ones would link a Japanese one of 24 MB into the program too.
package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: makedictionary OUTPUT")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(output string) error {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/go-ego/gse").Output()
	if err != nil {
		return fmt.Errorf("finding the gse module: %w", err)
	}
	entries := map[string]string{}
	// A word that both scripts write alike keeps its simplified entry.
	for _, name := range []string{"t_1.txt", "s_1.txt"} {
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "data", "dict", "zh", name))
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) == 3 {
				entries[strings.ToLower(fields[0])] = fields[1] + " " + fields[2]
			}
		}
	}
	var text bytes.Buffer
	for _, word := range slices.Sorted(maps.Keys(entries)) {
		fmt.Fprintln(&text, word, entries[word])
	}
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	return os.WriteFile(output, packer.EncodeAll(text.Bytes(), nil), 0o666)
}
