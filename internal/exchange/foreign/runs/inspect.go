package runs

import (
	"archive/zip"
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

func isInspectLog(src *exchange.Source) bool {
	if sheet.IsZip(src.Head) {
		archive, err := zip.NewReader(src.Raw(), src.Raw().Size())
		return src.Ext() == ".eval" || err == nil && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == journalStart })
	}
	// The whole log is one value, and may be neither small nor valid JSON.
	return src.IsJSON() && evalMember().Match(src.Head) && bytes.Contains(src.Head, []byte(`"task_id"`)) && bytes.Contains(src.Head, []byte(`"run_id"`))
}

var evalMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\{[^{]*"eval"\s*:\s*\{`) })

// inspectLog is a log less its transcripts.
type inspectLog struct {
	guard   *guard
	header  doc.Node
	samples map[sampleKey]sample // a sample that was queued again replaces the earlier one
}

type sampleKey struct {
	id    string
	epoch int
}

type sample struct {
	c      result.Case
	scores *doc.Node
	failed bool
}

func (l *inspectLog) addSample(n *doc.Node) {
	epoch, _ := strconv.Atoi(n.At("epoch").AsText())
	content := []string{attached(n, n.At("input").AsText())}
	if n.At("input").Is(doc.List) { // messages carry random ids
		content = nil
		for _, message := range n.At("input").Items {
			text, _ := chat.Content(message.At("content"))
			content = append(content, message.At("role").AsText(), attached(n, text))
		}
	}
	content = append(content, n.At("choices").AsText())
	c := result.Case{
		ID: n.At("id").AsText(), Capability: carry.Capability(n.At("metadata")),
		InputDigest: set.SumJSON(content), Digest: set.SumJSON(append(content, n.At("target").AsText())),
	}
	if parcel, _ := carry.Unpack(n.At("metadata")); parcel != nil {
		c.Family = parcel.Case.Anchor()
	}
	l.guard.checkInputs(c.ID, doc.Node{Kind: doc.Text, Text: attached(n, n.At("input").AsText())})
	l.samples[sampleKey{c.ID, epoch}] = sample{c, scoresOf(n), n.At("error") != nil}
}

// attached returns the text that a reference into the sample's attachments stands for.
func attached(sample *doc.Node, text string) string {
	if key, ok := strings.CutPrefix(text, "attachment://"); ok {
		return cmp.Or(sample.At("attachments", key).AsText(), text)
	}
	return text
}

// scoresOf returns the value of each scorer by its name. A mapping of values makes SCORER.KEY.
func scoresOf(sample *doc.Node) *doc.Node {
	scores := &doc.Node{Kind: doc.Mapping}
	for _, score := range sample.At("scores").Members() {
		value := *cmp.Or(score.At("value"), &doc.Node{})
		for _, part := range value.Members() {
			part.Key = score.Key + "." + part.Key
			scores.Items = append(scores.Items, part)
		}
		if value.Key = score.Key; value.Kind != doc.Mapping {
			scores.Items = append(scores.Items, value)
		}
	}
	return scores
}

func (r *reader) inspect() error {
	log := &inspectLog{guard: r.guard, header: doc.Node{Kind: doc.Mapping}, samples: map[sampleKey]sample{}}
	read := log.readJSON
	if sheet.IsZip(r.src.Head) {
		read = log.readArchive
	}
	if err := read(r.src); err != nil {
		return r.src.Explain(err)
	}
	if len(log.samples) == 0 {
		return fault.Bad("%s: the log holds no samples", r.src.Name).WithHint("run the task without --no-log-samples")
	}
	keys := slices.SortedFunc(maps.Keys(log.samples), func(a, b sampleKey) int {
		return cmp.Or(cmp.Compare(len(a.id), len(b.id)), cmp.Compare(a.id, b.id), cmp.Compare(a.epoch, b.epoch))
	})
	d, scorer, err := r.inspectRun(log, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		s, verdict := log.samples[key], check.Error
		if !s.failed {
			verdict, err = r.verdict(s.scores.At(scorer))
		}
		if err != nil {
			return err
		}
		if err := r.add(d, s.c, verdict); err != nil {
			return err
		}
	}
	return r.addUntried(d, &log.header)
}

func (r *reader) inspectRun(log *inspectLog, keys []sampleKey) (*draft, string, error) {
	var names []string
	for _, key := range keys {
		for _, score := range log.samples[key].scores.Items {
			if len(names) < 1000 && !slices.Contains(names, score.Key) {
				names = append(names, score.Key)
			}
		}
	}
	scorer, err := r.pick("scorer", r.scorer, names)
	if err != nil {
		return nil, "", err
	}
	eval := log.header.At("eval")
	started, err := r.src.Time(eval.At("created"))
	model := eval.At("model").AsText()
	version := []string{model, eval.At("task_args").AsText(), eval.At("revision", "commit").AsText(), log.header.At("plan").AsText()}
	d := r.draft("", result.System{Name: model, Model: model, Fingerprint: set.SumJSON(version)}, started)
	d.grader = r.graderName(scorer)
	return d, scorer, err
}

// addUntried makes a log that stopped early an incomplete run.
func (r *reader) addUntried(d *draft, header *doc.Node) error {
	status := cmp.Or(header.At("status").AsText(), "started")
	if status == "success" {
		return nil
	}
	r.note("the log's status is %.20s, so samples may be missing", status)
	for _, id := range header.At("eval", "dataset", "sample_ids").AsList() {
		if d.trials[id.AsText()] != nil {
			continue
		}
		if err := r.add(d, result.Case{ID: id.AsText()}, check.Error); err != nil {
			return err
		}
	}
	return nil
}
