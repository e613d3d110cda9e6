package runs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

func isLMEval(src *exchange.Source) bool {
	return src.IsJSON() && src.First().At("doc_id") != nil && src.First().Either("filtered_resps", "resps") != nil
}

// lmEval reads MODEL/samples_TASK_TIME.jsonl. The tasks of one model and time make one run.
func (r *reader) lmEval() error {
	metric, filter, err := r.metricAndFilter()
	if err != nil {
		return err
	}
	var d *draft
	task, started := taskOf(r.src.Name)
	if folder, _ := filepath.Abs(filepath.Dir(r.src.Name)); task == "" {
		d = r.draft("", result.System{}, started)
	} else {
		d = r.sharedDraft(folder+started.String(), result.System{Name: filepath.Base(folder)}, started)
	}
	graders := append(strings.Fields(d.grader), r.graderName(metric+","+filter))
	slices.Sort(graders)
	d.grader = strings.Join(slices.Compact(graders), " ")
	for line, err := range r.src.Values() {
		if err != nil {
			return err
		}
		if line.At("filter").AsText() != filter { // a document has a line for each filter
			continue
		}
		if line.At("doc_id") == nil {
			return r.src.Fail(line.Line, "the sample has no doc_id")
		}
		verdict, err := r.verdict(line.At(metric))
		if err == nil {
			err = r.add(d, sampleCase(task, line), verdict)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sampleCase(task string, line *doc.Node) result.Case {
	// The prompt is left out: its wording and its examples belong to the system.
	content := cmp.Or(line.At("doc"), line.At("doc_hash"), &doc.Node{}).JSON()
	return result.Case{
		ID: strings.TrimPrefix(task+"/", "/") + line.At("doc_id").AsText(), Capability: task,
		InputDigest: set.SumJSON(content), Digest: set.SumJSON([]doc.JSON{content, doc.Quote(line.At("target").AsText())}),
	}
}

// metricAndFilter reads --scorer as the harness names a score: METRIC,FILTER.
func (r *reader) metricAndFilter() (metric, filter string, err error) {
	var metrics, filters []string
	for line, err := range r.src.Values() {
		if err != nil {
			return "", "", err
		}
		if name := line.At("filter").AsText(); !slices.Contains(filters, name) && len(filters) < 100 {
			filters = append(filters, name)
		}
	}
	first := r.src.First()
	for _, name := range first.At("metrics").AsList() {
		metrics = append(metrics, name.AsText())
	}
	for _, member := range first.Members() { // older versions do not list them
		if first.At("metrics") == nil && member.Key != "doc_id" && member.Key != "target" && (member.Kind == doc.Number || member.Kind == doc.Bool) {
			metrics = append(metrics, member.Key)
		}
	}
	metric, filter, _ = strings.Cut(r.scorer, ",")
	if filter == "" && slices.Contains(filters, metric) {
		metric, filter = "", metric
	}
	if metric, err = r.pick("metric", metric, metrics); err != nil {
		return "", "", err
	}
	filter, err = r.pick("filter", filter, filters)
	return metric, filter, err
}

func taskOf(path string) (task string, started time.Time) {
	const layout = "2006-01-02T15-04-05"
	name, ok := strings.CutPrefix(filepath.Base(path), "samples_")
	cut := strings.LastIndexByte(name, '_')
	if !ok || len(name)-cut <= len(layout) || cut < 0 {
		return "", started
	}
	started, err := time.Parse(layout, name[cut+1:][:len(layout)])
	if err != nil {
		return "", started
	}
	return name[:cut], started
}
