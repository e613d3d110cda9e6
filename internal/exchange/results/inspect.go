package results

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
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

var evalMember = lazy.Regexp(`^\s*\{[^{]*"eval"\s*:\s*\{`)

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
	r.deciding = scorer
	for _, key := range keys {
		s := log.samples[key]
		if s.crashed {
			s.scores = nil
		}
		if err := r.addScore(d, s.c, s.scores.At(scorer), s.scores.Members()...); err != nil {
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
	for _, id := range exchange.Texts(header.At("eval", "dataset", "sample_ids")) {
		if err == nil && d.trials[id] == nil {
			err = r.add(d, result.Case{ID: id}, check.Error)
		}
	}
	return err
}

const (
	journalStart = "_journal/start.json"

	mostValueBytes = 256 << 20 // of one sample, or any other part of a log
	mostExpansion  = 1000      // how many times its size an archive may unpack to, beyond mostValueBytes
)

var errTooLarge = errors.New("a part of the log is larger than 256 MiB, which is the limit")

// readMembers reads a mapping, and returns the members that are wanted. If samples is one, its items go to the log.
func (l *inspectLog) readMembers(d exchange.Decoder, wanted ...string) (doc.Node, error) {
	kept := doc.Node{Kind: doc.Mapping}
	token, err := d.ReadToken()
	if err == nil && token.Kind() != '{' {
		err = errors.New("this is not an Inspect log")
	}
	for err == nil {
		if token, err = d.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		d.Allow(mostValueBytes, errTooLarge)
		switch key := token.String(); {
		case !slices.Contains(wanted, key):
			err = d.SkipValue()
		case key == "samples" && d.PeekKind() == '[':
			err = l.readSamples(d)
		default:
			var text jsontext.Value
			if text, err = d.ReadValue(); err == nil {
				var n doc.Node
				n, err = doc.ParseJSON(text, 1)
				n.Key = key
				kept.Items = append(kept.Items, n)
			}
		}
	}
	return kept, err
}

func (l *inspectLog) readSamples(d exchange.Decoder) error {
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		err = l.readSample(d)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (l *inspectLog) readSample(d exchange.Decoder) error {
	n, err := l.readMembers(d, "id", "epoch", "input", "choices", "target", "scores", "metadata", "error", "attachments")
	if err == nil && n.At("id") == nil {
		err = errors.New("a sample has no id")
	}
	if err == nil {
		l.addSample(&n)
	}
	return err
}

func (l *inspectLog) readHeader(d exchange.Decoder) (err error) {
	l.header, err = l.readMembers(d, "status", "eval", "plan", "samples")
	return err
}

func logDecoder(r io.Reader) exchange.Decoder {
	d := exchange.NewDecoder(exchange.StrictJSON(r)) // an unscored sample has a bare NaN
	d.Allow(mostValueBytes, errTooLarge)
	return d
}

// read takes a log in pieces, so that its size does not matter.
func (l *inspectLog) read(src *exchange.Source) error {
	if sheet.IsZip(src.Head) {
		return l.readArchive(src)
	}
	err := l.readHeader(logDecoder(src.Text()))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("not valid JSON: it ends before the log is complete")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON near byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return err
}

func readMember(member *zip.File, read func(exchange.Decoder) error) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return read(logDecoder(content))
}

func (l *inspectLog) readArchive(src *exchange.Source) error {
	archive, err := zip.NewReader(src.Raw(), src.Raw().Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or was cut short: %w", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxMemory(mostValueBytes)))
	// archive/zip fails a member that unpacks to more than it declares, so the declared sizes can be trusted.
	budget := uint64(mostValueBytes + mostExpansion*src.Raw().Size())
	for _, member := range archive.File {
		if member.UncompressedSize64 > budget {
			return fmt.Errorf("the archive unpacks to more than %d times its size, which is the limit", mostExpansion)
		}
		budget -= member.UncompressedSize64
	}
	for _, member := range archive.File {
		var err error
		switch folder, name := path.Split(member.Name); {
		case member.Name == "header.json", member.Name == journalStart && l.header.At("status") == nil:
			err = readMember(member, l.readHeader)
		case strings.HasPrefix(folder, "samples/") && isSample(folder, name):
			err = readMember(member, l.readSample)
		}
		if err != nil {
			return fmt.Errorf("%.100s: %v", member.Name, err) //nolint:errorlint // a line in a member is no line of the file
		}
	}
	return nil
}

// isSample knows ID_epoch_N.json, and ID_epoch_N/sample.json, beside which the transcript is kept in chunks.
func isSample(folder, name string) bool {
	if name == "sample.json" {
		name = path.Base(folder) + ".json"
	}
	return strings.Contains(name, "_epoch_") && path.Ext(name) == ".json"
}
