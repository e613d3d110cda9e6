package results

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/sheet"
)

// columns are the keys of a table of results.
type columns struct{ system, id, pass, date, capability string }

func tableHeadings() func(string) bool { return sheet.Among("system", "model", "case", "pass", "date") }

func columnsOf(row *doc.Node, scorer string) columns {
	find := func(keys ...string) string {
		for _, key := range keys {
			if i := slices.IndexFunc(row.Members(), func(n doc.Node) bool { return sheet.Key(n.Key) == key }); i >= 0 {
				return row.Items[i].Key
			}
		}
		return ""
	}
	return columns{
		system: find("system", "model"), id: find("case", "case_id", "instance_id", "id", "description"),
		pass: find(passKeys(scorer)...), date: find("date"), capability: find("capability"),
	}
}

func passKeys(scorer string) []string {
	if scorer != "" {
		return []string{sheet.Key(scorer)}
	}
	return []string{"pass", "passed", "success", "resolved", "correct", "verdict", "score"}
}

// IsTable tells a table of results, or such rows in JSON, from one of cases.
func IsTable(src *exchange.Source) bool {
	first := src.FirstRow(tableHeadings())
	scorer, _, _ := strings.Cut(src.Scorer, ">=")
	c := columnsOf(first, scorer)
	named := strings.EqualFold(c.system, "system") && strings.EqualFold(c.id, "case")
	// A sheet of cases often has the columns ID and Pass too, so those two settle it only if it has no others.
	vague := c.system == "" && slices.Contains([]string{"id", "case_id", "description"}, sheet.Key(c.id))
	hasText := slices.ContainsFunc(first.Members(), func(member doc.Node) bool {
		key := sheet.Key(member.Key)
		other := key != "" && key != "output" && !slices.Contains([]string{c.id, c.pass, c.date, c.capability}, member.Key)
		return !member.Scalar() || plain.IsInput(key) || key == "labeller" || vague && other
	})
	likely := !hasText && (c.system != "" || strings.HasPrefix(strings.ToLower(c.pass), "pass"))
	return c.id != "" && c.pass != "" && (named || likely)
}

// ReadTable reads a trial from each row. A system on a date is a run.
func (r *Reader) ReadTable() error {
	var c columns
	first := len(r.order)
	r.anything = true
	err := r.src.EachRow(tableHeadings(), append(passKeys(r.scorer), r.scales.Names()...), func(row *doc.Node) error {
		if c.id == "" {
			c = columnsOf(row, r.scorer)
			r.deciding = c.pass
		}
		if c.id == "" || c.pass == "" {
			return ErrNoColumns(r.src)
		}
		return r.tableRow(row, c)
	})
	r.order = append(r.order[:first], joinDays(r.order[first:])...)
	r.warnOfLookalikes(r.order[first:])
	return err
}

// ErrNoColumns is the error for a table that was meant to hold results, and does not.
func ErrNoColumns(src *exchange.Source) error {
	return fault.Bad("%s: a table of results needs the columns case and pass, and may have system and date", src.Name)
}

// warnOfLookalikes warns of names that are probably one system typed in two ways.
func (r *Reader) warnOfLookalikes(drafts []*draft) {
	seen := map[string]string{}
	for _, d := range drafts {
		key := sheet.Key(strings.ToLower(norm.NFKC.String(d.system.Name)))
		if other, ok := seen[key]; ok && other != d.system.Name {
			r.warn("%+.60q and %+.60q are taken as two systems; if they are one, spell them alike", other, d.system.Name)
		}
		seen[key] = d.system.Name
	}
}

func (r *Reader) tableRow(row *doc.Node, c columns) error {
	cell := func(key string) string { return strings.TrimSpace(row.At(key).AsText()) }
	if cell(c.id) == "" || c.system != "" && cell(c.system) == "" {
		return r.src.Fail(row.Line, "the row names no case, or no system").WithHint("fill it in, or remove the row")
	}
	started, err := r.src.Time(row.At(c.date))
	if err != nil {
		return err
	}
	d := r.draftOf(cell(c.system)+" "+string(calendar.Of(started)), result.System{Name: cell(c.system)}, started)
	numbers := lists.Keep(row.Members(), func(member doc.Node) bool {
		return !slices.Contains([]string{c.system, c.id, c.date, c.capability}, member.Key)
	})
	return r.addScore(d, result.Case{ID: cell(c.id), Capability: cell(c.capability)}, row.At(c.pass), numbers...)
}

// joinDays puts runs in order of date, and joins a system's days that have no
// case in common: that is one run which went on past midnight.
func joinDays(drafts []*draft) (joined []*draft) {
	slices.SortStableFunc(drafts, func(a, b *draft) int { return a.started.Compare(b.started) })
	latest := map[string]*draft{}
	for _, d := range drafts {
		before := cmp.Or(latest[d.system.Name], d) // a system's first day has every case in common with itself
		if slices.ContainsFunc(d.cases, func(c *result.Case) bool { return before.trials[c.ID] != nil }) {
			latest[d.system.Name] = d
			joined = append(joined, d)
			continue
		}
		for _, c := range d.cases {
			before.cases = append(before.cases, c)
			before.trials[c.ID] = d.trials[c.ID]
		}
	}
	return joined
}
