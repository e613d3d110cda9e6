package main

import (
	"strings"
	"testing"
)

func TestDemoNeedsNoProgramOnPath(t *testing.T) {
	o := user{t, t.TempDir(), []string{"PATH=" + t.TempDir()}}.exits(0, "demo")
	if !strings.Contains(o.stdout, "The gate caught") || o.stderr != "" {
		t.Errorf("the demo printed\n%s%s", o.stdout, o.stderr)
	}
}

func BenchmarkDemo(b *testing.B) {
	for b.Loop() {
		user{t: b, dir: b.TempDir()}.exits(0, "demo")
	}
}
