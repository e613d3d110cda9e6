// Package foreign reads and writes other tools' files.
package foreign

import "github.com/goldset/goldset/internal/exchange"

// Formats returns the formats in the order in which they are tried. Plain tables
// and JSON come after all of them.
func Formats() []exchange.Format { return nil }

// Exporters returns the formats that cases can be exported to.
func Exporters() []exchange.Exporter { return nil }
