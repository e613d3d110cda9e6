package app

import (
	"errors"
	"os"

	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/runs"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Find returns a run by its name, its id, its system's name or its file, which may
// be another tool's. No name means the latest run. A drawer narrows the choice.
func (rs *Records) Find(name string, drawer set.Drawer) (*result.Run, error) {
	r, err := rs.findOwn(name, drawer)
	if err == nil {
		rs.settle(r)
		return r, nil
	}
	r, warnings, foreignErr := runs.Find(rs.Set, name, exchange.Options{Scorer: rs.Scorer})
	if errors.Is(foreignErr, runs.ErrNotResults) {
		return nil, err
	}
	rs.Warnings = append(rs.Warnings, warnings...)
	return r, foreignErr
}

func (rs *Records) findOwn(name string, drawer set.Drawer) (*result.Run, error) {
	if rs.Set != nil {
		return rs.Store.Find(name, drawer)
	}
	if _, err := os.Stat(name); err != nil {
		return nil, fault.Bad("there is no file %q, and no set here whose run it could be", name).WithHint("name a results file, or the set's folder with -C")
	}
	return rs.Store.ReadFile(name)
}

// FindPair returns a baseline's run and a candidate's.
func (rs *Records) FindPair(baseName, candName string, drawer set.Drawer) (base, cand *result.Run, err error) {
	if base, err = rs.Find(baseName, drawer); err == nil {
		cand, err = rs.Find(candName, drawer)
	}
	return base, cand, err
}
