package runs

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// ErrNotResults is in the chain of the error for a name that is no file of another tool's results.
var ErrNotResults = errors.New("these are not results that goldset knows")

// Find returns the run that FILE or FILE#SYSTEM stands for, and warnings. s may be nil.
func Find(s *set.Set, name string, o exchange.Options) (*result.Run, []string, error) {
	path, system, ok := splitName(name)
	if !ok {
		return nil, nil, fault.Bad("there is no file %s: %w", name, ErrNotResults)
	}
	src, err := exchange.Open(path, nil, o)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	all, notes, err := Read(s, "", src)
	switch {
	case errors.Is(err, calendar.ErrAmbiguous):
		return nil, nil, fault.Bad("%v", err).WithHint("or store the runs first, with `goldset import --day-first` or --month-first")
	case errors.Is(err, ErrNotResults) && slices.Contains([]string{".csv", ".tsv", ".xlsx"}, src.Ext()):
		return nil, nil, errNoColumns(src) // goldset's own results are never a table
	case err != nil:
		return nil, nil, err
	}
	runsOf := map[string]int{}
	for _, run := range all {
		runsOf[run.System.Name]++
	}
	var names []string
	for _, run := range slices.Backward(all) {
		dated := run.System.Name + "@" + string(run.Date())
		if run.System.Name == system || dated == system || system == "" && len(all) == 1 {
			return run, notes, nil
		}
		if names = append(names, run.System.Name); runsOf[run.System.Name] > 1 {
			names[len(names)-1] = dated
		}
	}
	slices.Reverse(names)
	if system == "" {
		return nil, nil, fault.Bad("%s holds %s: %s", path, phrase.Count(len(all), "run"), phrase.List(names, 10)).
			WithHint("pick one, as in '%s#%s'", path, names[0])
	}
	return nil, nil, fault.Bad("%s has no system %q", path, system).WithHint("%s", fault.Suggest(system, names))
}

// splitName cuts at the first # that ends the name of a file.
func splitName(name string) (path, system string, ok bool) {
	for end := range len(name) + 1 {
		if end < len(name) && name[end] != '#' {
			continue
		}
		if info, err := os.Stat(name[:end]); err == nil && !info.IsDir() {
			return name[:end], strings.TrimPrefix(name[end:], "#"), true
		}
	}
	return "", "", false
}
