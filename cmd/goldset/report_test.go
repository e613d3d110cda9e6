package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/testkit"
)

type junitXML struct {
	Tests    int  `xml:"tests,attr"`
	Failures int  `xml:"failures,attr"`
	Errors   int  `xml:"errors,attr"`
	Skipped  *int `xml:"skipped,attr"` // junit-10.xsd forbids it here
	Cases    []struct {
		Name    string  `xml:"name,attr"`
		Failure *string `xml:"failure"`
		Error   *string `xml:"error"`
		Skipped *string `xml:"skipped"`
	} `xml:"testsuite>testcase"`
}

// readJUnit returns how each test ended, after checking the totals against them.
func readJUnit(t *testing.T, text string) (parsed junitXML, ends map[string]string) {
	t.Helper()
	if err := xml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	ends, counts := map[string]string{}, map[string]int{}
	for _, c := range parsed.Cases {
		end := "ok"
		for kind, element := range map[string]*string{"failure": c.Failure, "error": c.Error, "skipped": c.Skipped} {
			if element != nil {
				end = kind
			}
		}
		ends[c.Name] = end
		counts[end]++
	}
	var suites struct {
		Suites []struct {
			Skipped int `xml:"skipped,attr"`
		} `xml:"testsuite"`
	}
	succeed(t, xml.Unmarshal([]byte(text), &suites))
	for _, suite := range suites.Suites {
		counts["skipped"] -= suite.Skipped
	}
	if counts["skipped"] != 0 {
		t.Errorf("the suites do not count the skipped tests in\n%s", text)
	}
	if parsed.Tests != len(parsed.Cases) || parsed.Failures != counts["failure"] || parsed.Errors != counts["error"] ||
		parsed.Skipped != nil {
		t.Errorf("the totals do not match the tests %v in\n%s", counts, text)
	}
	return parsed, ends
}

func (u user) readReport(name string) string {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.dir, name))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(data)
}

func (u user) writeFiles(files map[string]string) {
	u.t.Helper()
	for name, content := range files {
		if err := disk.Write(filepath.Join(u.dir, name), []byte(content)); err != nil {
			u.t.Fatal(err)
		}
	}
}

func TestReportJUnitKeepsEndingsApart(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", group{"dev", "a", "", "pppp", "pfep"}, group{"dev", "a", "status: ambiguous", "p", "f"},
		group{"dev", "b", "never: [Is rude]", "p", "p"})
	u.exits(3, "run", "cand", "--report", "out/junit.xml")
	_, ends := readJUnit(t, u.readReport("out/junit.xml"))
	for name, want := range map[string]string{
		"dev-0-0": "ok", "dev-0-1": "failure", "dev-0-2": "error", "dev-1-0": "skipped", "dev-2-0": "skipped",
		"every trial has a verdict": "error", "no critical failure": "ok",
	} {
		if ends[name] != want {
			t.Errorf("%s ended as %q, want %q", name, ends[name], want)
		}
	}
}

func TestReportOfAGate(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	p, f := func(n int) string { return strings.Repeat("p", n) }, func(n int) string { return strings.Repeat("f", n) }
	dev, small := group{"dev", "a", "", "ppf", "pfp"}, group{"heldout", "tiny", "", "ppp", "pfp"}
	for _, c := range []struct {
		name, word, end string
		code            int
		group           group
	}{
		{"pass", "PASS", "ok", 0, group{"heldout", "a", "", f(30), p(30)}},
		{"fail", "FAIL", "failure", 1, group{"heldout", "a", "", p(30), f(30)}},
		{"inconclusive", "INCONCLUSIVE", "error", 3, group{"heldout", "a", "", p(30), strings.Repeat("e", 30)}},
		{"blocked", "FAIL", "failure", 1, group{"dev", "a", "critical: true", "p", "f"}},
		{"smoke", "FAIL", "failure", 1, group{"dev", "a", "status: smoke", "p", "f"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			u := recordedSet(t, "", dev, small, same("heldout", 60), c.group)
			u.exits(0, "run", "base")
			u.exits(0, "run", "cand")
			u.exits(c.code, "gate", "base", "cand", "--report", "r.html", "--report", "r.md", "--report", "junit=r.out")
			for file, format := range map[string]string{"r.html": "html", "r.md": "markdown", "r.out": "junit"} {
				written := u.readReport(file)
				if again := u.exits(0, "report", "--format", format).stdout; again != written {
					t.Errorf("the stored runs give\n%s\nbut the gate wrote\n%s", again, written)
				}
				if !strings.Contains(written, c.word) || strings.Contains(written, "heldout-") ||
					strings.Contains(written, ">tiny<") || strings.Contains(written, "`tiny`") {
					t.Errorf("%s lacks %s, or names a protected case or a small capability:\n%s", file, c.word, written)
				}
			}
			_, ends := readJUnit(t, u.readReport("r.out"))
			if delete(ends, "capability a"); len(ends) != 1 || ends["decision"] != c.end {
				t.Errorf("the tests are %v, want only a decision that ends as %s", ends, c.end)
			}
			if !strings.Contains(u.readReport("r.md"), "`dev-0-1`, regressed") {
				t.Error("the dev runs of the same versions are not used")
			}
		})
	}
}

