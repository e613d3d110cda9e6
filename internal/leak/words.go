package leak

import (
	"bytes"
	"html"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/lists"
)

// word is a word without its letter case, accents and apostrophes.
type word struct {
	hash   uint32
	stem   uint32 // the hash of its first stemLetters letters, or of a whole number
	line   int32
	weight uint8 // roughly its letters and a space, up to maxWeight
	number bool  // it ends in a digit
	breaks bool  // a sentence, a line or a quoted string ends before it
	offset int64 // of its first byte
}

const (
	maxWeight       = 8
	ideographWeight = 3
	stemLetters     = 4
	longestEscape   = 16 // bytes, as in \\ud83d\\ude00

	fnvOffset, fnvPrime = 2166136261, 16777619
)

// splitter cuts a stream into words. It reads the escapes of JSON, YAML, HTML and
// source code wherever they stand, so it need not know the file's format.
type splitter struct {
	words []word

	open    word // the word being read, if letters > 0
	letters int
	digit   bool // the last letter was one
	breaks  bool
	line    int32 // from 0
	offset  int64 // of the bytes being split
	at      int64 // of the character being read
}

func split(text string) []word {
	s := splitter{words: make([]word, 0, len(text)/5+1)}
	s.write([]byte(text), true)
	return s.words
}

// write splits p and adds the bytes that it used to the offset. Unless p is the last of
// the stream, it leaves a tail that could be half a character or half an escape.
func (s *splitter) write(p []byte, last bool) {
	i, end := 0, len(p)
	if !last {
		end -= longestEscape
	}
	for i < end {
		r, size := rune(p[i]), 1
		s.at = s.offset + int64(i)
		switch {
		case 'a' <= r && r <= 'z':
			s.letter(r)
			i++
			continue
		case r == '\n', r == '\r' && (i+1 == len(p) || p[i+1] != '\n'):
			s.line++
		case r == '\\':
			r, size = unescape(p[i:])
		case r == '&':
			r, size = entity(p[i:])
		case r == ',' && s.digit && startsThousand(p[i+1:]):
			r = joiner
		case r == '.' && s.digit && i+1 < len(p) && isDigit(rune(p[i+1])):
			r = ' '
		case r >= utf8.RuneSelf:
			r, size = utf8.DecodeRune(p[i:])
		}
		s.character(r)
		i += size
	}
	s.offset += int64(i)
	if last {
		s.close()
	}
}

// joiner is a character that neither ends a word nor adds to it.
const joiner = '\''

func (s *splitter) character(r rune) {
	switch {
	case 'a' <= r && r <= 'z', isDigit(r):
		s.letter(r)
	case 'A' <= r && r <= 'Z':
		s.letter(r + 'a' - 'A')
	case r == joiner:
	case r < utf8.RuneSelf:
		s.close()
		s.breaks = s.breaks || r == '\n' || r == '.' || r == '?' || r == '!' || r == '"' || r == ':'
	case r == '’' || r == '‘' || r == 'ʼ' || r == '´':
	case 0x4e00 <= r && r <= 0x9fff:
		s.ideograph(r)
	default:
		var buf [utf8.UTFMax]byte
		plain := norm.NFKD.Properties(utf8.AppendRune(buf[:0], r)).Decomposition()
		if plain == nil {
			s.beyondASCII(r)
		}
		for _, part := range string(plain) {
			s.character(part)
		}
	}
}

func (s *splitter) beyondASCII(r rune) {
	switch {
	case r == 'ß':
		s.letter('s')
		s.letter('s')
	case 0xac00 <= r && r <= 0xd7a3:
		for _, jamo := range norm.NFD.String(string(r)) {
			s.letter(jamo)
		}
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		if !unicode.In(r, unicode.M, unicode.Cf) {
			s.close()
			s.breaks = s.breaks || unicode.Is(unicode.Sentence_Terminal, r)
		} else if 0x900 <= r && r < 0xe00 { // in the scripts of India a mark is a vowel
			s.letter(r)
		}
	case r < 0xe00:
		s.letter(unicode.ToLower(unicode.ToUpper(r)))
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		s.ideograph(r)
	default:
		s.letter(unicode.ToLower(r))
		// These have an alphabet and no spaces. Ending a word at a fixed third of
		// the letters cuts a passage alike wherever it stands.
		if r%3 == 0 && unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			s.close()
		}
	}
}

func (s *splitter) letter(r rune) {
	if s.letters == 0 {
		s.open = word{hash: fnvOffset, line: s.line + 1, breaks: s.breaks, offset: s.at}
		s.breaks = false
	}
	s.open.hash = (s.open.hash ^ uint32(r)) * fnvPrime
	s.digit = isDigit(r)
	s.letters++
	if s.letters <= stemLetters || s.digit {
		s.open.stem = s.open.hash
	}
}

// ideograph makes a word of one character, for scripts that leave no spaces.
func (s *splitter) ideograph(r rune) {
	s.close()
	s.letter(r)
	s.close()
	s.words[len(s.words)-1].weight = ideographWeight
}

func (s *splitter) close() {
	if s.letters > 0 {
		s.open.weight = uint8(min(s.letters+1, maxWeight))
		s.open.number = s.digit
		s.words = append(s.words, s.open)
		s.letters, s.digit = 0, false
	}
}

// unescape reads the escape at the start of p. A run of backslashes counts as
// one, since a string inside a string has them doubled.
func unescape(p []byte) (r rune, size int) {
	if len(p) < 2 {
		return ' ', 1
	}
	switch p[1] {
	case '\\', '\'':
		return joiner, 1
	case 'n':
		return '\n', 2
	case 'r', 't':
		return ' ', 2
	case 'x':
		return hexadecimal(p, 2)
	case 'U':
		return hexadecimal(p, 8)
	case 'u':
		r, size = hexadecimal(p, 4)
		if rest := p[size:]; utf16.IsSurrogate(r) && bytes.HasPrefix(rest, []byte(`\u`)) {
			low, more := hexadecimal(rest, 4)
			return utf16.DecodeRune(r, low), size + more
		}
		return r, size
	}
	return ' ', 1
}

func hexadecimal(p []byte, digits int) (r rune, size int) {
	size = 2 + digits
	if len(p) >= size {
		if code, err := strconv.ParseUint(string(p[2:size]), 16, 21); err == nil {
			return rune(code), size
		}
	}
	return ' ', 1
}

func entity(p []byte) (r rune, size int) {
	size = bytes.IndexByte(p[:min(len(p), longestEscape)], ';') + 1
	if size > 0 {
		if plain := html.UnescapeString(string(p[:size])); utf8.RuneCountInString(plain) == 1 {
			r, _ = utf8.DecodeRuneInString(plain)
			return r, size
		}
	}
	return ' ', 1
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// startsThousand reports whether p starts with exactly three digits.
func startsThousand(p []byte) bool {
	digits := 0
	for digits < min(len(p), 4) && isDigit(rune(p[digits])) {
		digits++
	}
	return digits == 3
}

// mix adds a word's hash to that of the words before it.
func mix(sum uint64, hash uint32) uint64 {
	sum = (sum ^ uint64(hash)) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29
}

func hashAll(hashes []uint32) (sum uint64) {
	for _, hash := range hashes {
		sum = mix(sum, hash)
	}
	return sum
}

func hashesOf(words []word) []uint32 { return lists.Map(words, func(w word) uint32 { return w.hash }) }
