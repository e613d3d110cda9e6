package system

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// maxReplyBytes bounds a reply as JSON, which escapes and wraps an output of the largest size.
const maxReplyBytes = 2 * set.MaxCaseBytes

// replay answers from a file of recorded replies. It holds only where each line is.
type replay struct {
	noChecks
	name          string
	file          *os.File
	content       io.ReaderAt       // the file, or its text in memory
	lines         map[string][]span // by case id, in the order of the repeats
	fewestRepeats int
	digest        set.Digest
}

type span struct{ offset, length int64 }

func openReplay(in *Instance) (adapter, error) {
	file, err := os.Open(pathFrom(in.origin.dir, in.expanded.File))
	if err != nil {
		return nil, err
	}
	r := &replay{name: in.expanded.File, file: file, content: file, lines: map[string][]span{}, fewestRepeats: math.MaxInt}
	if err := r.load(); err != nil {
		r.close()
		return nil, err
	}
	for _, spans := range r.lines {
		r.fewestRepeats = min(r.fewestRepeats, len(spans))
	}
	return r, nil
}

// load checks every line, and notes where it is.
func (r *replay) load() error {
	// A pipe has no offsets, and those of UTF-16 (whose mark starts with FE or FF) are of no use.
	var first [1]byte
	if _, err := r.file.ReadAt(first[:], 0); err != nil || first[0] >= 0xFE {
		text, err := io.ReadAll(disk.Text(r.file))
		if err != nil {
			return err
		}
		r.content = bytes.NewReader(text)
	}
	var at, next int64 // the offsets of the current line and the next
	scanner := bufio.NewScanner(io.NewSectionReader(r.content, 0, 1<<62))
	scanner.Buffer(make([]byte, 64<<10), maxReplyBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := scanLines(data, atEOF)
		at, next = next, next+int64(advance)
		return advance, line, err
	})
	hash := sha256.New()
	number := 1
	for ; scanner.Scan(); number++ {
		text := doc.JSONContent(scanner.Bytes())
		if text == nil {
			continue
		}
		id, _, err := readRecorded(text)
		if err != nil && !is[reportedError](err) {
			return fault.Bad("%s:%d: %w", r.name, number, err).
				WithHint(`each line is one reply, such as {"id": "case-1", "output": "..."}`)
		}
		r.lines[id] = append(r.lines[id], span{at, int64(len(scanner.Bytes()))})
		hash.Write(text)
	}
	r.digest = set.Sum(hash.Sum(nil))
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.Bad("%s:%d: %w", r.name, number, errTooLarge)
	case err == nil && len(r.lines) == 0:
		return fault.Bad("%s holds no replies", r.name)
	default:
		return err
	}
}

// scanLines is bufio.ScanLines for lines that may also end in CR alone.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if cr := bytes.IndexAny(data, "\r\n"); cr >= 0 && data[cr] == '\r' && cr+1 < len(data) && data[cr+1] != '\n' {
		return cr + 1, data[:cr], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func readRecorded(text []byte) (id string, reply Reply, err error) {
	if bytes.HasPrefix(text, []byte("[")) {
		return "", Reply{}, errors.New("this is a JSON list, not JSONL; `jq -c '.[]'` converts it")
	}
	n, err := doc.ParseReplyJSON(text)
	if errors.Is(err, doc.ErrTooManyValues) { // the error of that trial alone
		var line struct{ ID doc.JSON }
		if json.Unmarshal(text, &line, doc.V1) == nil && line.ID != "" {
			return strings.TrimSpace(line.ID.Text()), Reply{}, reportedError(err.Error())
		}
	}
	if err != nil {
		return "", Reply{}, withoutLine(err)
	}
	id = strings.TrimSpace(n.At("id").AsText())
	if id == "" {
		return "", Reply{}, errors.New(`the line is not an object with the "id" of its case`)
	}
	reply, err = readReply(&n)
	return id, reply, err
}

func (r *replay) answer(_ context.Context, c *conversation) (Reply, error) {
	request := &c.request
	request.Turns, c.user = nil, nil // a line holds the answers to all of them
	spans := r.lines[request.CaseID]
	if len(spans) == 0 {
		return Reply{}, external{fmt.Errorf("%s has no reply with this case's id", r.name)}
	}
	if request.Repeat >= len(spans) {
		lines := phrase.Count(len(spans), "line")
		err := fmt.Errorf("%s has %s with this case's id, and none for repeat %d", r.name, lines, request.Repeat+1)
		return Reply{}, external{err}
	}
	line := make([]byte, spans[request.Repeat].length)
	n, _ := r.content.ReadAt(line, spans[request.Repeat].offset)
	id, reply, err := readRecorded(doc.JSONContent(line[:n]))
	if id != request.CaseID {
		return Reply{}, &Fatal{fault.Bad("%s changed during the run", r.name)}
	}
	return reply, err
}

func (r *replay) preview(Request) (string, error) {
	return "Nothing is sent: the replies are read from " + r.name + ".", nil
}

func (r *replay) close() { _ = r.file.Close() }
