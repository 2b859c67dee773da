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
