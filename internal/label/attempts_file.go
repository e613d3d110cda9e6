package label

import (
	"path"
	"slices"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/set"
)

// AttemptsDir holds one JSONL file for each person. A line about a locked case is a set.Envelope.
const AttemptsDir = set.LabelsDir + "/attempts"

type attemptLine struct {
	Format  int          `json:"format"`
	Draw    *AttemptDraw `json:"draw,omitzero"`
	Attempt *Attempt     `json:"attempt,omitzero"`
}

// ReadAttempts reads everyone's draws and attempts.
func ReadAttempts(s *set.Set) (*Attempts, error) {
	a := &Attempts{set: s}
	names, err := recordFiles(s, AttemptsDir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		data, err := disk.ReadText(s.Path(name))
		if err != nil {
			return nil, err
		}
		encrypted, err := decodeLines(s, name, data, 1, a.keep)
		if err != nil {
			return nil, err
		}
		a.Encrypted += encrypted
	}
	slices.SortStableFunc(a.Draws, func(x, y AttemptDraw) int { return x.Time.Compare(y.Time) })
	slices.SortStableFunc(a.All, func(x, y Attempt) int { return x.Time.Compare(y.Time) })
	return a, nil
}

func (a *Attempts) keep(line attemptLine) bool {
	switch {
	case line.Draw != nil:
		a.Draws = append(a.Draws, *line.Draw)
	case line.Attempt != nil && line.Attempt.Outcome.known():
		a.All = append(a.All, *line.Attempt)
	default:
		return false
	}
	return true
}

// appendAttemptLine stores a line about a case, or about none.
func appendAttemptLine(s *set.Set, who string, line attemptLine, about *set.Case) error {
	unlock, err := lockFiles(s)
	if err != nil {
		return err
	}
	defer unlock()
	line.Format = format
	lines := batch{}
	if err := lines.add(s, path.Join(AttemptsDir, "by-"+fileStem(who)+".jsonl"), about, line); err != nil {
		return err
	}
	return lines.write(s)
}
