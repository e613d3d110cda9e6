package terminal

import (
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/screen"
)

// Agenda shows the week's work, with at most that many cases in each section.
func Agenda(p *screen.Printer, a *upkeep.Agenda, most int) {
	p.Styled(screen.Strong, "Agenda for %s, %s: %s", a.Set, a.Date, a.Summary())
	for _, section := range a.Sections(most) {
		p.Blank()
		p.Styled(screen.Strong, "%s", section.Title)
		for _, task := range section.Tasks {
			p.Line("  - %s", task)
		}
		for _, remark := range section.Remarks {
			p.Styled(screen.Faint, "  %s", remark)
		}
	}
}
