package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/exemplar/spill"
	"github.com/phrasemill/phrasemill/keywords"
	"github.com/phrasemill/phrasemill/sse"
)

// The merge takes two steps. Each batch deals its sentences to the parts of the dictionary by their hashes, and
// each part keeps the first of each.

const frequenciesName = "frequencies"

func countsName(batch int) string        { return fmt.Sprintf("counts-%d", batch) }
func keysName(batch int) string          { return fmt.Sprintf("keys-%d", batch) }
func entriesName(batch, part int) string { return fmt.Sprintf("entries-%d-%d", batch, part) }

// partName tells the parts that come from the training rows from those that the submitter has copied from a pool.
func (t *task) partName(part int) string {
	if t.pooled() {
		return fmt.Sprintf("pool-%d", part)
	}
	return fmt.Sprintf("dictionary-%d", part)
}

func (t *task) pooled() bool { return t.job.Fingerprints.Exemplars != "" }

func (e *encoder) entry(entry sse.Entry) {
	e.text(entry.Text)
	e.text(entry.Truncated)
	e.text(entry.POS)
	e.number(len(entry.Tokens))
	for _, token := range entry.Tokens {
		e.text(token)
	}
}

// entry reads the tokens into the memory of buffer.
func (d *decoder) entry(buffer []string) sse.Entry {
	entry := sse.Entry{Text: d.text(), Truncated: d.text(), POS: d.text(), Tokens: buffer[:0]}
	for range d.number() {
		entry.Tokens = append(entry.Tokens, d.text())
	}
	return entry
}

func (t *task) countBatch(ctx context.Context, n int) error {
	if !t.job.Batches[n].Train {
		return nil
	}
	var frequencies keywords.Frequencies
	var keys encoder
	pieces, seen := make([]encoder, t.job.Parts), map[xxh3.Uint128]bool{}
	for _, c := range t.batch(n) {
		pairs, err := t.keptPairs(ctx, c)
		if err = firstOf(ctx, err); err != nil {
			return err
		}
		part := count(pairs)
		frequencies.Merge(&part.frequencies)
		for _, entry := range part.entries {
			keys.entry(sse.Entry{Truncated: entry.Truncated, POS: entry.POS})
			if hash := xxh3.HashString128(entry.Text); !seen[hash] {
				seen[hash] = true
				pieces[hash.Lo%uint64(len(pieces))].entry(entry)
			}
		}
	}
	for part := 0; part < len(pieces) && !t.pooled(); part++ {
		if err := t.files.put(entriesName(n, part), pieces[part]); err != nil {
			return err
		}
	}
	if err := t.files.put(keysName(n), keys); err != nil {
		return err
	}
	return t.putFrequencies(countsName(n), &frequencies)
}

func (t *task) putFrequencies(name string, frequencies *keywords.Frequencies) error {
	artifact, err := frequencies.MarshalBinary()
	if err != nil {
		return err
	}
	return t.files.put(name, artifact)
}

// eachCounted reads one file of each training batch, in order.
func (t *task) eachCounted(ctx context.Context, name func(batch int) string, use func(artifact []byte) error) error {
	for _, batch := range t.batches(true) {
		artifact, err := t.files.need(name(batch), func() error { return t.countBatch(ctx, batch) })
		if err == nil {
			err = use(artifact)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *task) mergePart(ctx context.Context, part int) error {
	if t.pooled() {
		return fmt.Errorf("the copy of --exemplars in %s was lost or damaged during the run; run again", t.files.store.Path(t.files.folder))
	}
	var merged encoder
	var entry sse.Entry
	seen := map[xxh3.Uint128]bool{}
	err := t.eachCounted(ctx, func(batch int) string { return entriesName(batch, part) }, func(artifact []byte) error {
		for d := decoder(artifact); d.more(); {
			entry = d.entry(entry.Tokens)
			if hash := xxh3.HashString128(entry.Text); !seen[hash] {
				seen[hash] = true
				merged.entry(entry)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.files.put(t.partName(part), merged)
}

func (t *task) mergeFrequencies(ctx context.Context, _ int) error {
	var all keywords.Frequencies
	err := t.eachCounted(ctx, countsName, func(artifact []byte) error {
		var part keywords.Frequencies
		err := part.UnmarshalBinary(artifact)
		all.Merge(&part)
		return err
	})
	if err != nil {
		return err
	}
	return t.putFrequencies(frequenciesName, &all)
}

func (t *task) loadFrequencies(ctx context.Context) (err error) {
	t.frequencies, err = t.shared.frequencies.get(func() (*keywords.Frequencies, error) {
		artifact, err := t.files.need(frequenciesName, func() error { return t.mergeFrequencies(ctx, 0) })
		if err != nil {
			return nil, err
		}
		frequencies := new(keywords.Frequencies)
		return frequencies, frequencies.UnmarshalBinary(artifact)
	})
	return err
}

// loadDictionary reads the parts one at a time. Their sentences go to the scratch folder.
func (t *task) loadDictionary(ctx context.Context) (err error) {
	t.dictionary, err = t.shared.dictionary.get(func() (*sse.Dictionary, error) {
		file, err := spill.Create(t.scratch)
		if err != nil {
			return nil, err
		}
		builder := sse.NewSpillingBuilder(t.Rule, file)
		var entry sse.Entry
		for part := 0; part < t.job.Parts && err == nil; part++ {
			var artifact []byte
			artifact, err = t.files.need(t.partName(part), func() error { return t.mergePart(ctx, part) })
			for d := decoder(artifact); d.more(); {
				entry = d.entry(entry.Tokens)
				builder.Add(entry)
			}
		}
		if err = errors.Join(err, file.Seal()); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		t.shared.sentences = file
		return builder.Build(), nil
	})
	return err
}

func (t *task) loadPairs(ctx context.Context) error {
	return t.eachCounted(ctx, keysName, func(artifact []byte) error {
		for d := decoder(artifact); d.more(); {
			t.pairs.Add(d.entry(nil), d.entry(nil))
		}
		return nil
	})
}
