package wordnet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/syntax"
)

// The formats read here are those of the manual pages wndb(5), senseidx(5) and cntlist(5).

var parts = []struct {
	name  string
	class syntax.Class
}{{"noun", syntax.Noun}, {"verb", syntax.Verb}, {"adj", syntax.Adjective}, {"adv", syntax.Adverb}}

var (
	classOfType = map[string]syntax.Class{"n": syntax.Noun, "v": syntax.Verb, "a": syntax.Adjective,
		"s": syntax.Adjective, "r": syntax.Adverb}

	// Domains are known by their first word, since offsets differ between builds of one version.
	usageOfDomain = map[string]Usage{
		"ethnic slur": Offensive, "derogation": Offensive, "obscenity": Offensive,
		"slang": Marked, "archaism": Marked, "trade name": Marked, "trademark": Marked,
	}

	// Many offensive words have no domain, and only their gloss tells.
	offensiveGloss = regexp.MustCompile(`^(\([^)]*\) )?(an? |\(|often |sometimes |extremely )*` +
		`(offensive|obscene|vulgar|derogatory|disparaging|pejorative)(\)|( \w+)? (term|name|word|slang|reference))`)

	// positionMark says where an adjective may stand.
	positionMark = regexp.MustCompile(`\((a|p|ip)\)`)
)

type address struct {
	class  syntax.Class
	offset string
}

type pointer struct {
	symbol string
	to     address
	member int // the member that it is about, from 1; 0 for all
}

type synset struct {
	Synset
	kind, file string
	ids        []int // tell apart the senses of a word within one lexicographer's file
	pointers   []pointer
	instance   bool
}

// eachLine calls read for each line of a file but the licence at its top, which is indented.
func eachLine(dir, name string, read func(line string) error) error {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		if line[0] == ' ' || strings.TrimSpace(line) == "" {
			continue
		}
		if err := read(line); err != nil {
			return fmt.Errorf("%s, line %d: %w", path, number, err)
		}
	}
	return nil
}

// readSynsets reads the data files, and gives each member its count and usage.
func readSynsets(dir string) (map[address]*synset, error) {
	db := map[address]*synset{}
	for _, part := range parts {
		err := eachLine(dir, "data."+part.name, func(line string) error {
			offset, _, _ := strings.Cut(line, " ")
			s, err := readSynset(line)
			db[address{part.class, offset}] = s
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	counts := map[string]int{}
	err := eachLine(dir, "cntlist.rev", func(line string) (err error) {
		fields := strings.Fields(line)
		n, err := strconv.ParseUint(fields[len(fields)-1], 10, 31)
		if len(fields) != 3 || err != nil {
			return errors.New("expected a sense key, a sense number and a count")
		}
		counts[positionMark.ReplaceAllString(fields[0], "")] = int(n)
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, s := range db {
		s.link(db, counts)
	}
	return db, nil
}

func readSynset(line string) (*synset, error) {
	malformed := errors.New("not a synset in WordNet's format")
	line, gloss, _ := strings.Cut(line, " | ")
	fields := strings.Fields(line)
	if len(fields) < 4 || classOfType[fields[2]] == syntax.Other {
		return nil, malformed
	}
	s := &synset{Synset: Synset{Gloss: gloss, Related: map[string][]*Synset{}}, file: fields[1], kind: fields[2]}
	n, err := strconv.ParseUint(fields[3], 16, 8)
	fields = fields[4:]
	if err != nil || n == 0 || len(fields) <= 2*int(n) {
		return nil, malformed
	}
	offensive := offensiveGloss.MatchString(gloss)
	for ; n > 0; n, fields = n-1, fields[2:] {
		id, err := strconv.ParseUint(fields[1], 16, 8)
		if err != nil {
			return nil, malformed
		}
		text, position, _ := strings.Cut(fields[0], "(")
		m := Member{Text: strings.ReplaceAll(text, "_", " ")}
		if offensive {
			m.Usage = Offensive
		} else if position == "ip)" {
			m.Usage = Marked
		}
		s.Members = append(s.Members, m)
		s.ids = append(s.ids, int(id))
	}
	n, err = strconv.ParseUint(fields[0], 10, 16)
	fields = fields[1:]
	if err != nil || len(fields) < 4*int(n) {
		return nil, malformed
	}
	for ; n > 0; n, fields = n-1, fields[4:] {
		ends, err := strconv.ParseUint(fields[3], 16, 16)
		if err != nil {
			return nil, malformed
		}
		s.pointers = append(s.pointers, pointer{fields[0], address{classOfType[fields[2]], fields[1]}, int(ends >> 8)})
		s.instance = s.instance || fields[0] == "@i"
	}
	return s, nil
}

func keyForm(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "_")) }

// link follows the pointers. Those to usage domains mark members, and that to a satellite's head adjective gives a part of
// its sense keys.
func (s *synset) link(db map[address]*synset, counts map[string]int) {
	head := ":"
	for _, p := range s.pointers {
		to := db[p.to]
		if to == nil {
			continue
		}
		s.Related[p.symbol] = append(s.Related[p.symbol], &to.Synset)
		if p.symbol == "&" && s.kind == "s" {
			head = fmt.Sprintf("%s:%02d", keyForm(to.Members[0].Text), to.ids[0])
		}
		for i := range s.Members {
			if p.symbol == ";u" && (p.member == 0 || p.member == i+1) {
				s.Members[i].Usage = max(s.Members[i].Usage, usageOfDomain[to.Members[0].Text])
			}
		}
	}
	kind := strings.Index(" nvars", s.kind) // A sense key numbers the kinds of synset from 1.
	for i, m := range s.Members {
		key := fmt.Sprintf("%s%%%d:%s:%02d:%s", keyForm(m.Text), kind, s.file, s.ids[i], head)
		s.Members[i].Count = counts[key]
	}
}
