// Package formats is the table of the formats that goldset imports and exports.
package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/dataset"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/exchange/promptfoo"
	"github.com/goldset/goldset/internal/exchange/results"
	"github.com/goldset/goldset/internal/exchange/traffic"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
)

// Format is a kind of file. It has Read or ReadResults.
type Format struct {
	Name        string                      // for --from and --to
	Recognise   func(*exchange.Source) bool // nil for a plain format, which is what is left when no tool's fits
	Read        exchange.ReadFunc
	ReadResults func(*results.Reader) error
	Write       exchange.WriteFunc // nil if cases cannot be exported to it
}

// table has the formats in the order in which they are tried, so one that is easily mistaken stands late.
var table = []Format{
	{Name: "csv", Read: plain.ReadTable, Write: plain.WriteCSV},
	{Name: "tsv", Read: plain.ReadTable},
	{Name: "xlsx", Read: plain.ReadTable, Write: plain.WriteXLSX},
	{Name: "json", Read: plain.ReadJSON},
	{Name: "jsonl", Read: plain.ReadJSON, Write: plain.WriteJSONL},
	{Name: "yaml", Read: plain.ReadYAML},
	{Name: "lines", Read: plain.ReadLines},

	{Name: "inspect-log", Recognise: results.IsInspectLog, ReadResults: (*results.Reader).ReadInspectLog},
	{Name: "promptfoo-results", Recognise: results.IsPromptfoo, ReadResults: (*results.Reader).ReadPromptfoo},
	{Name: "lm-eval", Recognise: results.IsLMEval, ReadResults: (*results.Reader).ReadLMEval},
	{Name: "junit", Recognise: results.IsJUnit, ReadResults: (*results.Reader).ReadJUnit},
	{Name: "results", Recognise: results.IsTable, ReadResults: (*results.Reader).ReadTable},

	{Name: "promptfoo", Recognise: promptfoo.Recognise, Read: promptfoo.Read, Write: promptfoo.Write},
	{Name: "otel", Recognise: traffic.IsOTel, Read: traffic.ReadOTel},
	{Name: "langfuse-dataset", Recognise: dataset.Langfuse.Recognise, Read: dataset.Langfuse.Read},
	{Name: "langfuse", Recognise: traffic.IsLangfuse, Read: traffic.ReadLangfuse},
	{Name: "phoenix-dataset", Recognise: dataset.Phoenix.Recognise, Read: dataset.Phoenix.Read},
	{Name: "ragas", Recognise: dataset.Ragas.Recognise, Read: dataset.Ragas.Read},
	{Name: "inspect", Recognise: dataset.Inspect.Recognise, Read: dataset.Inspect.Read, Write: dataset.WriteInspect},
	{Name: "openai-evals", Recognise: dataset.OpenAIEvals.Recognise, Read: dataset.OpenAIEvals.Read},
	{Name: "deepeval", Recognise: dataset.DeepEval.Recognise, Read: dataset.DeepEval.Read},
	{Name: "langsmith", Recognise: dataset.LangSmith.Recognise, Read: dataset.LangSmith.Read},
	{Name: "chat", Recognise: traffic.IsChatLog, Read: traffic.ReadChatLog},
}

// ImportNames returns what --from takes.
func ImportNames() []string { return lists.Map(table, func(f Format) string { return f.Name }) }

// ExportNames returns what --to takes.
func ExportNames() []string {
	return slices.DeleteFunc(ImportNames(), func(name string) bool { return named(name).Write == nil })
}

// named returns the zero Format for a name that is not known.
func named(name string) Format {
	if i := slices.IndexFunc(table, func(f Format) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return table[i]
	}
	return Format{}
}

// Choose returns the named format or, without a name, the one that the source is in. Its Read heeds --map and --set.
func Choose(name string, src *exchange.Source) (Format, error) {
	mustBePlain, err := plain.Required(src)
	if err != nil {
		return Format{}, err
	}
	if src.IsEmpty() {
		return Format{}, fault.Bad("%s: the file is empty", src.Name)
	}
	for _, f := range table {
		if name == "" && !mustBePlain && f.Recognise != nil && f.Recognise(src) {
			name = f.Name
		}
	}
	f := named(cmp.Or(name, plain.FormatOf(src)))
	if f.Name == "" {
		name = strings.ToLower(name)
		return f, fault.Bad("the format %q is not known", name).WithHint("%s", fault.Suggest(name, ImportNames()))
	}
	if f.Recognise != nil && f.Read != nil {
		f.Read = plain.WithFlags(f.Name, f.Read)
	}
	return f, nil
}
