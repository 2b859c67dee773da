package spanparser

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/phrasemill/phrasemill/internal/lang/matrix"
)

// A model file is, with numbers in little-endian order:
//
//	magic     "phrasemill parser\n"
//	version   uint32
//	header    uint32 length, then JSON
//	features  a uint64 hash for each
//	vectors   a quantised row for each feature
//	network   the quantised rows of each matrix, in the order of newNetwork
//	checksum  uint32 CRC-32 of all before it
//
// A quantised row is a float32 scale, then an int8 for each column. Versions 1 and 2 differ only in
// their networks: greedyPass runs the first, and quantisedPass the second.
const (
	magic         = "phrasemill parser\n"
	formatVersion = 2
)

type header struct {
	Version  int        `json:"-"`
	Shape    shape      `json:"shape"`
	Tags     []string   `json:"tags"`
	Chains   [][]string `json:"chains"` // the labels of one span, innermost first
	Features int        `json:"features"`
}

// isGreedy reports whether the model has format 1, whose products are in floating point.
func (h *header) isGreedy() bool { return h.Version == 1 }

// Model is a trained parser.
type Model struct {
	header
	rows        map[feature]int32
	vectors     storedRows // stays in the file's bytes: a word's vector is two cache lines
	network     *network
	workspaces  sync.Pool
	fingerprint func() string
}

// Unfused ends the fingerprint of a model of format 1 on a processor that rounds its products in another way.
const Unfused = "-unfused"

// revision goes up whenever the same file of today's format would give other trees, as after a change in where
// sentences end. Format 1 has revision 1, and its trees never change.
const revision = 2

// Fingerprint names the model, and the revision of the code that runs it.
func (m *Model) Fingerprint() string { return m.fingerprint() }

func (h *header) fingerprintOf(file []byte) string {
	sum := sha256.Sum256(file)
	if !h.isGreedy() {
		return fmt.Sprintf("native-%d-%x", revision, sum[:8])
	}
	name := fmt.Sprintf("native-1-%x", sum[:8])
	if !matrix.Fused() {
		name += Unfused
	}
	return name
}

// storedRows is quantised rows as a file holds them.
type storedRows struct {
	data []byte
	cols int
}

func (q storedRows) row(i int) (scale float32, values []byte) {
	row := q.data[i*(4+q.cols):][:4+q.cols]
	return math.Float32frombits(binary.LittleEndian.Uint32(row)), row[4:]
}

func appendQuantised(file []byte, row []float32) []byte {
	scale := max(slices.Max(row), -slices.Min(row), 1e-20) / 127
	file = binary.LittleEndian.AppendUint32(file, math.Float32bits(scale))
	for _, x := range row {
		file = append(file, byte(int8(math.Round(float64(x/scale)))))
	}
	return file
}

func encode(h header, keys []feature, vectors matrix.Matrix, n *network) ([]byte, error) {
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	file := binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)
	file = append(binary.LittleEndian.AppendUint32(file, uint32(len(text))), text...)
	for _, key := range keys {
		file = binary.LittleEndian.AppendUint64(file, uint64(key))
	}
	for i := range vectors.Rows {
		file = appendQuantised(file, vectors.Row(i))
	}
	for _, l := range n.all {
		for i := range l.weights.Rows {
			file = appendQuantised(file, l.weights.Row(i))
		}
	}
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file)), nil
}

var errDamaged = errors.New("the parser model is cut off or damaged")

// Load reads a model file. The model keeps file, which must not change.
func Load(file []byte) (*Model, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	if !ok || len(rest) < 12 {
		return nil, errors.New("not a model from 'phrasemill parser train'")
	}
	version := binary.LittleEndian.Uint32(rest)
	if version < 1 || version > formatVersion {
		return nil, fmt.Errorf("the parser model has format version %d, "+
			"and this phrasemill reads versions 1 to %d: upgrade it", version, formatVersion)
	}
	checked, sum := file[:len(file)-4], file[len(file)-4:]
	size := int(binary.LittleEndian.Uint32(rest[4:]))
	rest = rest[8 : len(rest)-4]
	m := &Model{header: header{Version: int(version)}}
	if crc32.ChecksumIEEE(checked) != binary.LittleEndian.Uint32(sum) || size < 0 || size > len(rest) ||
		json.Unmarshal(rest[:size], &m.header) != nil || !m.valid(len(rest)-size) {
		return nil, errDamaged
	}
	rest = rest[size:]
	m.rows = make(map[feature]int32, m.Features)
	for i := range m.Features {
		m.rows[feature(binary.LittleEndian.Uint64(rest[8*i:]))] = int32(i)
	}
	m.vectors = storedRows{rest[8*m.Features:], m.Shape.Input}
	rest = rest[m.Features*(12+m.Shape.Input):]
	m.network = newNetwork(m.header)
	for _, l := range m.network.all {
		size := l.weights.Rows * (4 + l.weights.Cols)
		if size > len(rest) {
			return nil, errDamaged
		}
		for i := range l.weights.Rows {
			scale, values := storedRows{rest, l.weights.Cols}.row(i)
			matrix.AddBytes(l.weights.Row(i), values, scale)
		}
		if m.isGreedy() {
			l.packed.Pack(l.matrix())
		} else {
			l.quantised = matrix.NewWeights(l.matrix())
		}
		rest = rest[size:]
	}
	m.fingerprint = sync.OnceValue(func() string { return m.fingerprintOf(file) })
	return m, nil
}

// valid reports whether the header describes a network that works, in a file with size bytes
// after it.
func (h *header) valid(size int) bool {
	s := h.Shape
	for _, n := range []int{s.Input, s.State, s.Hidden} {
		if n <= 0 || n > 1024 || n%matrix.Lanes != 0 {
			return false
		}
	}
	if s.Layers < 1 || s.Layers > 8 || h.Features < 0 || h.Features > size/(12+s.Input) ||
		len(h.Tags) == 0 || len(h.Chains) == 0 || len(h.Tags)+len(h.Chains) > size/min(s.State, s.Hidden) {
		return false
	}
	if 8*s.Layers*s.State*s.State > size { // The recurrent weights alone take this much.
		return false
	}
	labelled := h.Chains
	if h.isGreedy() {
		labelled = labelled[1:]
	}
	if len(labelled) == 0 || slices.ContainsFunc(labelled, func(chain []string) bool { return len(chain) == 0 }) {
		return false
	}
	unprintable := func(label string) bool { return label == "" || strings.ContainsAny(label, "() \t\r\n") }
	return !slices.ContainsFunc(h.Tags, unprintable) && !slices.ContainsFunc(slices.Concat(h.Chains...), unprintable)
}
