package doc

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestYAMLKeepsScalarsAsTyped(t *testing.T) {
	for text, want := range map[string]JSON{
		`[007, no, 1.10, 1e3, 2026-01-02, 0x1F, +1, .5]`: `["007","no",1.10,1e3,"2026-01-02","0x1F","+1",".5"]`,
		`[123456789012345678901234567890, '1', !!str 2]`: `[123456789012345678901234567890,"1","2"]`,
		`[True, ~, null, 'null', ""]`:                    `[true,null,null,"null",""]`,
		"a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: {'<<': *a}": `{"a":{"x":1,"y":2},"b":{"y":3,"x":1},` +
			`"c":{"<<":{"x":1,"y":2}}}`,
		"---\n---\nz: |\r\n  a\r\n  b\r\n": `{"z":"a\nb\n"}`,
	} {
		documents, err := ParseYAML([]byte(text))
		if err != nil || len(documents) != 1 || documents[0].JSON() != want {
			t.Errorf("%q: got %v, %v; want %s", text, documents, err, want)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [xxxxxxxx, xxxxxxxx]\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestErrorsNameLineAndCause(t *testing.T) {
	yaml := func(data []byte) error { _, err := ParseYAML(data); return err }
	json := func(data []byte) error { _, err := ParseJSON(data, 10); return err }
	for _, c := range []struct {
		parse func([]byte) error
		text  string
		line  int // 0 for any
		cause string
	}{
		{yaml, "a: 1\nb: 2\na: 3\n", 3, "twice"},
		{yaml, "a: 1\nb: Say this: that\n", 2, "quotes around"},
		{yaml, "a:\n\t- b\n", 2, "not tabs"},
		{yaml, "a: 1\nb: \"\\d\"\n", 2, "single quotes"},
		{yaml, "a: {{name}}\n", 1, "starts with {{"},
		{yaml, "a: 1\nb: caf\xe9\n", 2, "not Unicode"},
		{yaml, "```yaml\n- a: 1\n```\n", 1, "Markdown fence"},
		{yaml, "- id: a\n  input:\u00a0hello\n  must: x\n", 2, "no-break space"},
		{yaml, strings.Repeat("[", 101) + strings.Repeat("]", 101), 1, "100 levels"},
		{yaml, "&a [*a]", 0, "the limit"},
		{yaml, aliasBomb(), 0, "100 times"},
		{json, "{\n\"a\": 1,\n\"a\": 2}", 12, "twice"},
		{json, "{\n\"a\": [1,", 11, "ends before"},
		{json, "{} {}", 10, "more follows"},
		{json, strings.Repeat("[", 101) + strings.Repeat("]", 101), 10, "100 levels"},
	} {
		got, ok := errors.AsType[*Error](c.parse([]byte(c.text)))
		if !ok || c.line != 0 && got.Line != c.line || !strings.Contains(got.Message, c.cause) {
			t.Errorf("%.40q: got %v; want line %d and %q", c.text, got, c.line, c.cause)
		}
	}
}

func TestLongListsReadAsIfWhole(t *testing.T) {
	filler := strings.Repeat("- {id: x, pad: "+strings.Repeat("p", 1000)+"}\n", 300)
	for name, text := range map[string]string{
		"plain":                "# heading\n" + filler + filler,
		"an alias over a cut":  "- &a first\n" + filler + "- *a\n",
		"a cut inside quotes":  "- first\n- \"" + filler + "\"\n- last\n",
		"a mapping of a list":  "cases:\n" + filler,
		"documents over a cut": filler + "---\nid: y\n---\n" + filler,
	} {
		documents, err := ParseYAML([]byte(text))
		if err != nil {
			t.Fatal(name, err)
		}
		var got []Node
		for item, err := range YAMLItems([]byte(text)) {
			if err != nil {
				t.Fatal(name, err)
			}
			got = append(got, *item)
		}
		var want []Node
		for _, document := range documents {
			want = append(want, document.AsList()...)
		}
		if !slices.EqualFunc(got, want, func(a, b Node) bool { return a.Line == b.Line && a.JSON() == b.JSON() }) {
			t.Errorf("%s: the items or their lines differ", name)
		}
	}
}

func TestJSONLinesSkipsWhatIsNoValue(t *testing.T) {
	var got []string
	for line := range JSONLines([]byte("{}\r\n\n# note\n// note\n\ufeff [1] \n2")) {
		got = append(got, fmt.Sprintf("%d:%s", line.Number, line.Text))
	}
	if want := []string{"1:{}", "5:[1]", "6:2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

type sample struct {
	Name  string   `json:"name"`
	Count int      `json:"count"`
	On    bool     `json:"on"`
	Share *float64 `json:"share"`
	Tags  []string `json:"tags"`
	Extra JSON     `json:"extra"`
	Pairs Map[int] `json:"pairs"`
}

func decode(tb testing.TB, text string) (sample, []Problem) {
	documents, err := ParseYAML([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	var d Decoder
	var s sample
	d.Decode(&documents[0], &s)
	return s, d.Problems
}

func TestDecoderIsLenientAboutForm(t *testing.T) {
	s, problems := decode(t,
		"name: 1.10\ncount: '3'\non: Yes\nshare: ~\ntags: 007\nextra: {b: 1.50, a: [x]}\npairs: {z: 1, a: 2}\n")
	got, _ := Marshal(s)
	const want = `{"name":"1.10","count":3,"on":true,"share":null,"tags":["007"],` +
		`"extra":{"b":1.50,"a":["x"]},"pairs":{"z":1,"a":2}}`
	if len(problems) > 0 || string(got) != want {
		t.Errorf("got %s, %v", got, problems)
	}
}

func TestDecoderCollectsEveryProblem(t *testing.T) {
	_, got := decode(t, "nmae: x\ncount: 1.5\non: maybe\nshare: .nan\nname: [x]\npairs: [1]\n")
	for i, cause := range []string{`did you mean "name"`, "whole number", "true or false", "plain number",
		"must be text, not a list", "a mapping"} {
		if len(got) != 6 || got[i].Line != i+1 || !strings.Contains(got[i].Message, cause) || got[i].UnknownKey != (i == 0) {
			t.Fatalf("problem %d of %v lacks %q", i, got, cause)
		}
	}
}

func TestCanonicalSortsKeysAndKeepsDigits(t *testing.T) {
	if got := JSON(`{"b":[{"z":1.50,"y":1e400}],"a":"é"}`).Canonical(); got != `{"a":"é","b":[{"y":1e400,"z":1.50}]}` {
		t.Errorf("got %s", got)
	}
}

// FuzzParse checks that whatever is read is JSON to another parser, and reads back the same.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"- a: 1\n  b: [x, 'y']\n- |\n  z\n", `{"a":[1.10,"\ud83d",null]}`,
		"a: &a {x: 1}\nb: {<<: *a}\n", "name: x\ntags: [~, 1]\npairs: {a: 1}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		values, yamlErr := ParseYAML(data)
		value, jsonErr := ParseJSON(data, 1)
		if jsonErr == nil {
			values = append(values, value)
		}
		for _, err := range []error{yamlErr, jsonErr} {
			if at, ok := errors.AsType[*Error](err); err != nil && (!ok || at.Line < 1) {
				t.Fatalf("an error without a line: %v", err)
			}
		}
		if jsonErr == nil && !json.Valid(data) {
			t.Fatal("read what is not JSON")
		}
		for _, value := range values {
			text := value.JSON()
			if back, err := ParseJSON([]byte(text), 1); err != nil || back.JSON() != text ||
				!json.Valid([]byte(text.Canonical())) {
				t.Fatalf("%s reads back as %s, %v", text, back.JSON(), err)
			}
			new(Decoder).Decode(&value, new(sample))
		}
	})
}
