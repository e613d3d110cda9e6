package leak

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/disk"
)

// The reasons for which a file is not searched, beside a failure to read it.
var (
	ErrBinary  = errors.New("it is not text")
	ErrPointer = errors.New("it is a Git LFS pointer; `git lfs pull` fetches its content")
)

// sniffBytes is how much of a file decides whether it is text.
const sniffBytes = 8000

// Searched is what one place holds.
type Searched struct {
	Place
	Leaks      []Leak
	Candidates []Candidate
	Err        error
}

// SearchPlaces searches several places at a time for copies, and with r, if it is not
// nil, for rewordings. It calls done for each place, never twice at once.
func (x *Index) SearchPlaces(ctx context.Context, places []Place, r *Rewordings, done func(Searched)) error {
	var group errgroup.Group
	var reporting sync.Mutex
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, place := range places {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			found := Searched{Place: place}
			found.Err = place.read(ctx, func(text io.Reader) error { return x.searchBoth(&found, text, r) })
			if failure, ok := errors.AsType[*fs.PathError](found.Err); ok {
				found.Err = failure.Err
			}
			reporting.Lock()
			defer reporting.Unlock()
			done(found)
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// searchBoth reads the text once, since it may be a pipe.
func (x *Index) searchBoth(found *Searched, text io.Reader, r *Rewordings) (err error) {
	if r != nil {
		var reading sync.WaitGroup
		copied, copier := io.Pipe()
		reading.Go(func() { found.Candidates, _ = r.Search(found.Name, copied) }) // its errors are the other search's
		defer reading.Wait()
		defer copier.Close()
		text = io.TeeReader(text, copier)
	}
	found.Leaks, err = x.Search(found.Name, text)
	return err
}

func (p Place) read(ctx context.Context, use func(text io.Reader) error) error {
	if p.err != nil {
		return p.err
	}
	file, err := os.Open(p.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	content, err := p.decompressed(file)
	if err != nil {
		return err
	}
	defer content.Close()
	text := bufio.NewReaderSize(disk.Text(content), sniffBytes)
	switch head, err := text.Peek(sniffBytes); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case isBinary(head):
		return ErrBinary
	case bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/")):
		return ErrPointer
	}
	return use(text)
}

// isBinary lets a text have a stray zero byte, as database exports do.
func isBinary(head []byte) bool {
	zeros := bytes.Count(head, []byte{0})
	broken := len(head) - len(bytes.ToValidUTF8(head, nil))
	return zeros > 0 && (zeros+broken)*100 > len(head) || bytes.HasPrefix(head, []byte("%PDF-"))
}

func (p Place) decompressed(file io.Reader) (io.ReadCloser, error) {
	switch ext := strings.ToLower(filepath.Ext(p.Path)); {
	case p.Unpack && ext == ".gz":
		return gzip.NewReader(file)
	case p.Unpack && ext == ".zst":
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(file), nil
}
