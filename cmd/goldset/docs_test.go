package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

const repository = "../.."

// docSteps finds each sh block of a page, and the text block right after it, if any.
var docSteps = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:```text\n(.*?)```)?")

func readDoc(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join(repository, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// checkShown fails unless the lines that a page shows are in the output, in order.
// A line that ends in "…" needs only its start to be.
func checkShown(t *testing.T, shown, output string) {
	t.Helper()
	rest := "\n" + output
	for line := range strings.Lines(shown) {
		if line == "\n" {
			continue
		}
		want, open := strings.CutSuffix(line, "…\n")
		at := strings.Index(rest, "\n"+want)
		if at < 0 {
			t.Fatalf("the page shows %q, but the output is:\n%s", line, output)
		}
		if rest = rest[at+len(want):]; open {
			rest = rest[1:]
		}
	}
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "python3")
	example, _ := filepath.Abs(filepath.Join(repository, "examples", "tutorial"))
	u := user{t: t, dir: t.TempDir(), env: []string{"EXAMPLE=" + example}}
	steps := docSteps.FindAllStringSubmatch(readDoc(t, "docs/tutorial.md"), -1)
	if len(steps) < 10 {
		t.Fatalf("only %d steps were found", len(steps))
	}
	for _, step := range steps {
		want := 0
		if _, code, ok := strings.Cut(step[1], "# exit "); ok {
			want, _ = strconv.Atoi(strings.TrimSpace(code))
		}
		cmd := exec.Command(testkit.Program(t, "sh"), "-e", "-c", step[1])
		cmd.Dir, cmd.Env = u.dir, u.command().Env
		output, err := cmd.CombinedOutput()
		if code, err := exitCode(err); err != nil || code != want {
			t.Fatalf("%s\n%v, exit code %d:\n%s", step[1], err, code, output)
		}
		checkShown(t, step[2], string(output))
	}
}

func TestReadmeShowsTheDemo(t *testing.T) {
	t.Parallel()
	step := docSteps.FindStringSubmatch(readDoc(t, "README.md"))
	if step == nil || step[1] != "go run ./cmd/goldset demo\n" || step[2] == "" {
		t.Fatalf("the README does not begin with the demo and its output: %q", step)
	}
	checkShown(t, step[2], user{t: t, dir: t.TempDir()}.exits(0, "demo").stdout)
}

func TestDocsLinkToWhatExists(t *testing.T) {
	t.Parallel()
	links, code := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`), regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	pages, _ := fs.Glob(os.DirFS(repository), "docs/*.md")
	readme := readDoc(t, "README.md")
	for _, page := range pages {
		if !strings.Contains(readme, "("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md") {
		for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(readDoc(t, page), ""), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			} else if link[2] != "" && !hasHeading(readDoc(t, target), link[2]) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, link[2], target)
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	dropped := regexp.MustCompile(`^#+ |[^\w -]`)
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(line), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
