// Package shard reads and writes what a build holds: rows in Arrow IPC streams, the rows that were
// left out, and the manifest that vouches for both.
package shard

import "github.com/phrasemill/phrasemill/internal/builds/table"

// The splits of a corpus.
const (
	Train = "train"
	Dev   = "dev"
	Test  = "test"
)

// The values of Row.ConditionsFrom.
const (
	FromTarget   = "target"
	FromExemplar = "exemplar"
)

// Row is a paraphrase pair with its conditions. The json tags name the columns. A column with a
// null tag is null where the field that the tag names is "" or nil; the others are never null.
type Row struct {
	ID           string   `json:"id"`
	Source       string   `json:"source"`
	Target       string   `json:"target"`
	SourceTokens []string `json:"source_tokens"`
	TargetTokens []string `json:"target_tokens"`

	// Penn brackets with words; empty for a language without trees.
	SourceTree string `json:"source_tree" null:"SourceTree"`
	TargetTree string `json:"target_tree" null:"TargetTree"`

	// The syntactic conditions, of the sentence that ConditionsFrom names.
	POS            string `json:"pos"`
	LCT            string `json:"lct" null:"LCT"`
	LCTTruncated   string `json:"lct_truncated" null:"LCTTruncated"`
	Template       string `json:"template"`
	ConditionsFrom string `json:"conditions_from"`

	// The row's own exemplar, else the nearest eligible one; empty if there is none.
	Exemplar              string  `json:"exemplar" null:"Exemplar"`
	ExemplarDistance      float32 `json:"exemplar_distance" null:"Exemplar"`
	ExemplarByPOS         string  `json:"exemplar_by_pos" null:"ExemplarByPOS"`
	ExemplarByPOSDistance float32 `json:"exemplar_by_pos_distance" null:"ExemplarByPOS"`

	// Best first. Nil means that the method was not run, and an empty slice that it found nothing.
	KeywordsTFIDF    []string `json:"keywords_tfidf" null:"KeywordsTFIDF"`
	KeywordsTextRank []string `json:"keywords_textrank" null:"KeywordsTextRank"`
	KeywordsKeyBERT  []string `json:"keywords_keybert" null:"KeywordsKeyBERT"`

	// Synonyms[i] is a synonym of SourceTokens[SynonymPositions[i]]. Each source token has a label.
	Synonyms         []string `json:"synonyms"`
	SynonymPositions []int32  `json:"synonym_positions"`
	SynonymLabels    []bool   `json:"synonym_labels"`

	// Meaning says from 0 to 1 how surely the two sides say the same thing. It is nil if that filter was not run.
	Meaning *float32 `json:"meaning" null:"Meaning" added:"true"`
	// Corpus is the name of the row's corpus, if it has one.
	Corpus string `json:"corpus" null:"Corpus" added:"true"`
	// Metadata holds the user's own columns. It is nil in a build that keeps none.
	Metadata map[string]string `json:"metadata" null:"Metadata" added:"true"`
}

var columns = table.Of[Row]()

// MarshalJSON writes every column, with null where a shard has null. A struct that embeds a Row
// inherits this method, and so loses its other fields in JSON: give the Row a name there.
func (r Row) MarshalJSON() ([]byte, error) {
	return columns.AppendJSON(nil, &r), nil
}
