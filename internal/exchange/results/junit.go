package results

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/sheet"
)

var junitStart = lazy.Regexp(`(?s)^\s*(?:<\?.*?\?>\s*|<!.*?>\s*)*<testsuites?[\s>/]`)

// IsJUnit recognises the XML that test runners write.
func IsJUnit(src *exchange.Source) bool { return junitStart().Match(src.Head) }

// junitCase is a testcase element. Maven's Surefire adds an element for each attempt before or after the one reported.
type junitCase struct {
	Name       string     `xml:"name,attr"`
	Class      string     `xml:"classname,attr"`
	Status     string     `xml:"status,attr"`
	Failures   []struct{} `xml:"failure"`
	Errors     []struct{} `xml:"error"`
	Flaky      []struct{} `xml:"flakyFailure"`
	FlakyError []struct{} `xml:"flakyError"`
	Rerun      []struct{} `xml:"rerunFailure"`
	RerunError []struct{} `xml:"rerunError"`
	Skipped    *struct {
		Type string `xml:"type,attr"`
	} `xml:"skipped"`
	Properties []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"properties>property"`
}

// junitFile is the state of reading one file, which is one run.
type junitFile struct {
	*Reader
	run               *draft
	suite             string
	skipped, repeated int
	scored            bool // some test has the property that --scorer names
}

// ReadJUnit reads a trial from each test that ran.
func (r *Reader) ReadJUnit() error {
	f := junitFile{Reader: r}
	r.deciding, r.anything = r.scorer, true
	decoder := xml.NewDecoder(r.src.Text())
	decoder.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if r.src.Encoding != "" || strings.HasPrefix(strings.ToLower(label), "utf") { // it is decoded already
			return text, nil
		}
		return sheet.Decode(text, label)
	}
	for {
		token, err := decoder.Token()
		if element, ok := token.(xml.StartElement); ok {
			err = f.read(decoder, element)
		}
		switch syntax, isSyntax := errors.AsType[*xml.SyntaxError](err); {
		case errors.Is(err, io.EOF):
			return f.finish()
		case isSyntax && strings.Contains(syntax.Msg, "UTF-8"):
			return sheet.NotUnicode(r.src.Name, syntax.Line)
		case isSyntax:
			return r.src.Fail(syntax.Line, "not valid XML: %s", syntax.Msg)
		case err != nil:
			return err
		}
	}
}

func (f *junitFile) read(decoder *xml.Decoder, element xml.StartElement) error {
	line, _ := decoder.InputPos()
	switch element.Name.Local {
	case "testsuite", "testsuites":
		f.suite = attribute(element, "name")
		// The day only names the run, so one that cannot be read does no harm.
		started, _ := f.src.ParseTime(attribute(element, "timestamp"), exchange.Column{}, false)
		f.run = f.draftOf("", result.System{}, started)
		if f.run.started.IsZero() {
			f.run.started = started
		}
	case "testcase":
		var test junitCase
		if err := decoder.DecodeElement(&test, &element); err != nil {
			return err
		}
		if test.Name == "" || f.run == nil {
			return f.src.Fail(line, "a testcase needs a name, and a testsuite around it")
		}
		return f.addTest(test, line)
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return element.Attr[i].Value
	}
	return ""
}

func (f *junitFile) addTest(test junitCase, line int) (err error) {
	verdict := check.Pass
	switch {
	case len(test.Failures) > 0 || test.Skipped != nil && test.Skipped.Type == "pytest.xfail":
		verdict = check.Fail
	case len(test.Errors) > 0:
		verdict = check.Error
	case test.Skipped != nil || slices.Contains([]string{"notrun", "disabled", "skipped"}, test.Status):
		f.skipped++
		return nil
	}
	properties := &doc.Node{Kind: doc.Mapping}
	for _, property := range test.Properties {
		properties.Put([]string{property.Name}, doc.Node{Kind: doc.Text, Text: property.Value, Line: line})
	}
	if f.scorer != "" {
		f.scored = f.scored || properties.At(f.scorer) != nil
		if verdict, err = f.verdict(properties.At(f.scorer)); err != nil {
			return err
		}
	}
	c := result.Case{ID: f.idOf(test), Capability: cmp.Or(exchange.Capability(properties), test.Class, f.suite)}
	if len(f.run.trials[c.ID]) > 0 {
		f.repeated++
	}
	attempts := slices.Concat(
		slices.Repeat([]check.Verdict{check.Fail}, len(test.Flaky)+len(test.Rerun)),
		slices.Repeat([]check.Verdict{check.Error}, len(test.FlakyError)+len(test.RerunError)))
	for _, attempt := range attempts {
		if err := f.add(f.run, c, attempt); err != nil {
			return err
		}
	}
	return f.add(f.run, c, verdict, properties.Items...)
}

// idOf returns the id of the set's case that a test is named after, as in test[refund-late], or else its full name.
func (f *junitFile) idOf(test junitCase) string {
	_, parameter, _ := strings.Cut(strings.TrimSuffix(test.Name, "]"), "[")
	_, subtest, _ := strings.Cut(test.Name, "/")
	for _, id := range []string{test.Name, parameter, subtest} {
		if f.set.Case(id) != nil {
			return id
		}
	}
	if class := cmp.Or(test.Class, f.suite); class != test.Name {
		return phrase.Join(".", class, test.Name)
	}
	return test.Name
}

func (f *junitFile) finish() error {
	if f.scorer != "" && !f.scored {
		return fault.Bad("%s: no test has a property named %q", f.src.Name, f.scorer)
	}
	if f.run != nil {
		f.run.grader = f.graderName(f.scorer)
	}
	if f.skipped > 0 {
		f.warn("left out %s", phrase.Count(f.skipped, "skipped test"))
	}
	if f.repeated > 0 {
		f.warn("%s with the name of an earlier one counted as its repeats", phrase.Count(f.repeated, "test"))
	}
	return nil
}
