package health

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

func (l *linter) lintFields(c *set.Case) {
	if c.Status == set.Retired {
		return
	}
	own := c.Written()
	l.lintPerson(c, "labelled_by", own.LabelledBy)
	l.lintPerson(c, "reviewed_by", own.ReviewedBy)
	l.lintWaiver(c)
	if own.Expired(calendar.Today()) {
		l.warn(c, "expired",
			"the case expired on %s; check its conditions and move the date, or set status: retired", own.Expires)
	}
	if c.Input != "" && strings.TrimSpace(c.Input.Text()) == "" && len(c.Files)+len(c.History) == 0 && c.Note == "" {
		l.warn(c, "empty-input", "the input is blank; fill it in, or add a note if that is what the case tests")
	}
	if own.Critical && c.Status == set.Ambiguous {
		l.warn(c, "critical-ambiguous",
			"an ambiguous case never blocks, even if critical; settle its answer, or remove critical")
	}
	switch {
	case c.VariantOf != "":
		l.lintVariant(c)
	case c.Variation != "" && c.ContrastOf == "":
		l.warn(c, "missing-field",
			"the case has a variation but no anchor; add variant_of, so that the two count as one family")
	case c.Finished():
		l.lintBookkeeping(c)
	}
}

func (l *linter) lintVariant(c *set.Case) {
	if c.Variation == "" {
		l.warn(c, "missing-field", "the variant does not say how it differs; add a variation, such as variation: typo")
	}
	if c.AwaitsReview() && c.Drawer != set.Inbox {
		l.warn(c, "unreviewed-variant",
			"the variant is not run until someone confirms that its anchor's answer still holds; add reviewed_by")
	}
}

const lacking = "the case has no "

func (l *linter) lintBookkeeping(c *set.Case) {
	lacks := func(missing bool, field, fix string) {
		if missing {
			l.warn(c, "missing-field", lacking+"%s; %s", field, fix)
		}
	}
	lacks(c.Origin.Kind == "", "origin", "say where it came from, as in origin: {kind: traffic, date: 2026-03-23}")
	lacks(c.Origin.Kind == set.Incident && c.Origin.Date == "", "date for its incident", "add it to the origin")
	lacks(c.LabelledBy == "", "labelled_by", "name who wrote its conditions")
	lacks(c.Verified == "", "verified date", "add the day on which its conditions were last confirmed")
}

func (l *linter) lintPerson(c *set.Case, field, name string) {
	if people := l.set.Header.People; name != "" && len(people) > 0 && !people.Has(name) {
		l.warn(c, "unknown-person", "%s is %q, who is not among the header's people; add them there, or %s",
			field, name, fault.Suggest(name, people.Names()))
	}
}

const ruleDuplicateInput = "duplicate-input"

// lintDuplicates compares input digests, which locked cases have too. Cases come in order from
// the inbox to sealed, so the more protected copy is the one reported. The inbox's are checked last.
func (l *linter) lintDuplicates() {
	first := map[set.Digest]*set.Case{}
	var waiting []*set.Case
	for _, c := range l.cases {
		other := first[c.InputDigest]
		switch {
		case c.Input == "" && !c.Encrypted():
		case c.Drawer == set.Inbox:
			waiting = append(waiting, c)
		case other == nil, other.Status == set.Retired && other.Drawer == c.Drawer:
			first[c.InputDigest] = c
		case c.Status == set.Retired:
		case other.Drawer != c.Drawer:
			l.fail(c, ruleDuplicateInput, "the input is that of %s (%s:%d), so it is not protected in %s; remove this copy",
				other.ID, other.File, other.Line, c.Drawer)
		default:
			l.warnDuplicate(c, other)
		}
	}
	for _, c := range waiting {
		switch other := first[c.InputDigest]; {
		case c.Status == set.Retired:
		case other == nil || other.Status == set.Retired:
			first[c.InputDigest] = c
		default:
			l.warnDuplicate(c, other)
		}
	}
}

func (l *linter) warnDuplicate(c, other *set.Case) {
	l.warn(c, ruleDuplicateInput, "the input is that of %s (%s:%d), so it would count twice; "+
		"keep one case with the conditions of both", other.ID, other.File, other.Line)
}

// tightComment is a # that YAML takes for a comment, but that people mean as text:
// they put a space after the # of a real one.
var tightComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^ \t]([ \t]+)#[^\s#]`) })

// lintComments finds text such as `input: Order #123 is late`, of which YAML keeps
// only the first word.
func (l *linter) lintComments() {
	last := ""
	for _, c := range l.set.Cases {
		if c.File != last && !set.IsJSONL(c.File) {
			l.lintCommentsIn(c.File)
		}
		last = c.File
	}
}

func (l *linter) lintCommentsIn(file string) {
	data, _ := disk.ReadText(l.set.Path(file)) // the loader has just read it
	beforeComment := map[int][]byte{}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if bytes.IndexByte(line, '#') < 0 {
			continue
		}
		if at := tightComment().FindSubmatchIndex(line); at != nil {
			beforeComment[number] = line[:at[2]]
		}
	}
	if len(beforeComment) == 0 {
		return
	}
	for item, err := range doc.YAMLItems(data) {
		if err != nil {
			return
		}
		// A # that a value still holds was quoted.
		eachText(item, func(n *doc.Node) {
			if strings.Contains(n.Text, " #") {
				delete(beforeComment, n.Line)
			}
		})
		eachText(item, func(n *doc.Node) {
			if before, ok := beforeComment[n.Line]; ok && bytes.HasSuffix(before, []byte(n.Text)) {
				problem := set.Problem{Severity: set.Warning, Rule: "cut-by-comment", File: file, Line: n.Line,
					Message: "YAML drops the # and all that follows; " +
						"put quotes around the text, or a space after the # if it starts a comment"}
				if id := item.Get("id"); id != nil {
					problem.Case = id.Text
				}
				l.add(problem)
			}
		})
	}
}

func eachText(n *doc.Node, visit func(*doc.Node)) {
	if n.Kind == doc.Text && n.Text != "" {
		visit(n)
	}
	for i := range n.Items {
		eachText(&n.Items[i], visit)
	}
}
