package pipeline

import (
	"cmp"
	"math"

	"github.com/phrasemill/phrasemill/internal/builds/cache"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/shard"
	"github.com/phrasemill/phrasemill/sse"
)

// description is all that a worker needs to know of a run. It holds no sentence.
type description struct {
	Lang, Leaks            string
	Keywords               []string
	KeyBERT                keywords.KeyBERTConfig
	Rule                   sse.Rule
	MaxSynonyms, ShardRows int
	Fingerprints           shard.Fingerprints
	Inputs                 []shard.Input
	Thesaurus              []byte // as synonyms.Encode gives it; nil for the language's own

	Chunks     []chunkDescription
	Batches    []batchOfChunks
	BatchRows  int
	Partitions int // of the screening

	// Once the rows are screened:
	Parts    int       // of the dictionary
	Contents cache.Key // of the dictionary
	Staging  string    // the folder of this submission's shards and index, in the job's
	Build    string    // the new build's folder, in the store
}

type chunkDescription struct {
	Split                         string
	Segmented                     bool
	Rows, KeptRows                int
	Offset, PairBytes, PlaceBytes int64
	ParseKey                      cache.Key
	Kept                          []byte
}

func describeChunks(chunks []*chunk) []chunkDescription {
	described := make([]chunkDescription, len(chunks))
	for i, c := range chunks {
		described[i] = chunkDescription{c.split, c.segmented, c.rows, c.keptRows, c.pairs.offset, c.pairs.size, c.places.size, c.parseKey, c.kept}
	}
	return described
}

// chunksOf returns chunks that the caller may change.
func chunksOf(described []chunkDescription) []*chunk {
	chunks := make([]*chunk, len(described))
	for i, d := range described {
		chunks[i] = &chunk{
			split: d.Split, segmented: d.Segmented, rows: d.Rows, parseKey: d.ParseKey, kept: d.Kept, keptRows: d.KeptRows,
			pairs: extent{d.Offset, d.PairBytes}, places: extent{d.Offset + d.PairBytes, d.PlaceBytes},
		}
	}
	return chunks
}

// batchOfChunks is the consecutive chunks of one split that make one task.
type batchOfChunks struct {
	From, To     int
	Train        bool
	Offset, Size int64 // in the spool
}

const (
	maxBatchRows  = 32 << 10
	maxBatchBytes = 64 << 20
	// A partition holds a hash for each of its pairs, and a part the text, tokens and keys of each of its sentences.
	partitionPairs = 2 << 20
	partSentences  = 512 << 10
)

// batchRows grows with the corpus, and so does the number of tasks: each costs Temporal some milliseconds,
// and each batch a file for every partition.
func batchRows(rows int64, sizes remote.Sizes) int {
	return cmp.Or(sizes.BatchRows, min(maxBatchRows, 12*int(math.Sqrt(float64(rows)))+1))
}

func planBatches(chunks []*chunk, most int) (batches []batchOfChunks) {
	rows := 0
	for i, c := range chunks {
		if i == 0 || c.split != chunks[i-1].split || rows >= most || batches[len(batches)-1].Size >= maxBatchBytes {
			batches, rows = append(batches, batchOfChunks{From: i, Train: c.split == shard.Train, Offset: c.pairs.offset}), 0
		}
		last := &batches[len(batches)-1]
		last.To, last.Size, rows = i+1, last.Size+c.pairs.size+c.places.size, rows+c.rows
	}
	return batches
}

// piecesOf returns how many pieces of a size hold n things, and at least one.
func piecesOf(n int64, size int) int { return max(1, int((n+int64(size)-1)/int64(size))) }

// shardsPerTask keeps small shards from making a task each.
func (d *description) shardsPerTask() int { return max(1, d.BatchRows/d.ShardRows) }
