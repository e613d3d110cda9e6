package results

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// IsLMEval recognises the samples that lm-evaluation-harness logs.
func IsLMEval(src *exchange.Source) bool {
	return src.First().At("doc_id") != nil && src.First().Either("filtered_resps", "resps") != nil
}

// ReadLMEval reads MODEL/samples_TASK_TIME.jsonl. The tasks of one model and time make one run.
func (r *Reader) ReadLMEval() error {
	metric, filter, err := r.metricAndFilter()
	if err != nil {
		return err
	}
	r.deciding = metric
	var d *draft
	task, started := taskOf(r.src.Name)
	if folder, _ := filepath.Abs(filepath.Dir(r.src.Name)); task == "" {
		d = r.draftOf("", result.System{}, started)
	} else {
		d = r.sharedDraft(folder+started.String(), result.System{Name: filepath.Base(folder)}, started)
	}
	graders := append(strings.Fields(d.grader), r.graderName(metric+","+filter))
	slices.Sort(graders)
	d.grader = strings.Join(slices.Compact(graders), " ")
	return r.src.EachValue(func(line *doc.Node) error {
		if line.At("filter").AsText() != filter { // a document has a line for each filter
			return nil
		}
		if line.At("doc_id") == nil {
			return r.src.Fail(line.Line, "the sample has no doc_id")
		}
		names := append(exchange.Texts(line.At("metrics")), metric)
		metrics := lists.Keep(line.Members(), func(member doc.Node) bool { return slices.Contains(names, member.Key) })
		return r.addScore(d, sampleCase(task, line), line.At(metric), metrics...)
	})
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
func (r *Reader) metricAndFilter() (metric, filter string, err error) {
	var filters []string
	err = r.src.EachValue(func(line *doc.Node) error {
		filters = addName(filters, line.At("filter").AsText())
		return nil
	})
	if err != nil {
		return "", "", err
	}
	first := r.src.First()
	metrics := exchange.Texts(first.At("metrics"))
	for _, member := range first.Members() { // older versions do not list them
		isScore := (member.Kind == doc.Number || member.Kind == doc.Bool) && member.Key != "doc_id" && member.Key != "target"
		if isScore && first.At("metrics") == nil {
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

// taskOf reads a file's name. The task is "" if the name is not the harness's own.
func taskOf(path string) (task string, started time.Time) {
	if m := samplesName().FindStringSubmatch(filepath.Base(path)); m != nil {
		if started, err := time.Parse("2006-01-02T15-04-05", m[2]); err == nil {
			return m[1], started
		}
	}
	return "", started
}

var samplesName = lazy.Regexp(`^samples_(.*)_([^_]{19})[^_]*$`)
