package onnx

import (
	"fmt"

	"github.com/phrasemill/phrasemill/internal/nn/onnx/onnxpb"
)

// OutsideFile is the name of the file, beside a model's own, in which a runtime looks for Model.Outside.
const OutsideFile = "tensors.bin"

const (
	// leastOutside keeps small tensors in the model, since a runtime reads shapes and axes before any other file.
	leastOutside = 4096
	// outsideAlignment lets a runtime that maps the file use each tensor in place.
	outsideAlignment = 64
)

// moveOutside takes the content out of the larger tensors, and returns the parts of the file that they then point to.
func moveOutside(tensors []*onnxpb.TensorProto) (parts [][]byte) {
	var offset int64
	for _, t := range tensors {
		length := int64(len(t.RawData))
		if length < leastOutside {
			continue
		}
		padding := (outsideAlignment - length%outsideAlignment) % outsideAlignment
		parts = append(parts, t.RawData, make([]byte, padding))
		pointTo(t, Location{File: OutsideFile, Offset: offset, Length: length})
		offset += length + padding
	}
	return parts
}

// pointTo gives a tensor a place in another file instead of content of its own.
func pointTo(t *onnxpb.TensorProto, at Location) {
	t.RawData, t.DataLocation = nil, onnxpb.TensorProto_EXTERNAL.Enum()
	t.ExternalData = []*onnxpb.StringStringEntryProto{
		{Key: new("location"), Value: &at.File},
		{Key: new("offset"), Value: new(fmt.Sprint(at.Offset))},
		{Key: new("length"), Value: new(fmt.Sprint(at.Length))},
	}
}
