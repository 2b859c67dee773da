package blobstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"

	"github.com/phrasemill/phrasemill/internal/builds/outdir"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
	"github.com/phrasemill/phrasemill/internal/fault"
)

const (
	pointerName    = "current.json"
	pointerVersion = 1
	pointerLimit   = 1 << 16
)

type pointer struct {
	FormatVersion int    `json:"format_version"`
	Build         string `json:"build"`
}

func decodePointer(path string, data []byte) (string, error) {
	var p pointer
	switch err := json.Unmarshal(data, &p); {
	case p.FormatVersion > pointerVersion:
		return "", fault.Inputf("%s has format version %d, and the newest that this phrasemill reads is %d: "+
			"upgrade phrasemill", path, p.FormatVersion, pointerVersion)
	case err != nil || p.FormatVersion < 1 || !outdir.IsID(p.Build):
		return "", fault.Inputf("%s does not name a build of phrasemill: move it away, or name another prefix", path)
	}
	return p.Build, nil
}

func (b *bucket) Current(ctx context.Context) (current remote.Pointer, err error) {
	var data []byte
	err = b.do("reading", pointerName, func(bucket *blob.Bucket) error {
		file, err := bucket.NewReader(ctx, pointerName, nil)
		if err != nil {
			return err
		}
		var answer s3.GetObjectOutput
		if file.As(&answer) && answer.ETag != nil {
			current.Tag = *answer.ETag
		}
		data, err = io.ReadAll(io.LimitReader(file, pointerLimit))
		return errors.Join(err, file.Close())
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return remote.Pointer{}, nil
	case err != nil:
		return remote.Pointer{}, err
	case current.Tag == "":
		return remote.Pointer{}, fmt.Errorf("the server gives %s no ETag, which a conditional write needs",
			b.Path(pointerName))
	}
	current.Build, err = decodePointer(b.Path(pointerName), data)
	return current, err
}

func (b *bucket) Point(ctx context.Context, read remote.Pointer, build string) error {
	data, err := json.Marshal(pointer{pointerVersion, build})
	if err != nil {
		return err
	}
	options := &blob.WriterOptions{ContentType: "application/json", IfNotExist: read.Tag == ""}
	if read.Tag != "" {
		options.BeforeWrite = func(as func(any) bool) error {
			var request *transfermanager.UploadObjectInput
			if !as(&request) {
				return errors.ErrUnsupported
			}
			request.IfMatch = &read.Tag
			return nil
		}
	}
	err = b.do("writing", pointerName, func(bucket *blob.Bucket) error {
		return bucket.WriteAll(ctx, pointerName, append(data, '\n'), options)
	})
	if err == nil {
		return nil
	}
	// A write whose answer was lost is sent again, and then fails its own condition.
	switch now, readErr := b.Current(ctx); {
	case readErr != nil:
		return fmt.Errorf("build %s may or may not be the current one: %w", build, err)
	case now.Build == build:
		return nil
	case now.Tag != read.Tag:
		return remote.ErrOvertaken
	}
	return err
}
