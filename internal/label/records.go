package label

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// format is the version of the records that this release writes.
const format = 1

// Where records are stored. Each of the two folders has a JSONL file for each person, to which lines are only added.
const (
	attemptsDir = set.LabelsDir + "/attempts"
	// importedOutputsFile has the outputs that came with imported labels. Like a run's outputs it stays out of git.
	importedOutputsFile = set.LocalDir + "/labelled-outputs.jsonl"
)

// record is one line of any of those files, and holds one of the kinds. A line about
// a locked case is stored as a set.Envelope around the record.
type record struct {
	Format     int          `json:"format"`
	Label      *Label       `json:"label,omitzero"`
	Retraction *retraction  `json:"retraction,omitzero"`
	Opinion    *Opinion     `json:"opinion,omitzero"`
	Mark       *OpinionMark `json:"mark,omitzero"`
	Draw       *AttemptDraw `json:"draw,omitzero"`
	Attempt    *Attempt     `json:"attempt,omitzero"`

	Case   string  `json:"case,omitempty"` // with Output, an imported output
	Output *string `json:"output,omitzero"`
}

// retraction takes back a label, an opinion, its mark, or in the attempts' folder a person's attempt.
type retraction struct {
	Label string    `json:"label"`
	Case  string    `json:"case"`
	Time  time.Time `json:"time"`
}

// subject returns the case that the record is about, if any, and when it was made.
func (r *record) subject() (caseID string, made time.Time) {
	switch {
	case r.Label != nil:
		return r.Label.Case, r.Label.Time
	case r.Retraction != nil:
		return r.Retraction.Case, r.Retraction.Time
	case r.Opinion != nil:
		return r.Opinion.Case, r.Opinion.Time
	case r.Mark != nil:
		return r.Mark.Case, r.Mark.Time
	case r.Draw != nil:
		return "", r.Draw.Time
	case r.Attempt != nil:
		return r.Attempt.Case, r.Attempt.Time
	}
	return r.Case, made
}

// validIn reports whether the record is well formed, and of a kind that the named file holds.
func (r *record) validIn(file string) bool {
	caseID, _ := r.subject()
	switch {
	case file == importedOutputsFile:
		return r.Case != "" && r.Output != nil
	case path.Dir(file) == attemptsDir:
		return r.Draw != nil || r.Retraction != nil || r.Attempt != nil && r.Attempt.Outcome.known()
	case r.Label != nil:
		return caseID != "" && r.Label.Verdict.known() && r.Label.ID != "" && r.Label.Who != ""
	}
	return caseID != "" && (r.Retraction != nil || r.Opinion != nil || r.Mark != nil)
}

// recordFile is one file as it was last read.
type recordFile struct {
	info      os.FileInfo
	data      []byte
	records   []*record
	encrypted int // lines that the key at hand cannot read
}

// readRecords returns old if the file has not changed. If lines were only added, it decrypts only those.
// A file that is not there has no records. old may be nil.
func readRecords(s *set.Set, name string, old *recordFile) (*recordFile, error) {
	info, err := os.Stat(s.Path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &recordFile{}, nil
	case err != nil:
		return nil, err
	case old != nil && old.info != nil && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()):
		return old, nil
	}
	data, err := disk.ReadText(s.Path(name))
	if err != nil {
		return nil, err
	}
	if old == nil || !bytes.HasPrefix(data, old.data) {
		old = &recordFile{}
	}
	file := &recordFile{info, data, slices.Clone(old.records), old.encrypted}
	for line := range doc.JSONLines(data[len(old.data):]) {
		r, err := decodeRecord(s, name, line.Text)
		switch {
		case errors.Is(err, set.ErrNoKey):
			file.encrypted++
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", name, bytes.Count(old.data, []byte("\n"))+line.Number, err)
		default:
			file.records = append(file.records, r)
		}
	}
	return file, nil
}

func decodeRecord(s *set.Set, file string, line []byte) (*record, error) {
	// The format is read first, since a newer record may not fit today's types.
	var outer struct {
		set.Envelope
		Format int `json:"format"`
	}
	var r record
	switch err := json.Unmarshal(line, &outer); {
	case err != nil:
	case outer.Format > format:
		return nil, fault.Bad("the record has format %d, and this goldset reads up to format %d", outer.Format, format).
			WithHint("install a newer goldset")
	case outer.Age != nil:
		plain, err := s.Vault().Open(outer.Age)
		if err != nil {
			return nil, err
		}
		return decodeRecord(s, file, plain)
	case json.Unmarshal(line, &r) == nil && r.validIn(file):
		return &r, nil
	}
	return nil, fault.Bad("this line is not one of goldset's records").
		WithHint("restore the line from git, or delete it; after a merge, keep the lines of both sides")
}

// recordFolder reads and adds to everyone's files in one folder. It is not safe for
// concurrent use, but any number of them, in any processes, may share a set.
type recordFolder struct {
	Encrypted int // records that the key at hand cannot read

	set    *set.Set
	dir    string
	index  func(oldestFirst []*record) // called whenever the records have changed
	files  map[string]*recordFile
	latest time.Time // of any record
}

