package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// page is a result for people to read.
type page struct {
	text strings.Builder
}

// linef adds one line. Control characters, which a terminal would obey, are written as escapes.
func (p *page) linef(format string, args ...any) {
	for _, r := range strings.TrimRight(fmt.Sprintf(format, args...), " ") {
		if unicode.IsControl(r) {
			p.text.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			p.text.WriteRune(r)
		}
	}
	p.text.WriteByte('\n')
}

func (p *page) print(cmd *cobra.Command) error {
	_, err := io.WriteString(cmd.OutOrStdout(), p.text.String())
	return err
}

func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
