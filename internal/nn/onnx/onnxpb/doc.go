// Package onnxpb holds the protobuf messages of the ONNX format. They are generated from onnx/onnx.proto of ONNX
// 1.17.0, whose licence is in this folder.
//
// The file's package is renamed, since Go's protobuf runtime panics when a program links two copies of one name.
// To generate them again, run this in the repository's root, with DIR a new folder:
//
//	mkdir DIR/phrasemill
//	sed 's/^package onnx;/package phrasemill.onnx;/' PATH/TO/onnx.proto > DIR/phrasemill/onnx.proto
//	module=github.com/phrasemill/phrasemill
//	protoc -I DIR --go_out=. --go_opt=module=$module \
//	  --go_opt=Mphrasemill/onnx.proto=$module/internal/nn/onnx/onnxpb phrasemill/onnx.proto
package onnxpb