// Refresh takes in what others have written since. It is cheap when that is nothing.
func (f *recordFolder) Refresh() error {
	entries, err := os.ReadDir(f.set.Path(f.dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files := map[string]*recordFile{}
	for _, entry := range entries {
		if entry.IsDir() || !set.IsJSONL(entry.Name()) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := path.Join(f.dir, entry.Name())
		if files[name], err = readRecords(f.set, name, f.files[name]); err != nil {
			return err
		}
	}
	if maps.Equal(files, f.files) {
		return nil
	}
	f.files = files
	f.Encrypted = 0
	var all []*record
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all = append(all, files[name].records...)
		f.Encrypted += files[name].encrypted
	}
	slices.SortStableFunc(all, func(a, b *record) int {
		_, aMade := a.subject()
		_, bMade := b.subject()
		return aMade.Compare(bMade)
	})
	if len(all) > 0 {
		_, f.latest = all[len(all)-1].subject()
	}
	f.index(all)
	return nil
}

// now is later than every record, which keeps people's files in order when clocks differ or stand still.
func (f *recordFolder) now() time.Time {
	if now := calendar.Now().Truncate(time.Millisecond); now.After(f.latest) {
		return now
	}
	return f.latest.Add(time.Millisecond).UTC()
}

// newLines are lines to be added, by the name of their file.
type newLines map[string][]byte

// change locks the set, lets build decide from the very latest records what to add, and adds all of it or none.
func (f *recordFolder) change(build func(newLines) error) error {
	s := f.set
	unlock, err := set.Lock(s.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	header, err := set.ReadHeader(s.Dir)
	if err != nil {
		return err
	}
	// Records would be encrypted to the wrong keys, or not at all.
	if !slices.Equal(header.Recipients, s.Header.Recipients) || header.LockInbox != s.Header.LockInbox {
		return fault.Refused("the set's lock changed meanwhile, so nothing was saved").WithHint("try again")
	}
	if err := f.Refresh(); err != nil {
		return err
	}
	lines := newLines{}
	if err := build(lines); err != nil {
		return err
	}
	if err := lines.write(s); err != nil {
		return err
	}
	return f.Refresh()
}

// put adds a record to the lines for a person's file.
func (f *recordFolder) put(lines newLines, who string, r record) error {
	stem := fileStem(who)
	switch {
	case f.dir == attemptsDir:
		stem = "by-" + stem
	case person(who) == "":
		return fault.Bad("a label needs the name of the person who gave it")
	case reservedStem().MatchString(stem):
		stem += "_"
	}
	return lines.add(f.set, path.Join(f.dir, stem+".jsonl"), r)
}

// reservedStem matches the empty name, and those that Windows keeps for devices.
var reservedStem = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(|con|prn|aux|nul|com\d|lpt\d)$`)
})

// add encrypts the record if its case is locked.
func (lines newLines) add(s *set.Set, file string, r record) error {
	r.Format = format
	line, err := json.Marshal(r, doc.Records)
	if err != nil {
		return err
	}
	if id, _ := r.subject(); id != "" && s.Case(id) != nil && s.Locks(s.Case(id)) {
		envelope, err := s.Vault().Wrap(line)
		if err != nil {
			return err
		}
		if line, err = json.Marshal(envelope); err != nil {
			return err
		}
	}
	lines[file] = append(append(lines[file], line...), '\n')
	return nil
}

func (lines newLines) write(s *set.Set) error {
	files := map[string][]byte{}
	for name, added := range lines {
		data, err := disk.ReadText(s.Path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
			data = append(data, '\n')
		}
		files[name] = append(data, added...)
	}
	const unionMerge = "# Lines are only ever added, so a merge keeps those of both sides.\n*.jsonl merge=union\n"
	attributes := path.Join(set.LabelsDir, ".gitattributes")
	if _, err := os.Stat(s.Path(attributes)); len(lines) > 0 && err != nil {
		files[attributes] = []byte(unionMerge)
	}
	return set.WriteFiles(s.Dir, files)
}

// fileStem makes a file name of a person's. It need not be unique, since each line names its person.
func fileStem(who string) string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	return fmt.Sprintf("%.40s", strings.Join(strings.FieldsFunc(fold(who), separates), "-"))
}

// Reencrypt converts labels, opinions, attempts and imported outputs when a set is
// locked, unlocked or given other keys.
func Reencrypt(r *set.Reencrypter) error {
	// A case that has been removed may have been protected, so its records are encrypted too.
	return reencrypt(r, func(id string) bool { return r.Tx.Case(id) == nil || r.Locks(id) })
}

// SealFamilies encrypts what is stored about the families that a transaction deals
// to a locked drawer, such as second opinions given while they were in the inbox.
func SealFamilies(tx *set.Tx, families map[string]bool) error {
	if len(families) == 0 {
		return nil
	}
	r, err := tx.Reencrypter()
	if err != nil {
		return err
	}
	return reencrypt(r, func(id string) bool { return tx.Case(id) != nil && families[tx.Case(id).Family] })
}

func reencrypt(reencrypter *set.Reencrypter, locks func(caseID string) bool) error {
	files, err := reencrypter.Files(set.LabelsDir, ".jsonl")
	if err != nil {
		return err
	}
	for _, file := range append(files, importedOutputsFile) {
		err := reencrypter.Lines(file, func(plain []byte) bool {
			var r record
			err := json.Unmarshal(plain, &r)
			id, _ := r.subject()
			return err == nil && id != "" && locks(id)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
