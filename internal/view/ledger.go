package view

import (
	"fmt"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// LooksLeft shows how far a protected drawer is used up.
func LooksLeft(p *page.Page, d set.Drawer, s ledger.Status) {
	tone := either(s.Overdue() || s.Left() == 0, page.Caution, page.Strong)
	due := either(s.Overdue(), "; rotation was due on ", "; rotate by ") + string(s.RotateOn)
	p.Say(tone, "%s: %d of %s used, %d left%s.",
		d, s.Used, phrase.Count(s.Budget, "look"), s.Left(), phrase.If(s.RotateOn != "", due))
	for _, extension := range s.Extensions {
		p.Line("  %s", extension)
	}
}

// Ledger shows the looks that are left, and the latest events.
func Ledger(p *page.Page, o ledger.Overview) {
	const mostEvents = 30
	LooksLeft(p, set.Heldout, o.Heldout)
	LooksLeft(p, set.Sealed, o.Sealed)
	p.Gap().If(len(o.Events) == 0).Line("Nothing is on the ledger yet.")
	earlier := either(p.All, 0, max(len(o.Events)-mostEvents, 0))
	counted(p, page.Faint, "  %s left out; --all lists them.", earlier, "earlier event")
	table := p.Table("when (UTC)", "who", "event", "drawer", "what", "commit", "why")
	for _, e := range o.Events[earlier:] {
		if e.Drawer == "" && len(e.Cases) > 0 {
			e.Drawer = e.Cases[len(e.Cases)-1].From // cases are in the drawers' order, so this is the most protected
		}
		when := e.Time.UTC().Format("2006-01-02 15:04")
		table.Row(when, e.Who, e.Kind, e.Drawer, describeEvent(e), shortCommit(e.Commit), page.Name(e.Reason))
	}
}

func describeEvent(e ledger.Event) string {
	switch e.Kind {
	case ledger.KindLook, ledger.KindClaim:
		words := []string{e.Command, phrase.If(e.Command == ledger.CommandReserve, e.ID)}
		for _, s := range e.Systems {
			elsewhere := s.Commit != "" && s.Commit != e.Commit
			words = append(words, phrase.Clip(s.Name, 40), phrase.If(elsewhere, "("+shortCommit(s.Commit)+")"))
		}
		shard := fmt.Sprintf("%d/%d under %s", e.Shard, e.Shards, e.Look)
		words = append(words, phrase.If(e.Kind == ledger.KindClaim, shard), phrase.If(e.VerdictOnly, "(verdict only)"))
		return phrase.Join(" ", words...)
	case ledger.KindExtend:
		return e.Extension().Grant()
	case ledger.KindRotation:
		return fmt.Sprintf("%s to dev, %s new", phrase.Count(len(e.Cases), "case"), phrase.Int(len(e.Added)))
	}
	var ids []string
	for _, c := range e.Cases {
		ids = append(ids, c.ID)
	}
	return phrase.List(ids, 3) + phrase.If(e.Run != "", " of run "+e.Run)
}

func shortCommit(commit string) string { return commit[:min(len(commit), 8)] }
