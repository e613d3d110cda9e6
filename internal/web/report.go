package web

import (
	"bytes"
	"net/http"

	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/view"
)

// report serves the page that `goldset report` writes: of the runs named, or else of the latest.
func (v *visit) report() (http.Handler, error) {
	var ids []string
	for _, id := range []string{v.field("base"), v.field("run")} {
		if id == "" {
			continue
		}
		if _, err := v.runWithID(id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	u, err := v.upkeep()
	if err != nil {
		return nil, err
	}
	rep, err := report.OfNames(v.records, ids, report.Options{})
	if err == nil {
		err = rep.AddHealth(v.r.Context(), u)
	}
	if err != nil {
		return nil, err
	}
	rep.Version = v.server.options.Version
	var page bytes.Buffer
	err = view.HTML(&page, rep, view.Links{Stylesheet: "/assets/report.css", Script: "/assets/report.js", Back: "/runs"})
	return htmlResponse(http.StatusOK, page.Bytes()), err
}
