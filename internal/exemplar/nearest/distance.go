package nearest

// Distance is a normalised Levenshtein distance, kept as a fraction so that ties are exact.
type Distance struct {
	Edits  int32
	Length int32 // of the longer key, in tokens
}

// Farthest is the greatest distance between two keys. As a bound it excludes nothing.
var Farthest = Distance{1, 1}

// Compare returns a negative number if d is less than e, zero if they are equal, and else a positive one.
func (d Distance) Compare(e Distance) int {
	return int(d.Edits)*int(e.Length) - int(e.Edits)*int(d.Length)
}

// Between returns the distance between two keys. It is Farthest if either has no tokens.
func Between(a, b string) Distance {
	letters := alphabet{symbols: map[string]uint32{}}
	query := letters.appendSymbols(nil, a, true)
	key := letters.appendSymbols(nil, b, true)
	if len(query) == 0 || len(key) == 0 {
		return Farthest
	}
	var p pattern
	p.reset(query, len(letters.symbols)+1)
	return Distance{int32(p.edits(key)), int32(max(len(query), len(key)))}
}
