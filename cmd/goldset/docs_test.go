package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

const repository = "../.."

// chapters are the guide's pages, in the order in which a reader works through them.
var chapters = []string{"first-gate", "daily-work", "judged-conditions", "ci", "domain-expert", "upkeep"}

// docStep is something that a page tells its reader to do.
type docStep struct {
	kind  string // "sh" for commands, or "diff" for an edit
	text  string
	shown string // the text block right after it, if there is one
}

func readDoc(t *testing.T, name string) string {
	t.Helper()
	return textOf(t, filepath.Join(repository, name))
}

func stepsOf(t *testing.T, name string) []docStep {
	t.Helper()
	block := regexp.MustCompile("(?s)```(sh|diff)\n(.*?)```\n(?:```text\n(.*?)```)?")
	page := readDoc(t, name)
	var steps []docStep
	outputs := 0
	for _, found := range block.FindAllStringSubmatch(page, -1) {
		steps = append(steps, docStep{kind: found[1], text: found[2], shown: found[3]})
		if found[3] != "" {
			outputs++
		}
	}
	if all := strings.Count(page, "```text\n"); outputs == 0 || outputs != all {
		t.Fatalf("%s shows %d outputs, of which %d follow a command", name, all, outputs)
	}
	return steps
}

// follow does a step as a reader would, and checks what the page shows of it.
func (u user) follow(step docStep) {
	u.t.Helper()
	if step.kind == "diff" {
		u.applyDiff(step.text)
		return
	}
	if strings.Contains(step.text, "age-keygen") {
		testkit.Program(u.t, "age-keygen")
	}
	// Every command must succeed, unless a comment gives it another exit code.
	expectsCode := regexp.MustCompile(`(?m)^(.*?) +# exit (\d)$`)
	script := expectsCode.ReplaceAllString(step.text, `code=0; $1 || code=$$?; test $$code = $2`)
	script = strings.ReplaceAll(script, " && ", "; ") // sh -e overlooks a failure before &&
	cmd := exec.Command(testkit.Program(u.t, "sh"), "-e", "-c", script)
	cmd.Dir = u.dir
	cmd.Env = u.command().Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s\n%v:\n%s", step.text, err, output)
	}
	checkShown(u.t, step.shown, string(output))
}

// applyDiff makes an edit that is written as "--- FILE" and then one hunk without line numbers.
func (u user) applyDiff(diff string) {
	u.t.Helper()
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	name := strings.TrimPrefix(lines[0], "--- ")
	var removed, added []string
	for _, line := range lines[1:] {
		if line[0] != '+' {
			removed = append(removed, line[1:])
		}
		if line[0] != '-' {
			added = append(added, line[1:])
		}
	}
	before := "\n" + strings.Join(removed, "\n")
	after := "\n" + strings.Join(added, "\n")
	content := textOf(u.t, filepath.Join(u.dir, name))
	if n := strings.Count(content, before); n != 1 {
		u.t.Fatalf("this edit fits %d places:\n%s\nin:\n%s", n, diff, content)
	}
	u.put(name, strings.Replace(content, before, after, 1))
}

// checkShown fails unless the lines that a page shows are whole lines of the output, in order.
// In a shown line, "…" stands for any text.
func checkShown(t testing.TB, shown, output string) {
	t.Helper()
	rest := strings.Split(output, "\n")
	for line := range strings.SplitSeq(shown, "\n") {
		if line == "" {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$")
		at := slices.IndexFunc(rest, pattern.MatchString)
		if at < 0 {
			t.Fatalf("the page shows %q, but the output is:\n%s", line, output)
		}
		rest = rest[at+1:]
	}
}

func TestGuide(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	testkit.Program(t, "python3")
	if pages, _ := fs.Glob(os.DirFS(repository), "docs/guide/*.md"); len(pages) != len(chapters) {
		t.Fatalf("the guide has the pages %q, but this test follows %q", pages, chapters)
	}
	// The guide also writes to the folder above its project.
	project := filepath.Join(t.TempDir(), "library")
	succeed(t, os.Mkdir(project, 0o755))
	env := []string{"EXAMPLE=" + inCheckout(t, "examples/guide")}
	for _, chapter := range chapters {
		passed := t.Run(chapter, func(t *testing.T) {
			reader := user{t: t, dir: project, env: env}
			for _, step := range stepsOf(t, "docs/guide/"+chapter+".md") {
				reader.follow(step)
			}
		})
		if !passed {
			return // each chapter goes on from the one before
		}
	}
}

func TestReadme(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	steps := stepsOf(t, "README.md")
	t.Run("demo", func(t *testing.T) {
		if steps[0].text != "go run ./cmd/goldset demo\n" {
			t.Fatalf("the README begins with %q, and not with the demo", steps[0].text)
		}
		checkShown(t, steps[0].shown, user{t: t, dir: t.TempDir()}.exits(0, "demo").stdout)
	})
	t.Run("model", func(t *testing.T) {
		questions := readDoc(t, "examples/guide/questions.csv") // which holds every expected answer
		server := chatServer(t, func(w http.ResponseWriter, _ string) { fmt.Fprint(w, chatCompletion(questions)) })
		reader := user{t: t, dir: t.TempDir(), env: []string{"MODEL=m", "OPENAI_API_KEY=", "OPENAI_BASE_URL=" + server}}
		reader.put("old.md", "Answer.")
		reader.put("new.md", "Answer briefly.")
		reader.put("questions.csv", questions)
		reader.follow(steps[1])
		reader.exits(0, "ledger").wants(0, "1 of 20 looks used")
	})
	t.Run("own app", func(t *testing.T) {
		testkit.Program(t, "python3")
		reader := user{t: t, dir: t.TempDir()}
		reader.git("init", "-q")
		reader.put("bot.py", readDoc(t, "examples/guide/bot-v1.py"))
		reader.put("questions.csv", readDoc(t, "examples/guide/questions.csv"))
		for _, step := range steps[2:] {
			reader.follow(step)
		}
		reader.exits(0, "ledger").wants(0, "1 of 20 looks used")
	})
}

func TestDocsLinkToWhatExists(t *testing.T) {
	t.Parallel()
	links := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for _, page := range docPages(t, "*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md") {
		for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(readDoc(t, page), ""), -1) {
			target := page
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			} else if link[2] != "" && !hasHeading(readDoc(t, target), link[2]) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, link[2], target)
			}
		}
	}
}

func TestDocsIndexListsEveryPage(t *testing.T) {
	t.Parallel()
	index := readDoc(t, "docs/README.md")
	for _, page := range docPages(t, "docs/[a-z]*.md", "docs/*/*.md") {
		if !strings.Contains(index, "("+strings.TrimPrefix(page, "docs/")+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
	}
}

func docPages(t *testing.T, patterns ...string) (pages []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := fs.Glob(os.DirFS(repository), pattern)
		if len(found) == 0 {
			t.Fatalf("no page matches %s (%v)", pattern, err)
		}
		pages = append(pages, found...)
	}
	return pages
}

// hasHeading reports whether GitHub gives one of the page's headings that anchor.
func hasHeading(page, anchor string) bool {
	dropped := regexp.MustCompile(`^#+ |[^\w -]`)
	for line := range strings.Lines(page) {
		words := dropped.ReplaceAllString(strings.ToLower(line), "")
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}
