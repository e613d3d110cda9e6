package web

import (
	"bytes"
	"net/http"

	"github.com/goldset/goldset/internal/app"
	"github.com/goldset/goldset/internal/report"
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
	rep, err := v.records.Report(ids, app.ReportOptions{})
	if err == nil {
		err = u.AddHealth(v.r.Context(), rep)
	}
	if err != nil {
		return nil, err
	}
	rep.Version = v.server.options.Version
	var page bytes.Buffer
	err = report.HTML(&page, rep, report.Links{Stylesheet: "/assets/report.css", Script: "/assets/report.js", Back: "/runs"})
	return htmlResponse(http.StatusOK, page.Bytes()), err
}
