package set

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

// Digest is a versioned hash. Stored results and labels depend on how each
// version is worked out, so a change needs a new prefix.
type Digest string

// Sum returns the digest of some bytes: the first 96 bits of their SHA-256.
func Sum(data []byte) Digest {
	sum := sha256.Sum256(data)
	return digestOf(sum[:])
}

func digestOf(sum []byte) Digest { return Digest("v1:" + hex.EncodeToString(sum[:12])) }

// SumJSON returns the digest of v as canonical JSON. It panics if v cannot be JSON.
func SumJSON(v any) Digest { return Sum([]byte(canonical(v))) }

func canonical(v any) doc.JSON {
	j, err := doc.Marshal(v)
	if err != nil {
		panic(err)
	}
	return j.Canonical()
}

// Short returns enough of a digest for people to tell it from others.
func (d Digest) Short() string {
	_, sum, _ := strings.Cut(string(d), ":")
	return sum[:min(len(sum), 8)]
}

// Digests works out the digests of a case whose text is at hand. If an attached
// file cannot be read they leave its content out, and the error says why.
func (s *Set) Digests(c *Case) (digest, input Digest, err error) {
	seen := struct {
		Input       doc.JSON          `json:"input,omitempty"`
		History     []Message         `json:"history,omitempty"`
		Turns       []string          `json:"turns,omitempty"`
		Files       doc.Map[Digest]   `json:"files,omitempty"`
		State       doc.JSON          `json:"state,omitempty"`
		ToolResults doc.Map[doc.JSON] `json:"tool_results,omitempty"`
		User        *SimulatedUser    `json:"user,omitempty"`
	}{c.Input, c.History, c.Turns, nil, c.State, c.ToolResults, c.User}
	for _, file := range c.Files {
		content, fileErr := s.fileDigest(file.Value)
		if fileErr != nil {
			err = c.attachmentError(file, fileErr)
		}
		seen.Files = append(seen.Files, doc.Entry[Digest]{Name: file.Name, Value: content})
	}
	parts := len(c.History) + len(c.Turns) + len(c.Files) + len(c.ToolResults)
	if c.Input.Kind() == doc.Text && c.State == "" && c.User == nil && parts == 0 {
		input = Sum([]byte(`{"input":` + c.Input + `}`)) // the same, without reflection
	} else {
		input = SumJSON(seen)
	}
	must, never := SortedConditions(c.Must), SortedConditions(c.Never)
	whole := `{"input":"` + doc.JSON(input) + `","must":` + must + `,"never":` + never + c.Relevant.digestMember() + `}`
	return Sum([]byte(whole)), input, err
}

// SortedConditions returns conditions as canonical JSON. Their order decides no
// verdict, so it is left out.
func SortedConditions(conditions []condition.Condition) doc.JSON {
	texts := make([]string, len(conditions))
	for i := range conditions {
		texts[i] = string(conditions[i].Canonical())
	}
	slices.Sort(texts)
	return doc.JSON("[" + strings.Join(texts, ",") + "]")
}

func (s *Set) setDigests(c *Case) (err error) {
	if c.Encrypted() {
		c.Digest, c.InputDigest = c.Locked.Digest, c.Locked.InputDigest
		return nil
	}
	c.Digest, c.InputDigest, err = s.Digests(c)
	return err
}

// DigestOfCases identifies a group of cases by their ids and digests, in any order.
func DigestOfCases(cases []*Case) Digest {
	lines := make([]string, len(cases))
	for i, c := range cases {
		lines[i] = c.ID + "\t" + string(c.Digest)
	}
	slices.Sort(lines)
	return Sum([]byte(strings.Join(lines, "\n")))
}
