package web

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/health/upkeep/upkeeptest"
)

// BenchmarkPages serves each page of a set with 5,000 cases and 60 runs: as it is, and as the first page after a
// case has changed, when the cases are read again.
func BenchmarkPages(b *testing.B) {
	dir := b.TempDir()
	if err := upkeeptest.Write(dir, 60); err != nil {
		b.Fatal(err)
	}
	c := start(b, dir, Options{})
	pair := formOf(c.get("/runs"), "/compare")
	run := "?run=" + pair.Get("run")
	for _, path := range []string{
		"/", "/inbox", "/opinion", "/label", "/disagreements", "/cases?q=item+777", "/case?case=case-2500",
		"/edit?case=case-2500", "/verify", "/add", "/deal", "/set", "/runs", "/run" + run, "/run" + run + "&q=777",
		"/compare?" + pair.Encode(), "/outputs" + run + "&case=case-2500", "/agenda", "/audit", "/report",
	} {
		name, _, _ := strings.Cut(path[1:], "?")
		b.Run("again/"+cmp.Or(name, "home"), func(b *testing.B) {
			c.get(path)
			for b.Loop() {
				c.get(path)
			}
		})
		b.Run("changed/"+cmp.Or(name, "home"), func(b *testing.B) {
			for b.Loop() {
				c.server.snapshot.caseFiles = 0
				c.get(path)
			}
		})
	}
	b.Run("save", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			page := c.get("/edit?case=case-2500")
			b.StartTimer()
			c.submit(saved, page, "/edit", "answer", fmt.Sprint("order 2500, try ", i))
		}
	})
}
