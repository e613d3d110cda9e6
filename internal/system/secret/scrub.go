package secret

import (
	"encoding/base64"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// Scrubber takes known secrets out of text. It is safe for concurrent use.
type Scrubber struct {
	mu        sync.RWMutex
	spellings []string // longest first, so that no secret is left in part because it holds another
}

// NewScrubber returns a scrubber that knows the secrets among the variables.
func NewScrubber(env Env) *Scrubber {
	s := &Scrubber{}
	for name, value := range env {
		s.AddVariable(name, value)
	}
	for word := range strings.FieldsSeq(os.Getenv(identityVariable)) {
		if strings.HasPrefix(word, "AGE-SECRET-KEY-") {
			s.Add(word)
		}
	}
	return s
}

// AddVariable adds the value if the name marks it as a secret, and the password in a URL.
// Such a guess takes no short word or number, since masking those would change verdicts.
func (s *Scrubber) AddVariable(name, value string) {
	if Named(name) && distinctive(value, 12) && !isPath(value) {
		s.Add(value)
	}
	if !strings.Contains(value, "@") {
		return
	}
	if address, err := url.Parse(value); err == nil && address.User != nil {
		password, _ := address.User.Password()
		s.Add(base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password)))
		if distinctive(password, 12) {
			s.Add(password)
		}
	}
}

func isPath(value string) bool {
	_, err := os.Stat(value)
	return err == nil && filepath.IsAbs(value)
}

// Add adds a value that is known to be a key, unless it is one of the stand-ins
// that people give to servers that check none.
func (s *Scrubber) Add(value string) {
	value = strings.TrimSpace(value)
	if !Plausible(value) {
		return
	}
	quoted := doc.Quote(value)
	inJSON := string(quoted[1 : len(quoted)-1])
	forHTML, _ := json.Marshal(value, doc.V1)
	inQuery := url.QueryEscape(value)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range []string{
		value, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), string(forHTML[1 : len(forHTML)-1]), html.EscapeString(value),
		inQuery, url.PathEscape(value), strings.ReplaceAll(inQuery, "%2F", "/"), strings.ReplaceAll(inQuery, "+", "%20"),
		base64.RawStdEncoding.EncodeToString([]byte(value)),
	} {
		if !slices.Contains(s.spellings, spelling) {
			s.spellings = append(s.spellings, spelling)
		}
	}
	slices.SortStableFunc(s.spellings, func(a, b string) int { return len(b) - len(a) })
}

// Text returns text with Mask for every secret.
func (s *Scrubber) Text(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, spelling := range s.spellings {
		text = strings.ReplaceAll(text, spelling, Mask)
	}
	return text
}

// Named reports whether the name of a variable, header or parameter marks a secret.
func Named(name string) bool {
	const endings = "apikey token secret password passwd authorization credential credentials cookie signature"
	for _, word := range strings.FieldsFunc(strings.ToLower(name), notLetter) {
		if slices.Contains([]string{"key", "auth", "pass", "pat", "sig", "dsn"}, word) {
			return true
		}
		for ending := range strings.FieldsSeq(endings) {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
	}
	return false
}

// Plausible reports whether a value that is used as a key could be a real one.
func Plausible(value string) bool {
	standIns := strings.Fields("anything password whatever placeholder not-needed lm-studio no-key sk-no-key-required")
	return distinctive(value, 8) && !slices.Contains(standIns, strings.ToLower(value))
}

// distinctive reports whether a value is long, or mixes letters with other characters.
func distinctive(value string, long int) bool {
	const shortest = 6
	mixed := strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, notLetter)
	return len(value) >= long || len(value) >= shortest && mixed
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// Credential returns a header's value without a scheme such as Bearer.
func Credential(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }
