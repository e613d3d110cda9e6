package label

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// format is the version of the records that this release writes.
const format = 1

// record is a line of a labeller's file. It has one of the kinds.
type record struct {
	Format     int          `json:"format"`
	Label      *Label       `json:"label,omitzero"`
	Retraction *retraction  `json:"retraction,omitzero"`
	Opinion    *Opinion     `json:"opinion,omitzero"`
	Mark       *OpinionMark `json:"mark,omitzero"`
}

// caseID returns the case that the record is about, and "" if it is not well formed.
func (r record) caseID() string {
	switch {
	case r.Label != nil && r.Label.Verdict.known() && r.Label.ID != "" && r.Label.Who != "":
		return r.Label.Case
	case r.Retraction != nil:
		return r.Retraction.Case
	case r.Opinion != nil:
		return r.Opinion.Case
	case r.Mark != nil:
		return r.Mark.Case
	}
	return ""
}

// recordFiles lists the JSONL files in a folder of the set.
func recordFiles(s *set.Set, folder string) ([]string, error) {
	entries, err := os.ReadDir(s.Path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && set.IsJSONL(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names, nil
}

// decodeLines passes each record in data to keep, which says whether it is well
// formed. It returns how many were encrypted to a key that is not here.
func decodeLines[T any](s *set.Set, name string, data []byte, firstLine int, keep func(T) bool) (encrypted int, err error) {
	for line := range doc.JSONLines(data) {
		value, err := decodeLine[T](s, line.Text)
		if errors.Is(err, set.ErrNoKey) {
			encrypted++
			continue
		}
		if errors.Is(err, errDamaged) || err == nil && !keep(value) {
			return 0, fault.Bad("%s:%d: %w", name, firstLine+line.Number-1, errDamaged).
				WithHint("restore the line from git, or delete it; after a merge, keep the lines of both sides")
		} else if err != nil {
			return 0, fmt.Errorf("%s:%d: %w", name, firstLine+line.Number-1, err)
		}
	}
	return encrypted, nil
}

var errDamaged = errors.New("this line is not one of goldset's records")

func decodeLine[T any](s *set.Set, text []byte) (value T, err error) {
	var frame struct {
		set.Envelope
		Format int `json:"format"`
	}
	switch err := json.Unmarshal(text, &frame); {
	case err != nil:
		return value, errDamaged
	case frame.Format > format:
		return value, fault.Bad("the record has format %d, and this goldset reads up to format %d", frame.Format, format).
			WithHint("install a newer goldset")
	case frame.Age != nil:
		if text, err = s.Vault().Open(frame.Age); err != nil {
			return value, err
		}
		return decodeLine[T](s, text)
	case json.Unmarshal(text, &value) != nil:
		return value, errDamaged
	}
	return value, nil
}

// batch gathers lines for files of a set, by name.
type batch map[string][]byte

// add encrypts the record if it is about a case, which may be nil, that is locked.
func (b batch) add(s *set.Set, name string, about *set.Case, value any) error {
	line, err := json.Marshal(value, doc.Records)
	if err == nil && about != nil && s.Locks(about) {
		var envelope set.Envelope
		if envelope, err = s.Vault().Wrap(line); err == nil {
			line, err = json.Marshal(envelope)
		}
	}
	if err == nil {
		b[name] = append(append(b[name], line...), '\n')
	}
	return err
}

// lockFiles waits until nobody else is changing the set. It fails if the set was
// locked or unlocked since it was read, when a record would be written in the wrong form.
func lockFiles(s *set.Set) (unlock func(), err error) {
	if unlock, err = set.Lock(s.Dir); err != nil {
		return nil, err
	}
	now, err := set.ReadHeader(s.Dir)
	if err == nil && (!slices.Equal(now.Recipients, s.Header.Recipients) || now.LockInbox != s.Header.LockInbox) {
		err = fault.Refused("the set's lock changed meanwhile, so nothing was saved").WithHint("try again")
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// write appends the lines to all of the files or to none, under lockFiles.
func (b batch) write(s *set.Set) error {
	files := map[string][]byte{}
	for name, lines := range b {
		data, err := disk.ReadText(s.Path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
			data = append(data, '\n')
		}
		files[name] = append(data, lines...)
	}
	attributes := path.Join(set.LabelsDir, ".gitattributes")
	if _, err := os.Stat(s.Path(attributes)); len(b) > 0 && err != nil {
		files[attributes] = []byte("# Lines are only ever added, so a merge keeps those of both sides.\n*.jsonl merge=union\n")
	}
	return set.WriteFiles(s.Dir, files)
}

// fileStem makes a file name of a person's. It need not be unique, since each line names its person.
func fileStem(who string) string {
	words := strings.FieldsFunc(fold(who), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return fmt.Sprintf("%.40s", strings.Join(words, "-"))
}

// unusableStem matches no name, and those that Windows keeps for devices.
var unusableStem = regexp.MustCompile(`^(|con|prn|aux|nul|com\d|lpt\d)$`)

func labellerFile(who string) string {
	stem := fileStem(who)
	if unusableStem.MatchString(stem) {
		stem += "_"
	}
	return path.Join(set.LabelsDir, stem+".jsonl")
}
