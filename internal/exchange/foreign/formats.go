// Package foreign lists the formats of other tools, which the packages below it read and write.
package foreign

import (
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/dataset"
	"github.com/goldset/goldset/internal/exchange/foreign/promptfoo"
	"github.com/goldset/goldset/internal/exchange/foreign/runs"
	"github.com/goldset/goldset/internal/exchange/foreign/traffic"
)

// Formats returns the formats in the order in which they are tried. Plain tables
// and JSON come after all of them.
func Formats() []exchange.Format {
	return append(runs.Formats(),
		promptfoo.Format(), traffic.OTel(), dataset.LangfuseDataset(), traffic.Langfuse(),
		dataset.Inspect(), dataset.OpenAIEvals(), dataset.DeepEval(), dataset.LangSmith(), traffic.ChatLog())
}

// Exporters returns the formats that cases can be exported to.
func Exporters() []exchange.Exporter {
	return []exchange.Exporter{promptfoo.Exporter(), dataset.InspectExporter()}
}
