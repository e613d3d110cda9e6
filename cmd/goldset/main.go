// Goldset keeps a golden set, runs LLM systems against it and gates releases.
package main

import (
	"os"

	"github.com/goldset/goldset/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
