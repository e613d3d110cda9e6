package label

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Book is everyone's labels and second opinions. Neither it nor a Queue made from it
// is safe for concurrent use, but any number of them, in any processes, may share a set.
type Book struct {
	Labels    []*Label   // less those taken back; oldest first
	Opinions  []*Opinion // oldest first
	Encrypted int        // records that the key at hand cannot read

	set     *set.Set
	setWide set.Digest
	files   map[string]*bookFile
	byCase  map[string][]*Label
	latest  time.Time
}

// bookFile remembers what was read, so that only added lines are decrypted again.
type bookFile struct {
	info      os.FileInfo
	data      []byte
	records   []record
	encrypted int
}

type retraction struct {
	Label string    `json:"label"`
	Case  string    `json:"case"`
	Time  time.Time `json:"time"`
}

// Open reads a set's labels.
func Open(s *set.Set) (*Book, error) {
	b := &Book{set: s, setWide: setWideDigest(&s.Header)}
	return b, b.Refresh()
}

// Refresh takes in what others have written since. It is cheap when that is nothing.
func (b *Book) Refresh() error {
	names, err := recordFiles(b.set, set.LabelsDir)
	if err != nil {
		return err
	}
	files, changed := map[string]*bookFile{}, len(names) != len(b.files)
	for _, name := range names {
		if files[name], err = b.readFile(name); err != nil {
			return err
		}
		changed = changed || files[name] != b.files[name]
	}
	if b.files = files; changed {
		b.index(names)
	}
	return nil
}

func (b *Book) readFile(name string) (*bookFile, error) {
	info, err := os.Stat(b.set.Path(name))
	if err != nil {
		return nil, err
	}
	old := b.files[name]
	if old != nil && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old, nil
	}
	data, err := disk.ReadText(b.set.Path(name))
	if err != nil {
		return nil, err
	}
	if old == nil || !bytes.HasPrefix(data, old.data) {
		old = &bookFile{}
	}
	file := &bookFile{info: info, data: data, records: slices.Clone(old.records)}
	file.encrypted, err = decodeLines(b.set, name, data[len(old.data):], bytes.Count(old.data, []byte("\n"))+1, func(r record) bool {
		file.records = append(file.records, r)
		return r.caseID() != ""
	})
	file.encrypted += old.encrypted
	return file, err
}

func (b *Book) index(names []string) {
	var labels []*Label
	var opinions []*Opinion
	var marks []*OpinionMark
	retracted := map[string]bool{}
	b.Encrypted = 0
	for _, name := range names {
		b.Encrypted += b.files[name].encrypted
		for _, r := range b.files[name].records {
			switch {
			case r.Label != nil:
				labels = append(labels, r.Label)
			case r.Retraction != nil:
				retracted[r.Retraction.Label] = true
			case r.Opinion != nil:
				opinions = append(opinions, r.Opinion)
			case r.Mark != nil:
				marks = append(marks, r.Mark)
			}
		}
	}
	slices.SortStableFunc(labels, func(x, y *Label) int { return x.Time.Compare(y.Time) })
	b.Labels, b.byCase = nil, map[string][]*Label{}
	for _, l := range labels {
		// Two branches may each hold one person's label of one output. The first stands.
		if b.noteTime(l.Time); !retracted[l.ID] && b.earlier(l) == nil {
			b.Labels, b.byCase[l.Case] = append(b.Labels, l), append(b.byCase[l.Case], l)
		}
	}
	b.indexOpinions(opinions, marks)
}

// earlier returns the label that l's person has already given to l's output, or nil.
func (b *Book) earlier(l *Label) *Label { return l.twinIn(b.byCase[l.Case]) }

func (l *Label) twinIn(labels []*Label) *Label {
	for _, other := range labels {
		if other.sameItem(l) && SamePerson(other.Who, l.Who) {
			return other
		}
	}
	return nil
}

// sameItem reports whether two labels are of one output, for one version of a case.
func (l *Label) sameItem(other *Label) bool {
	return l.Text == other.Text && (l.Output == "" || other.Output == "" || l.Output == other.Output) && l.same(other.Basis)
}

