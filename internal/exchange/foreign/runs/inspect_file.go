package runs

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
)

const (
	journalStart = "_journal/start.json"

	mostValueBytes = 256 << 20 // of one sample, or any other part of a log
	mostExpansion  = 1000      // how many times its size an archive may unpack to, beyond mostValueBytes
)

var errTooLarge = errors.New("a part of the log is larger than 256 MiB, which is the limit")

// logDecoder reads a log in pieces, so that its size does not matter.
type logDecoder struct {
	*jsontext.Decoder
	source *metered
}

func newLogDecoder(r io.Reader) logDecoder {
	source := &metered{Reader: exchange.Lenient(r)} // an unscored sample has a bare NaN
	return logDecoder{jsontext.NewDecoder(source, doc.Lenient), source}
}

// members reads a mapping, and returns those of its members that are wanted.
// If onSample is not nil, it reads the items of the member samples.
func (d logDecoder) members(wanted []string, onSample func(logDecoder) error) (doc.Node, error) {
	kept := doc.Node{Kind: doc.Mapping}
	if token, err := d.ReadToken(); err != nil {
		return kept, err
	} else if token.Kind() != '{' {
		return kept, errors.New("this is not an Inspect log")
	}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return kept, err
		}
		d.source.read = 0
		switch key := token.String(); {
		case key == "samples" && onSample != nil && d.PeekKind() == '[':
			err = d.items(onSample)
		case slices.Contains(wanted, key):
			err = d.keep(&kept, key)
		default:
			err = d.SkipValue()
		}
		if err != nil {
			return kept, err
		}
	}
	_, err := d.ReadToken()
	return kept, err
}

func (d logDecoder) items(read func(logDecoder) error) error {
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		err = read(d)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (d logDecoder) keep(mapping *doc.Node, key string) error {
	text, err := d.ReadValue()
	if err != nil {
		return err
	}
	n, err := doc.ParseJSON(text, 1)
	n.Key = key
	mapping.Items = append(mapping.Items, n)
	return err
}

func (l *inspectLog) readSample(d logDecoder) error {
	n, err := d.members([]string{"id", "epoch", "input", "choices", "target", "scores", "metadata", "error", "attachments"}, nil)
	if err == nil && n.At("id") == nil {
		err = errors.New("a sample has no id")
	}
	if err == nil {
		l.addSample(&n)
	}
	return err
}

func (l *inspectLog) readHeader(d logDecoder) (err error) {
	l.header, err = d.members([]string{"status", "eval", "plan"}, l.readSample)
	return err
}

func (l *inspectLog) readJSON(src *exchange.Source) error {
	err := l.readHeader(newLogDecoder(src.Text()))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("not valid JSON: it ends before the log is complete")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON near byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}

func (l *inspectLog) readArchive(src *exchange.Source) error {
	archive, err := zip.NewReader(src.Raw(), src.Raw().Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or was cut short: %w", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxMemory(mostValueBytes)))
	// archive/zip fails a member that unpacks to more than it declares, so the declared sizes can be trusted.
	budget := uint64(mostValueBytes + mostExpansion*src.Raw().Size())
	for _, member := range archive.File {
		if member.UncompressedSize64 > budget {
			return fmt.Errorf("the archive unpacks to more than %d times its size, which is the limit", mostExpansion)
		}
		budget -= member.UncompressedSize64
	}
	for _, member := range archive.File {
		var err error
		switch folder, name := path.Split(member.Name); {
		case member.Name == "header.json", member.Name == journalStart && l.header.At("status") == nil:
			err = readMember(member, l.readHeader)
		case strings.HasPrefix(folder, "samples/") && isSample(folder, name):
			err = readMember(member, l.readSample)
		}
		if err != nil {
			return fmt.Errorf("%.100s: %v", member.Name, err) //nolint:errorlint // a line in a member is no line of the file
		}
	}
	return nil
}

// isSample knows ID_epoch_N.json, and ID_epoch_N/sample.json, beside which the transcript is kept in chunks.
func isSample(folder, name string) bool {
	if name == "sample.json" {
		name = path.Base(folder) + ".json"
	}
	return strings.Contains(name, "_epoch_") && path.Ext(name) == ".json"
}

func readMember(member *zip.File, read func(logDecoder) error) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return read(newLogDecoder(content))
}

// metered fails once too much has been read for one value.
type metered struct {
	io.Reader
	read int // since the caller last reset it
}

func (m *metered) Read(p []byte) (int, error) {
	if m.read > mostValueBytes {
		return 0, errTooLarge
	}
	n, err := m.Reader.Read(p)
	m.read += n
	return n, err
}
