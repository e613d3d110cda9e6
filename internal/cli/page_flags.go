package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/screen"
)

// pageFlags are those of a command that lists cases, as text or as Markdown.
type pageFlags struct {
	format string
	all    bool
	most   int // cases of each kind, without all
}

func (f *pageFlags) add(command *cobra.Command, most int, markdownFor string) {
	f.most = most
	command.Flags().StringVar(&f.format, "format", "text", "print `FORMAT`: text, or markdown for "+markdownFor)
	command.Flags().BoolVar(&f.all, "all", false, fmt.Sprintf("list more than %d cases of each kind", most))
}

func (f *pageFlags) markdown() bool {
	return strings.EqualFold(f.format, "markdown") || strings.EqualFold(f.format, "md")
}

func (f *pageFlags) check(*cobra.Command, []string) error {
	if !f.markdown() && !strings.EqualFold(f.format, "text") {
		return fault.Bad("there is no format %q", f.format).WithHint("use text or markdown, or --json")
	}
	return nil
}

// view returns the one of the two views that the flags ask for.
func (f *pageFlags) view(markdown func(most int) string, text func(p *screen.Printer, most int)) func(*screen.Printer) {
	return func(p *screen.Printer) {
		if !f.markdown() {
			text(p, limit(f.most, f.all))
			return
		}
		for line := range strings.Lines(markdown(limit(f.most, f.all))) {
			p.Line("%s", strings.TrimSuffix(line, "\n"))
		}
	}
}

// limit returns how many rows to list.
func limit(most int, all bool) int {
	if all {
		return math.MaxInt
	}
	return most
}
