package results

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
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// IsInspectLog recognises a log as JSON, or as the archive that a .eval is.
func IsInspectLog(src *exchange.Source) bool {
	if sheet.IsZip(src.Head) {
		archive, err := zip.NewReader(src.Raw(), src.Raw().Size())
		isJournal := func(f *zip.File) bool { return f.Name == journalStart }
		return src.Ext == ".eval" || err == nil && slices.ContainsFunc(archive.File, isJournal)
	}
	// The whole log is one value, and may be neither small nor valid JSON.
	return src.IsJSON && evalMember().Match(src.Head) &&
		bytes.Contains(src.Head, []byte(`"task_id"`)) && bytes.Contains(src.Head, []byte(`"run_id"`))
}

var evalMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\{[^{]*"eval"\s*:\s*\{`) })

// inspectLog is a log less its transcripts.
type inspectLog struct {
	protected *protectedCases
	header    doc.Node
	samples   map[sampleKey]sample // a sample that was queued again replaces the earlier one
}

type sampleKey struct {
	id    string
	epoch int
}

type sample struct {
	c       result.Case
	scores  *doc.Node
	crashed bool
}

func (l *inspectLog) addSample(n *doc.Node) {
	epoch, _ := strconv.Atoi(n.At("epoch").AsText())
	input := resolveAttachment(n, n.At("input").AsText())
	content := []string{input}
	if n.At("input").Is(doc.List) { // messages carry random ids
		content = nil
		for _, message := range n.At("input").Items {
			text, _ := chat.Text(chat.Parts(message.At("content")))
			content = append(content, message.At("role").AsText(), resolveAttachment(n, text))
		}
	}
	content = append(content, n.At("choices").AsText())
	c := result.Case{
		ID: n.At("id").AsText(), Capability: exchange.Capability(n.At("metadata")),
		InputDigest: set.SumJSON(content), Digest: set.SumJSON(append(content, n.At("target").AsText())),
	}
	if embedded, _ := exchange.EmbeddedIn(n.At("metadata")); embedded != nil {
		c.Family = embedded.Case.Anchor()
	}
	l.protected.checkInputs(c.ID, doc.Node{Kind: doc.Text, Text: input})
	l.samples[sampleKey{c.ID, epoch}] = sample{c, scoresOf(n), n.At("error") != nil}
}

// resolveAttachment returns the text that a reference into the sample's attachments stands for.
func resolveAttachment(sample *doc.Node, text string) string {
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
		if value.Kind != doc.Mapping {
			value.Key = score.Key
			scores.Items = append(scores.Items, value)
		}
	}
	return scores
}

// ReadInspectLog reads a log as one run, whose epochs are repeats.
func (r *Reader) ReadInspectLog() error {
	log := &inspectLog{protected: r.protected, samples: map[sampleKey]sample{}}
	if err := log.read(r.src); err != nil {
		return r.src.Explain(err)
	}
	if len(log.samples) == 0 {
		return fault.Bad("%s: the log holds no samples", r.src.Name).WithHint("run the task without --no-log-samples")
	}
	// Shorter ids come first, so that numbers sort as numbers.
	keys := slices.SortedFunc(maps.Keys(log.samples), func(a, b sampleKey) int {
		return cmp.Or(cmp.Compare(len(a.id), len(b.id)), cmp.Compare(a.id, b.id), cmp.Compare(a.epoch, b.epoch))
	})
	var scorers []string
	for _, key := range keys {
		for _, score := range log.samples[key].scores.Items {
			scorers = addName(scorers, score.Key)
		}
	}
	scorer, err := r.pick("scorer", r.scorer, scorers)
	if err != nil {
		return err
	}
	started, err := r.src.Time(log.header.At("eval", "created"))
	if err != nil {
		return err
	}
	d := r.draftOf("", log.system(), started)
	d.grader = r.graderName(scorer)
	for _, key := range keys {
		s := log.samples[key]
		if s.crashed {
			s.scores = nil
		}
		if err := r.addScore(d, s.c, s.scores.At(scorer)); err != nil {
			return err
		}
	}
	return r.addUntried(d, &log.header)
}

func (l *inspectLog) system() result.System {
	eval := l.header.At("eval")
	model := eval.At("model").AsText()
	commit := eval.At("revision", "commit").AsText()
	version := []string{model, eval.At("task_args").AsText(), commit, l.header.At("plan").AsText()}
	return result.System{Name: model, Model: model, Fingerprint: set.SumJSON(version)}
}

// addUntried makes a log that stopped early an incomplete run.
func (r *Reader) addUntried(d *draft, header *doc.Node) (err error) {
	status := cmp.Or(header.At("status").AsText(), "started")
	if status == "success" {
		return nil
	}
	r.warn("the log's status is %.20s, so samples may be missing", status)
	for _, id := range header.At("eval", "dataset", "sample_ids").AsList() {
		if err == nil && d.trials[id.AsText()] == nil {
			err = r.add(d, result.Case{ID: id.AsText()}, check.Error)
		}
	}
	return err
}
