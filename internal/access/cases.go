package access

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Shows reports whether a case, which may be nil, is in the scope and has its text at hand.
func (sc Scope) Shows(s *set.Set, c *set.Case) bool {
	return c != nil && !c.Encrypted() && sc.Covers(s, c)
}

// Readable is the cases of a set whose text one reader may see.
type Readable struct {
	Cases  []*set.Case
	Locked int // cases that the reader could see if the key were here

	scope Scope
	set   *set.Set
}

// Case returns nil alike for a case that is not there and one that may not be shown.
func (r *Readable) Case(id string) *set.Case {
	if c := r.set.Case(id); r.scope.Shows(r.set, c) {
		return c
	}
	return nil
}

// CheckFiles returns why a case's attached files may not be opened, or nil. An unfinished
// case may name a file that no case may attach, such as one in a protected drawer.
func (r *Readable) CheckFiles(c *set.Case) error {
	_, _, err := r.set.Digests(c)
	return err
}

// OpenFile opens the attached file with that index, if CheckFiles allows it.
func (r *Readable) OpenFile(c *set.Case, index int) (*os.File, error) {
	if err := r.CheckFiles(c); err != nil {
		return nil, err
	}
	name := c.Files[index].Value
	if decrypted := r.set.FilePath(name); decrypted != r.set.Path(name) {
		return os.Open(decrypted)
	}
	return os.OpenInRoot(r.set.Dir, name)
}

// Reader is someone who has a scope open while the set changes, as a server does.
type Reader struct {
	Scope
	Purpose string // for the ledger

	recorded *string // the rotation of the protected drawer whose opening is in the ledger
}

// Open decrypts the cases of the reader's scope, which WorkOn has made. A protected
// drawer goes into the ledger the first time, and again once it has been rotated.
func (r *Reader) Open(ctx context.Context, s *set.Set) (readable *Readable, warnings []string, err error) {
	if len(r.drawers) > 0 {
		if warnings, err = r.openProtected(ctx, s); err != nil {
			return nil, nil, err
		}
	} else if err := s.Decrypt(set.Inbox); err != nil && !errors.Is(err, set.ErrNoKey) {
		return nil, nil, err
	}
	covered, _ := r.Split(s, s.Cases)
	shown := slices.DeleteFunc(covered, (*set.Case).Encrypted)
	return &Readable{Cases: shown, Locked: len(covered) - len(shown), scope: r.Scope, set: s}, warnings, nil
}

func (r *Reader) openProtected(ctx context.Context, s *set.Set) (warnings []string, err error) {
	if err := s.Decrypt(r.drawers[0], set.Inbox); err != nil {
		return nil, err
	}
	looks, err := ledger.OpenLocal(s)
	if err != nil {
		return nil, err
	}
	rotation := looks.Rotation(r.drawers[0])
	if r.recorded != nil && *r.recorded == rotation {
		return nil, nil
	}
	if warnings, err = r.Record(ctx, s, r.Purpose); err == nil {
		r.recorded = &rotation
	}
	return warnings, err
}

// CaseResult is how a case fared in a run.
type CaseResult struct {
	decide.Ref
	Trials  result.Trials
	Changed bool // the case has, since the run
}

// ShowsResultsOf reports whether a reader of a case may also see how it has fared. In the inbox
// its conditions are still to be written, and whoever reads a protected case sees no results.
func ShowsResultsOf(c *set.Case) bool { return c.Drawer == set.Dev }

// LatestResults returns how a case fared in the last open runs that have it, newest first. The runs come oldest first.
func LatestResults(c *set.Case, runs []*result.Run, most int) (results []CaseResult) {
	for _, r := range slices.Backward(runs) {
		if !ShowsResultsOf(c) || r.Drawer.Protected() || len(results) == most {
			continue
		}
		if i := slices.IndexFunc(r.Rows, func(row result.Row) bool { return row.ID == c.ID }); i >= 0 {
			row := r.Rows[i]
			changed := row.Digest != c.Digest && row.Digest != "" // some tools record only ids
			results = append(results, CaseResult{decide.RefOf(r), row.Trials, changed})
		}
	}
	return results
}

// MayQuote reports whether a finding may quote a case: it is neither protected nor kept encrypted.
func MayQuote(s *set.Set, c *set.Case) bool { return !s.Confidential(c) }

// MayPublish reports whether a case's text may go where it stays, such as a pull request.
// That of a case in the inbox may not, since it could yet be dealt to a protected drawer.
func MayPublish(c *set.Case) bool { return c.Drawer == set.Dev }

// MaySelectByTag refuses to list protected cases by their tags, which are not shown.
func MaySelectByTag(drawers []set.Drawer) error {
	if slices.ContainsFunc(drawers, set.Drawer.Protected) {
		return fault.Refused("the tags of heldout and sealed cases are not shown, so they cannot be selected by").
			WithHint("leave out --tag, or list dev and the inbox")
	}
	return nil
}