// shared reports whether anyone else has labelled l's output.
func (b *Book) shared(l *Label) bool {
	return slices.ContainsFunc(b.byCase[l.Case], func(other *Label) bool {
		return other.sameItem(l) && other.Verdict != Unsure && !SamePerson(other.Who, l.Who)
	})
}

func (b *Book) noteTime(t time.Time) {
	if t.After(b.latest) {
		b.latest = t
	}
}

func (b *Book) now() time.Time { return after(b.latest) }

// after keeps records in order across people's files when clocks differ or stand still.
func after(last time.Time) time.Time {
	if now := calendar.Now().Truncate(time.Millisecond); now.After(last) {
		return now
	}
	return last.Add(time.Millisecond).UTC()
}

// Outdated reports whether the case, or a criterion or set-wide condition that
// applies to it, has changed since.
func (b *Book) Outdated(basis Basis) bool {
	c := b.set.Case(basis.Case)
	return c == nil || c.Digest != basis.Digest || !b.rulesStand(basis)
}

func (b *Book) rulesStand(basis Basis) bool {
	for id, digest := range basis.Criteria {
		if digest != criterionDigest(&b.set.Header, id) {
			return false
		}
	}
	return basis.SetWide == b.setWide
}

// change lets build decide what to add from the very latest records, and adds it.
func (b *Book) change(build func(lines batch) error) error {
	unlock, err := lockFiles(b.set)
	if err != nil {
		return err
	}
	defer unlock()
	lines := batch{}
	if err := b.Refresh(); err != nil {
		return err
	}
	if err := build(lines); err != nil {
		return err
	}
	return cmp.Or(lines.write(b.set), b.Refresh())
}

func (b *Book) put(lines batch, who string, r record) error {
	if person(who) == "" {
		return fault.Bad("a label needs the name of the person who gave it")
	}
	r.Format = format
	return lines.add(b.set, labellerFile(who), b.set.Case(r.caseID()), r)
}

// add stores a label, unless its person has labelled that output; then it returns that label.
func (b *Book) add(l *Label) (*Label, error) {
	err := b.change(func(lines batch) error {
		if earlier := b.earlier(l); earlier != nil {
			if earlier.Verdict != l.Verdict {
				return fault.Refused("%s has already labelled this output %s", l.Who, earlier.Verdict).WithHint("undo that label first")
			}
			l = earlier
			return nil
		}
		l.ID, l.Time = result.NewID(), b.now()
		return b.put(lines, l.Who, record{Label: l})
	})
	return l, err
}

// Latest returns a person's newest label that is not outdated, on a case that the
// drawer's queue shows, or nil.
func (b *Book) Latest(who string, drawer set.Drawer) *Label {
	for _, l := range slices.Backward(b.Labels) {
		if SamePerson(l.Who, who) && !b.Outdated(l.Basis) && b.covers(drawer, b.set.Case(l.Case)) {
			return l
		}
	}
	return nil
}

// covers reports whether a case belongs to the work on a drawer. Dev, or none, takes in the inbox.
func (b *Book) covers(drawer set.Drawer, c *set.Case) bool {
	return c != nil && c.Status != set.Retired && access.WorkOn(drawer).Covers(b.set, c)
}

// undoWindow is time enough to notice a slip of the finger, and too little to talk it over.
const undoWindow = 10 * time.Minute

// Undo takes back one of a person's labels. Once someone else has labelled the same
// output that is allowed only for a few minutes, or it would be a vote.
func (b *Book) Undo(who, labelID string) error {
	return b.change(func(lines batch) error {
		i := slices.IndexFunc(b.Labels, func(l *Label) bool { return l.ID == labelID && SamePerson(l.Who, who) })
		if i < 0 {
			return fault.Bad("%s has no such label to undo", who)
		}
		l := b.Labels[i]
		if b.shared(l) && calendar.Now().Sub(l.Time) > undoWindow {
			return fault.Refused("someone else has labelled this output too, so the label stands").
				WithHint("if you disagree, reword the condition or mark the case ambiguous")
		}
		return b.retract(lines, l)
	})
}

func (b *Book) retract(lines batch, l *Label) error {
	return b.put(lines, l.Who, record{Retraction: &retraction{l.ID, l.Case, b.now()}})
}
