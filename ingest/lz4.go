package ingest

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// lz4Codec reads Parquet's older LZ4, which Arrow leaves out. Under that name fastparquet writes one raw block,
// and Hadoop a series of them, each after its two sizes.
type lz4Codec struct{ compress.Codec }

func init() {
	if raw, err := compress.GetCodec(compress.Codecs.Lz4Raw); err == nil {
		compress.RegisterCodec(compress.Codecs.Lz4, lz4Codec{raw})
	}
}

func (c lz4Codec) Decode(dst, src []byte) []byte {
	const sizeBytes = 8
	filled := 0
	for rest := src; len(rest) > sizeBytes; {
		size := int(binary.BigEndian.Uint32(rest))
		packed := int(binary.BigEndian.Uint32(rest[4:]))
		if size > len(dst)-filled || packed > len(rest)-sizeBytes {
			break
		}
		filled += len(c.Codec.Decode(dst[filled:][:size], rest[sizeBytes:][:packed]))
		rest = rest[sizeBytes+packed:]
		if len(rest) == 0 {
			return dst[:filled]
		}
	}
	return c.Codec.Decode(dst, src)
}
