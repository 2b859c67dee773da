package nearest

// Between returns the distance between two keys, neither of them empty.
func Between(a, b string) Distance {
	found := Farthest
	NewSet([]string{b}).Search(a, Farthest, func(_ int, d Distance) Distance {
		found = d
		return d
	})
	return found
}
