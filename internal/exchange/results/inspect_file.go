package results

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
	"github.com/goldset/goldset/internal/sheet"
)

const (
	journalStart = "_journal/start.json"

	mostValueBytes = 256 << 20 // of one sample, or any other part of a log
	mostExpansion  = 1000      // how many times its size an archive may unpack to, beyond mostValueBytes
)

var errTooLarge = errors.New("a part of the log is larger than 256 MiB, which is the limit")

// readMembers reads a mapping, and returns the members that are wanted. If samples is one, its items go to the log.
func (l *inspectLog) readMembers(d exchange.Decoder, wanted ...string) (doc.Node, error) {
	kept := doc.Node{Kind: doc.Mapping}
	token, err := d.ReadToken()
	if err == nil && token.Kind() != '{' {
		err = errors.New("this is not an Inspect log")
	}
	for err == nil {
		if token, err = d.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		d.Allow(mostValueBytes, errTooLarge)
		switch key := token.String(); {
		case !slices.Contains(wanted, key):
			err = d.SkipValue()
		case key == "samples" && d.PeekKind() == '[':
			err = l.readSamples(d)
		default:
			var text jsontext.Value
			if text, err = d.ReadValue(); err == nil {
				var n doc.Node
				n, err = doc.ParseJSON(text, 1)
				n.Key = key
				kept.Items = append(kept.Items, n)
			}
		}
	}
	return kept, err
}

func (l *inspectLog) readSamples(d exchange.Decoder) error {
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		err = l.readSample(d)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (l *inspectLog) readSample(d exchange.Decoder) error {
	n, err := l.readMembers(d, "id", "epoch", "input", "choices", "target", "scores", "metadata", "error", "attachments")
	if err == nil && n.At("id") == nil {
		err = errors.New("a sample has no id")
	}
	if err == nil {
		l.addSample(&n)
	}
	return err
}

func (l *inspectLog) readHeader(d exchange.Decoder) (err error) {
	l.header, err = l.readMembers(d, "status", "eval", "plan", "samples")
	return err
}

func logDecoder(r io.Reader) exchange.Decoder {
	d := exchange.NewDecoder(exchange.StrictJSON(r)) // an unscored sample has a bare NaN
	d.Allow(mostValueBytes, errTooLarge)
	return d
}

// read takes a log in pieces, so that its size does not matter.
func (l *inspectLog) read(src *exchange.Source) error {
	if sheet.IsZip(src.Head) {
		return l.readArchive(src)
	}
	err := l.readHeader(logDecoder(src.Text()))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("not valid JSON: it ends before the log is complete")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON near byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}

func readMember(member *zip.File, read func(exchange.Decoder) error) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return read(logDecoder(content))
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
