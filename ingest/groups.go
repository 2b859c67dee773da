package ingest

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/lanrat/extsort"
	"github.com/zeebo/xxh3"

	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	groupPairsOne = "one"
	groupPairsAll = "all"

	// maxGroupForAll bounds a group that gives all its pairs, which are about the square of its sentences.
	maxGroupForAll = 1000
)

// sortChunk is how many sentences are sorted in memory at a time. A few such chunks are held at once.
var sortChunk = 16384

// captionNumber matches the name of a caption in Flickr8k, such as 17.jpg#0.
var captionNumber = regexp.MustCompile(`^(.*\.\w+)#\d+$`)

// groupKey returns the group that a cell names.
func groupKey(cell string) string {
	cell = strings.TrimSpace(cell)
	if !strings.Contains(cell, "#") {
		return cell
	}
	return captionNumber.ReplaceAllString(cell, "$1")
}

// Sentences are sorted on disk as strings that start with fields of a fixed size. A sentence's number is its place
// among the usable sentences of the file.
//
//	member:  hash of the group | number | sentence
//	partner: number of the source | number of the target | target
const (
	hashBytes   = 16
	numberBytes = 8
)

func sortableNumber(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }

// readGroups is readPairs for a file of groups, whose rows may be scattered and need not fit in memory. It sorts the
// sentences by group to find each one's partners, sorts those by source, and reads them beside the file again.
func (c *Corpus) readGroups(ctx context.Context, yield func(*pair) bool) error {
	byGroup := sortOnDisk(ctx, c.members(ctx))
	bySource := sortOnDisk(ctx, partners(c.fileName, c.options.GroupPairs == groupPairsAll, byGroup))
	next, stop := iter.Pull2(bySource)
	defer stop()
	partner, sortErr, _ := next()
	if sortErr != nil {
		return sortErr
	}
	var count uint64
	err := c.readPairs(ctx, func(p *pair) bool {
		if p.Status != Usable {
			return yield(p)
		}
		count++
		number := sortableNumber(count)
		if !strings.HasPrefix(partner, number) {
			p.Status = NotParaphrase
			p.Reason = "no other sentence is in its group"
			return yield(p)
		}
		for strings.HasPrefix(partner, number) {
			p.Target = partner[2*numberBytes:]
			if !yield(p) {
				return false
			}
			partner, sortErr, _ = next()
		}
		return sortErr == nil
	})
	return cmp.Or(err, sortErr)
}

// members yields each usable sentence with its group.
func (c *Corpus) members(ctx context.Context) iter.Seq2[string, error] {
	return sequence(func(yield func(string) bool) error {
		var count uint64
		return c.readPairs(ctx, func(p *pair) bool {
			if p.Status != Usable {
				return true
			}
			count++
			hash := xxh3.HashString128(p.Group).Bytes()
			return yield(string(hash[:]) + sortableNumber(count) + p.Source)
		})
	})
}

// partners pairs the members of each group, which come sorted. By default each sentence gets the next one in the
// file as its target, and the last gets the first. A row that is appended then adds one pair and changes one.
func partners(file string, all bool, members iter.Seq2[string, error]) iter.Seq2[string, error] {
	return sequence(func(yield func(string) bool) error {
		link := func(from, to string) bool { return yield(from[hashBytes:][:numberBytes] + to[hashBytes:]) }
		// held has the group's members so far. By default it needs only the first and the latest.
		var held []string
		closeRing := func() bool { return all || len(held) < 2 || link(held[1], held[0]) }
		for member, err := range members {
			if err != nil {
				return err
			}
			if len(held) == 0 || held[0][:hashBytes] != member[:hashBytes] {
				if !closeRing() {
					return nil
				}
				held = append(held[:0], member)
				continue
			}
			if !all {
				if !link(held[len(held)-1], member) {
					return nil
				}
				held = append(held[:1], member)
				continue
			}
			if len(held) == maxGroupForAll {
				return fault.Inputf("%s: the group of %.60q has more than %d sentences, the limit for %s all",
					file, held[0][hashBytes+numberBytes:], maxGroupForAll, groupPairsOption)
			}
			for _, earlier := range held {
				if !link(earlier, member) || !link(member, earlier) {
					return nil
				}
			}
			held = append(held, member)
		}
		closeRing()
		return nil
	})
}

// sortOnDisk yields values in order. What does not fit in memory goes to a nameless temporary file.
func sortOnDisk(ctx context.Context, values iter.Seq2[string, error]) iter.Seq2[string, error] {
	return sequence(func(yield func(string) bool) error {
		ctx, cancel := context.WithCancelCause(ctx)
		var feeder sync.WaitGroup
		defer feeder.Wait()
		defer cancel(nil)
		input := make(chan string, 256)
		feeder.Go(func() {
			for value, err := range values {
				if err != nil {
					cancel(err)
				}
				select {
				case input <- value:
				case <-ctx.Done():
					return
				}
			}
			close(input)
		})
		config := extsort.Config{ChunkSize: sortChunk, NumWorkers: 1, SortedChanBuffSize: 256}
		config.TempFilesDir = os.TempDir()
		sorter, output, failure := extsort.Strings(input, &config)
		sorter.Sort(ctx)
		for value := range output {
			if ctx.Err() != nil || !yield(value) {
				return context.Cause(ctx)
			}
		}
		err := <-failure
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("sorting groups in the temporary folder %s: %w", os.TempDir(), err)
		}
		return context.Cause(ctx)
	})
}
