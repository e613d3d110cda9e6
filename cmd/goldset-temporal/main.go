// Command goldset-temporal is goldset with Temporal's SDK linked in. goldset hands
// it the commands that have --temporal, and so starts faster for all others.
package main

import (
	"os"

	"github.com/goldset/goldset/internal/cli"
	"github.com/goldset/goldset/internal/runner/temporal"
)

func main() {
	os.Exit(cli.MainWith(temporal.Backend{}, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
