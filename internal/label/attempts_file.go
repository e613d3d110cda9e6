package label

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// AttemptsDir holds one JSONL file for each person. A line about a locked case is a set.Envelope.
const AttemptsDir = set.LabelsDir + "/attempts"

const attemptsFormat = 1

type attemptLine struct {
	Format  int          `json:"format"`
	Draw    *AttemptDraw `json:"draw,omitempty"`
	Attempt *Attempt     `json:"attempt,omitempty"`
}

// ReadAttempts reads everyone's draws and attempts.
func ReadAttempts(s *set.Set) (*Attempts, error) {
	a := &Attempts{set: s}
	entries, err := os.ReadDir(s.Path(AttemptsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !set.IsJSONL(entry.Name()) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := path.Join(AttemptsDir, entry.Name())
		data, err := disk.ReadText(s.Path(file))
		if err != nil {
			return nil, err
		}
		for line := range doc.JSONLines(data) {
			if err := a.readLine(line.Text); err != nil {
				return nil, fault.Bad("%s:%d: %w", file, line.Number, err)
			}
		}
	}
	slices.SortStableFunc(a.Draws, func(x, y AttemptDraw) int { return x.Time.Compare(y.Time) })
	slices.SortStableFunc(a.All, func(x, y Attempt) int { return x.Time.Compare(y.Time) })
	return a, nil
}

func (a *Attempts) readLine(text []byte) (err error) {
	var envelope set.Envelope
	if json.Unmarshal(text, &envelope) == nil && envelope.Age != nil {
		if text, err = a.set.Vault().Open(envelope.Age); errors.Is(err, set.ErrNoKey) {
			a.Encrypted++
			return nil
		} else if err != nil {
			return err
		}
	}
	var line attemptLine
	switch err := json.Unmarshal(text, &line); {
	case line.Format > attemptsFormat:
		return fmt.Errorf("the record has format %d, and this goldset reads up to format %d; install a newer one", line.Format, attemptsFormat)
	case err != nil:
		return fmt.Errorf("this is neither a draw nor an attempt (%w); restore the line from git, or delete it", err)
	case line.Draw != nil:
		a.Draws = append(a.Draws, *line.Draw)
	case line.Attempt != nil && line.Attempt.Outcome.known():
		a.All = append(a.All, *line.Attempt)
	default:
		return errors.New("this is neither a draw nor an attempt; restore the line from git, or delete it")
	}
	return nil
}

// ResealAttempts converts the stored attempts when a set is locked, unlocked or given other keys.
func ResealAttempts(r *set.Resealer) error {
	files, err := r.Files(AttemptsDir, ".jsonl")
	if err != nil {
		return err
	}
	for _, file := range files {
		err := r.Lines(file, func(plain []byte) bool {
			var line attemptLine
			return json.Unmarshal(plain, &line) == nil && line.Attempt != nil && r.Locks(line.Attempt.Case)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// appendAttemptLine replaces the file whole, so that a crash leaves no half line in git.
func appendAttemptLine(s *set.Set, who string, line attemptLine, locked bool) error {
	text, err := encodeAttemptLine(s, line, locked)
	if err != nil {
		return err
	}
	lock, err := s.Local("attempts.lock")
	if err != nil {
		return err
	}
	unlock, err := disk.Lock(lock)
	if err != nil {
		return err
	}
	defer unlock()
	file := s.Path(AttemptsDir, attemptsFileName(who))
	data, err := disk.ReadText(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n')
	}
	return disk.Write(file, append(data, text+"\n"...))
}

func encodeAttemptLine(s *set.Set, line attemptLine, locked bool) (doc.JSON, error) {
	line.Format = attemptsFormat
	text, err := doc.Marshal(line)
	if err != nil || !locked {
		return text, err
	}
	envelope, err := s.Vault().Wrap([]byte(text))
	if err != nil {
		return "", err
	}
	return doc.Marshal(envelope)
}

// attemptsFileName need not be unique, since each line names its person.
func attemptsFileName(who string) string {
	words := strings.FieldsFunc(strings.ToLower(who), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return fmt.Sprintf("by-%.40s.jsonl", strings.Join(words, "-"))
}
