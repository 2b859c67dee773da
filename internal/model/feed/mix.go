package feed

import (
	"slices"

	"github.com/phrasemill/phrasemill/shard"
)

// The shards of a mix hold its corpora one after another, so a window of whole shards would have one corpus. There,
// each corpus is an endless series of passes over its rows, and every window takes its share from each series. An
// epoch still has as many rows as the build.

// IsMix reports whether a build has several corpora.
func IsMix(m *shard.Manifest) bool { return len(m.Corpora) > 1 }

// Shares returns the share of the training rows that is drawn from each corpus.
func Shares(corpora []shard.Corpus) []float64 {
	shares := make([]float64, len(corpora))
	total := 0.0
	for i, c := range corpora {
		shares[i] = float64(c.Weight * float64(c.Counts.Kept))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// stretch is the rows of a corpus in one shard, from one number up to another.
type stretch struct {
	shard    int
	from, to int64
}

// stretches returns where the rows of the training split are, from one number up to another.
func stretches(shards []shard.Shard, from, to int64) (found []stretch) {
	for i, s := range shards {
		if own := (stretch{i, max(from, 0), min(to, s.Rows)}); own.from < own.to {
			found = append(found, own)
		}
		from -= s.Rows
		to -= s.Rows
	}
	return found
}

func mixedPortions(build *shard.Build, seed uint64, window Cursor) ([]portion, bool) {
	m := build.Manifest
	windows := int(max(1, m.Counts.Kept/windowRows))
	if window.Window >= windows {
		return nil, false
	}
	shards := build.Shards(shard.Train)
	portions := make([]portion, len(shards))
	take := func(number int, row int64) {
		if portions[number].times == nil {
			portions[number] = portion{shards[number], make([]int, shards[number].Rows)}
		}
		portions[number].times[row]++
	}
	earlier := float64(window.Epoch*windows + window.Window)
	var first int64
	for i, share := range Shares(m.Corpora) {
		rows := m.Corpora[i].Counts.Kept
		own := series{stretches(shards, first, first+rows), rows, random(seed, forMix, Cursor{Batch: i}).Uint64()}
		quota := share * float64(m.Counts.Kept) / float64(windows)
		own.walk(int64(earlier*quota), int64((earlier+1)*quota), take)
		first += rows
	}
	return slices.DeleteFunc(portions, func(p portion) bool { return p.times == nil }), true
}

// series is the endless passes over one corpus. A pass takes its stretches in a shuffled order, and shuffles the
// rows of each, so a window needs few shards.
type series struct {
	stretches []stretch
	rows      int64
	seed      uint64
}

// walk calls take for the rows of the series from one place up to another.
func (s series) walk(from, to int64, take func(shard int, row int64)) {
	for from < to {
		pass := int(from / s.rows)
		order := slices.Clone(s.stretches)
		shuffle(random(s.seed, forShards, Cursor{Epoch: pass}), order)
		start := int64(pass) * s.rows
		for _, next := range order {
			end := start + next.to - next.from
			if from < min(end, to) {
				rows := random(s.seed, forRows, Cursor{Epoch: pass, Window: next.shard}).Perm(int(end - start))
				for ; from < min(end, to); from++ {
					take(next.shard, next.from+int64(rows[from-start]))
				}
			}
			start = end
		}
	}
}
