package terminal

import (
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

// Audit shows the symptoms that are found or unknown with their evidence, and with all the others' too.
func Audit(p *screen.Printer, a *upkeep.Audit, all bool) {
	p.Styled(screen.Strong, "%s", a.Summary())
	symptoms(p, screen.Bad, a.With(upkeep.Found))
	symptoms(p, screen.Caution, a.With(upkeep.Unknown))
	fine := a.With(upkeep.OK)
	if all {
		symptoms(p, screen.Good, fine)
		return
	}
	var ids []string
	for _, s := range fine {
		ids = append(ids, s.ID)
	}
	if len(ids) > 0 {
		p.Blank()
		p.Styled(screen.Faint, "ok: %s. --all shows their evidence.", phrase.List(ids, len(ids)))
	}
}

func symptoms(p *screen.Printer, style screen.Style, list []upkeep.Symptom) {
	const longestEvidence = 1000
	for _, s := range list {
		p.Blank()
		p.Styled(style, "%s: %s (%s)", s.Status, s.ID, s.Title)
		p.Line("  %s", phrase.Clip(s.Detail, longestEvidence))
		if s.Cure != "" {
			p.Line("  → %s", s.Cure)
		}
	}
}
