package metrics

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// functionWords are part of the metric's definition: the tokens that Denkowski and Lavie found
// more than once in a thousand in English news.
var functionWords = wordSet(`" $ ' 's 't ( ) , - -- -lrb- -rrb- . : ? — ’ “ ” a about after all also an and are as
	at be been but by can could first for from had has have he her his i if in into is it its last more new no not of
	on one or other out over people s said she so some than that the their there they this time to two up was we were
	what when which who will with would year years you`)

// The abbreviations after which the Moses tokenizer, and so Meteor, takes a stop for no sentence's
// end. A single capital is one too.
var (
	abbreviations = wordSet(`Adj Adm Adv Asst Bart Bldg Brig Bros Capt Cmdr Col Comdr Con Corp Cpl DR Dr Drs Ens Gen
		Gov Hon Hosp Hr Insp Lt MM MR MRS MS Maj Messrs Mlle Mme Mr Mrs Ms Msgr Nos Nr Op Ord Pfc Ph Prof Pvt Rep Reps
		Res Rev Rt Sen Sens Sfc Sgt Sr St Supt Surg rev v vs`)
	numberAbbreviations = wordSet("Art No pp")
)

var (
	plainQuotes = strings.NewReplacer("`", "'", "‘", "'", "’", "'")
	plainMarks  = strings.NewReplacer("“", ` " `, "”", ` " `, "''", ` " `, "–", "-")

	commaRules = []rule{
		{".", regexp.MustCompile(`\.\.+`), " $0 "},
		{",", regexp.MustCompile(`(\D),(\D)`), "$1 , $2"},
		{",", regexp.MustCompile(`(\d),(\D)`), "$1 , $2"},
		{",", regexp.MustCompile(`(\D),(\d)`), "$1 , $2"},
	}
	jointRules = []rule{
		{"-", regexp.MustCompile(`--`), "-"},
		{"-", regexp.MustCompile(`([\pL\d.])-([\pL\d])`), "$1 $2"},
		{"'", regexp.MustCompile(`(\PL)'(\PL)`), "$1 ' $2"},
		{"'", regexp.MustCompile(`([^\pL\d])'(\pL)`), "$1 ' $2"},
		{"'", regexp.MustCompile(`(\pL)'(\PL)`), "$1 ' $2"},
		{"'", regexp.MustCompile(`(\pL)'(\pL)`), "$1 '$2"},
		{"'", regexp.MustCompile(`(\d)'s`), "$1 's"},
	}
)

// meteorTokens normalises as Meteor's -norm does: punctuation is set apart, quotes and dashes are
// made plain, hyphenated words are cut, acronyms lose their stops, and all is put in lower case.
func meteorTokens(text string) []string {
	text = setApart(" "+text+" ",
		func(r rune) bool { return separatesWords(r) && !strings.ContainsRune(" .,-'`‘’", r) })
	text = plainMarks.Replace(plainQuotes.Replace(rewrite(text, commaRules)))
	words := strings.Fields(rewrite(text, jointRules))
	tokens := make([]string, 0, len(words)+1)
	for i, word := range words {
		body, stop := strings.CutSuffix(word, ".")
		next := ' '
		if i+1 < len(words) {
			next, _ = utf8.DecodeRuneInString(words[i+1])
		}
		// A stop at a word's end becomes a token only where it ends a sentence. The empty cases leave it on the word.
		switch {
		case !stop || strings.Trim(body, ".") == "":
		case strings.Contains(body, ".") && strings.ContainsFunc(body, unicode.IsLetter):
			word = strings.ReplaceAll(body, ".", "")
		case abbreviations[body], len(body) == 1 && unicode.IsUpper(rune(body[0])), 'a' <= next && next <= 'z':
		case numberAbbreviations[body] && unicode.IsDigit(next):
		default:
			tokens = append(tokens, strings.ToLower(body))
			word = "."
		}
		tokens = append(tokens, strings.ToLower(word))
	}
	return tokens
}
