package remote

import "bytes"

// surrogates mends a character that comes as two escapes in two events, as it does from JavaScript
// that cuts a text by its length. Read apart, each half would be U+FFFD.
type surrogates struct {
	high string // the escape that ended a string of an earlier event
}

// join moves a first half from the end of a JSON string to before the second half, which begins a later one.
func (s *surrogates) join(data []byte) []byte {
	const size = len(`\ud83d`)
	if len(data) == 0 || data[0] != '{' && data[0] != '"' {
		return data
	}
	var mended []byte
	waiting, copied := s.high, 0
	for at := 0; at < len(data); at += 2 {
		skip := bytes.IndexByte(data[at:], '\\')
		if at += skip; skip < 0 || at+size >= len(data) {
			break
		}
		if data[at+1] != 'u' || lower(data[at+2]) != 'd' || data[at+3] < '8' {
			continue
		}
		switch isHigh := lower(data[at+3]) < 'c'; {
		case at < copied:
		case isHigh && data[at+size] == '"':
			mended = append(mended, data[copied:at]...)
			s.high, copied = string(data[at:at+size]), at+size
		case !isHigh && data[at-1] == '"' && waiting != "":
			mended = append(append(mended, data[copied:at]...), waiting...)
			s.high, copied = "", at
		}
	}
	if mended == nil {
		return data
	}
	return append(mended, data[copied:]...)
}

func lower(letter byte) byte { return letter | 0x20 }
