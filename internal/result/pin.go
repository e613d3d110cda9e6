package result

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
)

// pack returns a pinned run's rows in a form that nobody reads by accident, in a review or a search.
// It is no secret from someone who sets out to read it: only a lock is.
func pack(rows []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(rows)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return json.Marshal(storedRows{Packed: packed.Bytes()})
}

func unpack(packed []byte) ([]byte, error) {
	const most = 1 << 30 // above the rows of the largest set
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, most))
}
