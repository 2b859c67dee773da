// Package nearest finds the keys of a set that are within a normalised Levenshtein distance of a
// query.
package nearest

import "iter"

// tokens yields each opening bracket with its label, each closing bracket, and each other run of
// characters between spaces. So it reads trees and POS sequences alike.
func tokens(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(key); {
			start := i
			if i++; key[start] == ' ' {
				continue
			}
			for key[start] != ')' && i < len(key) && key[i] != ' ' && key[i] != '(' && key[i] != ')' {
				i++
			}
			if !yield(key[start:i]) {
				return
			}
		}
	}
}

// Set is a set of keys, numbered from 0. It is safe for concurrent use.
type Set struct{ keys [][]string }

// NewSet returns the set of the keys, which are numbered in order.
func NewSet(keys []string) *Set {
	s := &Set{}
	for _, key := range keys {
		s.keys = append(s.keys, split(key))
	}
	return s
}

func split(key string) (all []string) {
	for token := range tokens(key) {
		all = append(all, token)
	}
	return all
}

// Search calls visit for each key within the bound of the query. Each call returns the new bound.
func (s *Set) Search(query string, bound Distance, visit func(key int, d Distance) Distance) {
	q := split(query)
	row := make([]int, len(q)+1)
	for id, key := range s.keys {
		length := int32(max(len(q), len(key), 1))
		if (Distance{length - int32(min(len(q), len(key))), length}).Compare(bound) > 0 {
			continue
		}
		for i := range row {
			row[i] = i
		}
		for _, token := range key {
			corner := row[0]
			row[0]++
			for i := range q {
				if q[i] != token {
					corner++
				}
				corner, row[i+1] = row[i+1], min(corner, row[i]+1, row[i+1]+1)
			}
		}
		if d := (Distance{int32(row[len(q)]), length}); d.Compare(bound) <= 0 {
			bound = visit(id, d)
		}
	}
}

// Length returns the number of a key's tokens.
func Length(key string) (n int) {
	for range tokens(key) {
		n++
	}
	return n
}
