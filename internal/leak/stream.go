package leak

import (
	"errors"
	"io"
	"slices"
)

const (
	blockBytes = 128 << 10
	keptBytes  = 16 << 10 // of the block before, for quoting a passage that starts there
	// margin is the number of words at hand on each side of those being visited.
	margin = 256
)

// stream holds a moving window of a text's words. When it is used again for the next text, passed goes on counting,
// so the places that a search noted in the last one lie too far back to matter and need no clearing.
type stream struct {
	splitter
	passed int64 // the words before the window's first

	buffer []byte
	base   int64 // the offset of the buffer's first byte
}

// walk reads r to its end, and calls visit with ranges of s.words that together
// hold each word of the text once.
func (s *stream) walk(r io.Reader, visit func(from, to int)) error {
	s.passed += int64(len(s.words)) + 2*margin
	s.splitter = splitter{words: s.words[:0], breaks: true}
	s.base = 0
	s.buffer = slices.Grow(s.buffer[:0], keptBytes+blockBytes)
	for next := 0; ; {
		err := s.fill(r)
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		s.write(s.buffer[s.offset-s.base:], last)
		if last {
			visit(next, len(s.words))
			return nil
		}
		if drop := len(s.words) - 2*margin; drop > 0 {
			visit(next, drop+margin)
			s.words = slices.Delete(s.words, 0, drop)
			next = margin
			s.passed += int64(drop)
		}
		s.base += int64(len(s.buffer) - keptBytes)
		s.buffer = s.buffer[:copy(s.buffer, s.buffer[len(s.buffer)-keptBytes:])]
	}
}

// fill differs from io.ReadFull in that a truncated archive stays an error.
func (s *stream) fill(r io.Reader) (err error) {
	for n := 0; len(s.buffer) < cap(s.buffer) && err == nil; {
		n, err = r.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		s.buffer = s.buffer[:len(s.buffer)+n]
	}
	return err
}

// quote returns the text of a range of s.words, as far as it is still at hand.
func (s *stream) quote(from, to int) string {
	start, end := max(0, s.words[from].offset-s.base), int64(len(s.buffer))
	if to < len(s.words) {
		end = max(0, s.words[to].offset-s.base)
	}
	return string(s.buffer[start:min(end, start+keptBytes)])
}