func TestReportOfAScorelessLook(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 40), group{"heldout", "a", "", "ffffffffff", "pppppppfff"})
	u.exits(0, "gate", "base", "cand", "--verdict-only")
	var reserved struct{ Look string }
	u.exits(0, "ledger", "reserve", "--json").decode(&reserved)
	u.exits(0, "run", "cand", "--drawer", "heldout", "--shard", "1/2", "--look", reserved.Look, "--name", "part")
	figure := regexp.MustCompile(`n=\d|\d passed|\d cases? improved|"(rate|pass|improved)": \d|<circle`)
	for _, runs := range [][]string{{}, {"base"}, {"part"}} {
		for _, flag := range []string{"--format=html", "--format=markdown", "--format=junit", "--json"} {
			out := u.exits(0, slices.Concat([]string{"report", flag}, runs)...).stdout
			// The audit says what interval a capability's size would allow.
			out = regexp.MustCompile(`(?s)<section id="audit">.*?</section>`).ReplaceAllString(out, "")
			if found := figure.FindString(out); found != "" {
				t.Errorf("report %s %v shows %q", flag, runs, found)
			}
		}
	}
}

func TestReportStaysSmall(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	var cases, replies strings.Builder
	long := strings.Repeat(`\"`, 6000) // what grows most when it is escaped
	for i := range 600 {
		id := strings.Repeat("c", 40) + string(rune('a'+i/26)) + string(rune('a'+i%26))
		cases.WriteString(`{"id": "` + id + `", "input": "` + id + long + `", "capability": "` + id +
			`", "must": [{"contains": "ok` + long + `"}]}` + "\n")
		replies.WriteString(`{"id": "` + id + `", "output": "` + long + `the end"}` + "\n")
	}
	u := recordedSet(t, "")
	u.writeFiles(map[string]string{"dev/cases.jsonl": cases.String(), "base.jsonl": replies.String(),
		"cand.jsonl": replies.String() + "\n"})
	u.exits(0, "run", "base")
	u.exits(0, "run", "cand")
	for format, limit := range map[string]int{"html": 5_000_000, "junit": 5_000_000, "markdown": 65_536} {
		out := u.exits(0, "report", "--format", format).stdout
		if len(out) > limit || !strings.Contains(out, "for want of room") {
			t.Errorf("%s has %d bytes (limit %d), or does not say what it leaves out", format, len(out), limit)
		}
		if format == "html" && (!strings.Contains(out, "bytes left out …]\n&#34;") || !strings.Contains(out, "the end") ||
			!strings.Contains(out, "keep this file small")) {
			t.Error("the page does not keep an output's end, or say that it cut outputs and cases")
		}
	}
}

func TestReportOfAGateThatRanElsewhere(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 40), group{"heldout", "a", "", "ffffffffff", "pppppfffff"})
	u.exits(0, "gate", "base", "cand")
	if err := os.RemoveAll(filepath.Join(u.dir, ".goldset")); err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"html", "markdown", "junit"} {
		out := u.exits(0, "report", "--format", format).stdout
		wantAll(t, out, "cand may be released", "cannot be checked against today")
	}
	wantAll(t, u.exits(0, "report", "--format", "markdown").stdout, "cand passes 90.0% (78.6 to 95.7, n=50)")
	succeed(t, os.RemoveAll(filepath.Join(u.dir, "results", "gates")))
	out := u.exits(0, "report", "--format", "markdown").stdout
	if strings.Contains(out, "PASS") || !strings.Contains(out, "this is not its decision") {
		t.Errorf("with no record there should be no decision:\n%s", out)
	}
}

func TestReportForgetsADevCaseThatIsProtectedToday(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", group{"dev", "a", "", "pp", "ff"})
	u.exits(0, "run", "base")
	u.exits(0, "run", "cand")
	stays, moves, _ := strings.Cut(u.readReport("dev/cases.yaml"), "\n")
	u.writeFiles(map[string]string{"dev/cases.yaml": stays, "heldout/cases.yaml": moves})
	for _, flag := range []string{"--format=html", "--format=markdown", "--format=junit", "--json"} {
		if out := u.exits(0, "report", flag).stdout; !strings.Contains(out, "dev-0-0") || strings.Contains(out, "dev-0-1") {
			t.Errorf("report %s should name dev-0-0 alone:\n%s", flag, out)
		}
	}
}
