package upkeep

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Upkeep answers the questions about a set's health from one reading of its runs.
type Upkeep struct {
	Runs     []*result.Run // oldest first, with labels laid over them
	Warnings []string      // about the ledger, once the audit or the agenda has read it

	records  *records.Records
	evidence *Evidence
}

// Open reads every run of the set.
func Open(rs *records.Records) (*Upkeep, error) {
	runs, err := rs.All()
	return Of(rs, runs), err
}

// Of is Open for a caller that already has every run.
func Of(rs *records.Records, runs []*result.Run) *Upkeep { return &Upkeep{Runs: runs, records: rs} }

// Items says which cases still tell versions apart.
func (u *Upkeep) Items() *Items { return AnalyseItems(u.records.Set, u.Runs) }

// History lists the selected runs, with their trends.
func (u *Upkeep) History(selection Selection) *History {
	return NewHistory(u.Runs, selection)
}

// Audit looks for the symptoms of decay.
func (u *Upkeep) Audit(ctx context.Context) (*Audit, error) {
	if err := u.gather(ctx); err != nil {
		return nil, err
	}
	return u.evidence.Audit(ctx), nil
}

// Agenda gathers the week's work.
func (u *Upkeep) Agenda(ctx context.Context) (*Agenda, error) {
	if err := u.gather(ctx); err != nil {
		return nil, err
	}
	return u.evidence.Agenda(), nil
}

// Evidence returns what the audit and the agenda go by, once either has been made.
func (u *Upkeep) Evidence() *Evidence { return u.evidence }

// gather reads the ledger and the labels, once.
func (u *Upkeep) gather(ctx context.Context) (err error) {
	if u.evidence != nil {
		return nil
	}
	rs := u.records
	e := &Evidence{Set: rs.Set, Runs: u.Runs, Labels: rs.Labels.Agreement(label.AgreementOptions{}), Today: calendar.Today()}
	if e.Ledger, err = ledger.Open(ctx, rs.Set); err != nil {
		return err
	}
	if e.Judge, err = u.judgeRecord(); err != nil {
		return err
	}
	u.evidence, u.Warnings = e, e.Ledger.Warnings()
	return nil
}

func (u *Upkeep) judgeRecord() (label.JudgeRecord, error) {
	for _, r := range slices.Backward(u.Runs) {
		if r.Judge.Name != "" && r.Judge.Name == u.records.Set.Header.Judge {
			return u.records.Overlay.JudgeRecord(r.Judge.Fingerprint)
		}
	}
	return label.JudgeRecord{}, nil
}

// ApplyItems turns dev's always-green cases to smoke, and records that in the analysis.
// Protected cases stay as they are: their status is readable, and would tell which had passed.
func (u *Upkeep) ApplyItems(items *Items) error {
	green := map[string]set.Digest{}
	for _, item := range items.With(AlwaysGreen) {
		if item.InSet {
			green[item.Case] = u.records.Set.Case(item.Case).Digest
		}
	}
	report, err := curate.Smoke(u.records.Set.Dir, green)
	items.Applied = (*SmokeChange)(report)
	return err
}
