package app

import (
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// Calibrate holds a run's automatic verdicts against people's. No name means the
// latest run on dev, or on the drawer.
func (rs *Records) Calibrate(name string, drawer set.Drawer) (*label.Calibration, error) {
	if name == "" && drawer == "" {
		drawer = set.Dev
	}
	r, err := rs.Store.Find(name, drawer) // as it was graded, with no labels laid over it
	if err != nil {
		return nil, err
	}
	return rs.overlay.Calibrate(r)
}
