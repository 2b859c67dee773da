package pipeline

import (
	"context"
	"fmt"
	"maps"

	"github.com/zeebo/xxh3"
)

// The screening takes three steps. Each batch deals the hashes of its pairs to the partitions. Each partition
// tells each batch which of its pairs an earlier batch has. Then a batch can be judged by itself. Pairs with
// one hash have the same sentences, so they leak alike, and the partitions need not know of leaks.

func hashesName(batch, partition int) string  { return fmt.Sprintf("hashes-%d-%d", batch, partition) }
func repeatsName(partition, batch int) string { return fmt.Sprintf("repeats-%d-%d", partition, batch) }
func verdictsName(batch int) string           { return fmt.Sprintf("verdicts-%d", batch) }

func (e *encoder) firstRow(hash xxh3.Uint128, at row) {
	for _, n := range [...]int{int(hash.Hi), int(hash.Lo), at.input, at.line} {
		e.number(n)
	}
}

func decodeFirstRows(artifact []byte) map[xxh3.Uint128]row {
	rows := map[xxh3.Uint128]row{}
	for d := decoder(artifact); d.more(); {
		hash := xxh3.Uint128{Hi: uint64(d.number()), Lo: uint64(d.number())}
		rows[hash] = row{d.number(), d.number()}
	}
	return rows
}

// judgeBatch returns the verdicts of a batch's chunks.
func (t *task) judgeBatch(ctx context.Context, n int, j *judge) (verdicts []verdict, err error) {
	for _, c := range t.batch(n) {
		parsed, err := t.parsed(ctx, c)
		if err = firstOf(ctx, err); err != nil {
			return nil, err
		}
		v, err := j.judgeChunk(c, parsed)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

// parseBatch parses a batch, and stores the first row of each of its pairs, or for a held-out batch of each sentence.
func (t *task) parseBatch(ctx context.Context, n int) error {
	j := t.newJudge()
	if _, err := t.judgeBatch(ctx, n, j); err != nil {
		return err
	}
	first, pieces := j.heldOut, make([]encoder, 1)
	if t.job.Batches[n].Train {
		first, pieces = j.seen, make([]encoder, t.job.Partitions)
	}
	for hash, at := range first {
		pieces[hash.Lo%uint64(len(pieces))].firstRow(hash, at)
	}
	for p := len(pieces) - 1; p >= 0; p-- {
		if err := t.files.put(hashesName(n, p), pieces[p]); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) firstRows(ctx context.Context, batch, partition int) (map[xxh3.Uint128]row, error) {
	artifact, err := t.files.need(hashesName(batch, partition), func() error { return t.parseBatch(ctx, batch) })
	return decodeFirstRows(artifact), err
}

func (t *task) findRepeats(ctx context.Context, partition int) error {
	seen := map[xxh3.Uint128]row{}
	for _, batch := range t.batches(true) {
		rows, err := t.firstRows(ctx, batch, partition)
		if err != nil {
			return err
		}
		var repeats encoder
		for hash, at := range rows {
			if first, ok := seen[hash]; ok {
				repeats.firstRow(hash, first)
			} else {
				seen[hash] = at
			}
		}
		if err := t.files.put(repeatsName(partition, batch), repeats); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) heldOutSentences(ctx context.Context) (map[xxh3.Uint128]row, error) {
	return t.shared.heldOut.get(func() (map[xxh3.Uint128]row, error) {
		all := map[xxh3.Uint128]row{}
		for _, batch := range t.batches(false) {
			rows, err := t.firstRows(ctx, batch, 0)
			if err != nil {
				return nil, err
			}
			for hash, at := range rows {
				if _, ok := all[hash]; !ok {
					all[hash] = at
				}
			}
		}
		return all, nil
	})
}

func (t *task) screenBatch(ctx context.Context, n int) (err error) {
	j := t.newJudge()
	if t.job.Batches[n].Train {
		if j.heldOut, err = t.heldOutSentences(ctx); err != nil {
			return err
		}
		for p := range t.job.Partitions {
			repeats, err := t.files.need(repeatsName(p, n), func() error { return t.findRepeats(ctx, p) })
			if err != nil {
				return err
			}
			maps.Copy(j.seen, decodeFirstRows(repeats))
		}
	}
	verdicts, err := t.judgeBatch(ctx, n, j)
	if err != nil {
		return err
	}
	return t.files.putValue(verdictsName(n), verdicts)
}

func (t *task) verdicts(ctx context.Context, batch int) (verdicts []verdict, err error) {
	artifact, err := t.files.need(verdictsName(batch), func() error { return t.screenBatch(ctx, batch) })
	if err == nil {
		err = decodeValue(artifact, &verdicts)
	}
	return verdicts, err
}
