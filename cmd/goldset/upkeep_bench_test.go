package main

import (
	"io"
	"testing"

	"github.com/goldset/goldset/internal/cli"
	"github.com/goldset/goldset/internal/health/upkeep/upkeeptest"
)

// BenchmarkUpkeep runs each command, from the files to its output, on 5,000 cases with 200 runs.
func BenchmarkUpkeep(b *testing.B) {
	dir := upkeeptest.Large(b)
	for _, command := range []string{"items", "audit", "agenda", "history"} {
		b.Run(command, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if code := cli.Main([]string{"-C", dir, command}, nil, io.Discard, io.Discard); code > 1 {
					b.Fatalf("exit code %d", code)
				}
			}
		})
	}
}
