package health

import (
	"fmt"
	"os"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// lintFolders finds folders such as held-out, whose cases would silently not count.
func (l *linter) lintFolders() {
	entries, _ := os.ReadDir(l.set.Dir)
	for _, entry := range entries {
		var meant set.Drawer
		name := entry.Name()
		if entry.IsDir() && meant.UnmarshalText([]byte(strings.NewReplacer("_", "", " ", "").Replace(name))) == nil && meant != "" && string(meant) != name {
			l.add(set.Problem{Severity: set.Warning, Rule: "misnamed-folder", File: name,
				Message: fmt.Sprintf("this is not the name of a drawer; rename the folder to %s", meant)})
		}
	}
}

// lintHeader covers a header with no capabilities. Once it has some, the loader
// holds every case to them.
func (l *linter) lintHeader() {
	h := &l.set.Header
	lintConditionLists(func(severity set.Severity, rule string, line int, message string) {
		l.add(set.HeaderProblem(severity, rule, line, "%s", message))
	}, conditionLists{h.Must, h.Never}, conditionLists{})
	if h.Name == "" || len(h.Capabilities) > 0 {
		return
	}
	seen := map[string]bool{"": true}
	for _, c := range l.cases {
		if !seen[c.Capability] && c.Status != set.Retired {
			seen[c.Capability] = true
			l.warn(c, "undeclared-capability", "the header does not describe the capability %q; add it under capabilities, so that a misspelling is caught", c.Capability)
		}
	}
}

func (l *linter) lintFields(c *set.Case) {
	if c.Status == set.Retired {
		return
	}
	own := c.Written()
	l.lintPerson(c, "labelled_by", own.LabelledBy)
	l.lintPerson(c, "reviewed_by", own.ReviewedBy)
	if own.Expired(calendar.Today()) {
		l.warn(c, "expired", "the case expired on %s; check its conditions and move the date, or set status: retired", own.Expires)
	}
	if c.Input != "" && strings.TrimSpace(c.Input.Text()) == "" && len(c.Files)+len(c.History) == 0 && c.Note == "" {
		l.warn(c, "empty-input", "the input is blank; fill it in, or add a note if that is what the case tests")
	}
	if own.Critical && c.Status == set.Ambiguous {
		l.warn(c, "critical-ambiguous", "an ambiguous case never blocks, even if critical; settle its answer, or remove critical")
	}
	switch {
	case c.VariantOf != "":
		l.lintVariant(c)
	case c.Variation != "" && c.ContrastOf == "":
		l.warn(c, "missing-field", "the case has a variation but no anchor; add variant_of, so that the two count as one family")
	case c.Finished():
		l.lintBookkeeping(c)
	}
}

func (l *linter) lintVariant(c *set.Case) {
	if c.Variation == "" {
		l.warn(c, "missing-field", "the variant does not say how it differs; add a variation, such as variation: typo")
	}
	if c.AwaitsReview() && c.Drawer != set.Inbox {
		l.warn(c, "unreviewed-variant", "the variant is not run until someone confirms that its anchor's answer still holds; add reviewed_by")
	}
}

func (l *linter) lintBookkeeping(c *set.Case) {
	lacks := func(missing bool, field, fix string) {
		if missing {
			l.warn(c, "missing-field", "the case has no %s; %s", field, fix)
		}
	}
	lacks(c.Origin.Kind == "", "origin", "say where it came from, as in origin: {kind: traffic, date: 2026-03-23}")
	lacks(c.Origin.Kind == set.Incident && c.Origin.Date == "", "date for its incident", "add it to the origin")
	lacks(c.LabelledBy == "", "labelled_by", "name who wrote its conditions")
	lacks(c.Verified == "", "verified date", "add the day on which its conditions were last confirmed")
}

func (l *linter) lintPerson(c *set.Case, field, name string) {
	if people := l.set.Header.People; name != "" && len(people) > 0 && !people.Has(name) {
		l.warn(c, "unknown-person", "%s is %q, who is not among the header's people; add them there, or %s", field, name, fault.Suggest(name, people.Names()))
	}
}
