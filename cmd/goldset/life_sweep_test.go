package main

import (
	"bufio"
	"bytes"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/set"
)

// sweepArguments gives the ways in which each command is tried. A command that is
// not here is run bare, and fails the test if it needs arguments. The first way is
// also tried on heldout and with each switch that the command's help lists.
// $SECRET is a protected case (before the split, any), $RECIPIENT the set's public
// key, and $OUTSIDE the folder of that name in life.
var sweepArguments = map[string][]string{
	"add": {"--input Hello --must Greets --capability orders", "--input Hello --id $SECRET",
		"--from new $SECRET --must Greets --drawer dev", "--from crash $SECRET"},
	"fill":    {"--labelled-by dana", "$SECRET --verified today"},
	"diff":    {"", "--format markdown"},
	"leaks":   {"$OUTSIDE/prompt.txt", "", "$OUTSIDE/old.jsonl --reworded --confirm"},
	"lint":    {"", "--since HEAD"},
	"vary":    {"$SECRET --kind typos", "$SECRET --kind rephrase --with crash", "--waiting"},
	"burn":    {"$SECRET --reason test"},
	"compare": {"old new", "old new --by criterion", "crash crash"},
	"export":  {"--to jsonl", "--drawer dev,inbox -o all.xlsx", "--to promptfoo", "--to inspect", "--run new --to csv"},
	"gate": {"old new", "old crash --report r.html --report r.md --report r.xml",
		"old new --drawer sealed --reason release", "--resume crash"},
	"import":        {"$OUTSIDE/import.jsonl", "$OUTSIDE/import.jsonl --sample 1 --classify grader"},
	"calibrate":     {"new", "", "crash"},
	"labels import": {"$OUTSIDE/labels.csv"},
	"labels sheet":  {"--labeller second -o sheet.xlsx", "--run new"},
	"ledger extend": {"--reason test"},
	"list":          {"", "--drawer all"},
	"lock":          {"--recipient $RECIPIENT"},
	"merge":         {"new"},
	"power":         {"", "--from old new"},
	"regrade":       {"new", "crash --reason release"},
	"report": {"", "--format markdown", "--format junit", "old new", "old new -o r.md", "old new -o r.xml", "crash",
		"crash --drawer heldout -o r.md", "crash --drawer heldout -o r.xml"},
	"rotate": {"", "--drawer sealed --force"},
	"run": {"new", "crash --drawer heldout", "new --case $SECRET", "new --drawer heldout --case $SECRET",
		"new --failed new", "new --reuse new", "--resume crash"},
	"schema": {"cases"},
	"serve":  {"", "--listen 127.0.0.1:0 --run new"},
	"show": {"new", "crash", "new $SECRET", "new --by criterion", "new --by field", "new --by origin",
		"new --by tag", "new --confusion", "new --reveal 1"},
	"agenda": {"", "--format markdown"},
	"rank": {"new old", "new old --dry-run", "--runs new old crash --report r.html",
		"--runs new old --drawer heldout"},
	"prefer":   {"old new", "old new --dry-run"},
	"verify":   {"$SECRET"},
	"waive":    {"$SECRET --remove", "$SECRET --until 2001-01-01 --reason test"},
	"comment":  {"$OUTSIDE/prompt.txt"},
	"validate": {"", "$SECRET", "--drawer heldout --sample 2"},
	"worker":   {"--temporal no-port"},
}

// attempt is one command line of a sweep.
type attempt struct {
	line    string
	guessed bool // from the help, so it may be bad usage
}

var (
	listedSwitch = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)  `)
	listedDrawer = regexp.MustCompile(`(?m)^ +--drawer `)
)

// attempts returns command lines for every command of the binary: a few, and many.
func (l life) attempts() (few, many []attempt) {
	helps := l.helps()
	for command := range sweepArguments {
		if helps[command] == "" {
			l.t.Fatalf("the help does not list %q", command)
		}
	}
	for _, command := range slices.Sorted(maps.Keys(helps)) {
		ways := sweepArguments[command]
		if ways == nil {
			ways = []string{""}
		}
		for _, way := range ways {
			few, many = append(few, attempt{line: command + " " + way}),
				append(many, attempt{line: command + " " + way + " --json"})
		}
		flags, _, _ := strings.Cut(helps[command], "Global Flags:")
		first := command + " " + ways[0]
		// serve is meant to show the drawer that it is given, once the ledger has the access.
		if listedDrawer.MatchString(flags) && command != "serve" {
			first += " --drawer heldout"
			few, many = append(few, attempt{first, true}), append(many, attempt{first + " --json", true})
		}
		for _, flag := range listedSwitch.FindAllStringSubmatch(flags, -1) {
			if flag[1] != "--help" {
				many = append(many, attempt{first + " " + flag[1], true})
			}
		}
	}
	return few, append(many, few...)
}

// sweep makes every attempt on its own copy of the set as it is now.
func (l life) sweep(t *testing.T, stage string, attempts []attempt) {
	expand := strings.NewReplacer("$SECRET", append(l.ids(set.Heldout), lifeID(0))[0], "$RECIPIENT", l.recipient,
		"$OUTSIDE", l.outside)
	t.Run(stage, func(t *testing.T) {
		for _, a := range attempts {
			args := strings.Fields(a.line)
			t.Run(strings.Join(args, " "), func(t *testing.T) {
				t.Parallel()
				for i := range args {
					args[i] = expand.Replace(args[i])
				}
				stderr := l.copyFor(t).probe(args)
				if strings.Contains(stderr, "panic:") || !a.guessed && strings.Contains(stderr, "--help`") {
					t.Errorf("goldset %q needs an entry in sweepArguments that works:\n%s", args, stderr)
				}
			})
		}
	})
}

var listedCommand = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`)

// helps returns the help of every command below a command, by its words.
func (l life) helps(command ...string) map[string]string {
	_, help, _ := strings.Cut(l.exits(0, slices.Concat(command, []string{"--help"})...).stdout, "\nUsage:\n")
	helps := map[string]string{}
	if len(command) > 0 {
		helps[strings.Join(command, " ")] = help
	}
	for section := range strings.SplitSeq(help, "\n\n") {
		if strings.HasPrefix(section, "Examples:") || strings.HasPrefix(section, " ") {
			continue
		}
		for _, match := range listedCommand.FindAllStringSubmatch(section, -1) {
			if match[1] != "completion" { // cobra's own, which reads no set
				maps.Copy(helps, l.helps(slices.Concat(command, match[1:])...))
			}
		}
	}
	return helps
}

func (l life) copyFor(t *testing.T) life {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(l.dir)); err != nil {
		t.Fatal(err)
	}
	l.t, l.dir, l.env = t, dir, slices.Concat(l.env, []string{"GIT_WORK_TREE=" + dir})
	return l
}

// probe runs a command, whatever it answers, looks for secrets, and returns its stderr.
func (l life) probe(args []string) string {
	var stderr bytes.Buffer
	cmd := l.command(args...)
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		l.t.Fatal(err)
	}
	patience := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	stdout := bufio.NewReader(pipe)
	output := ""
	if args[0] == "serve" {
		output = l.browse(stdout)
		_ = cmd.Process.Kill()
	}
	rest, _ := io.ReadAll(stdout)
	l.t.Logf("ended with %v: %.200q", cmd.Wait(), stderr.String())
	if !patience.Stop() {
		l.t.Errorf("goldset %q did not end; give it arguments in sweepArguments with which it does", args)
	}
	for _, leak := range l.leaks(output + string(rest) + stderr.String()) {
		l.t.Errorf("goldset %q: %s", args, leak)
	}
	return stderr.String()
}

const mostPages = 150

var (
	servedAddress = regexp.MustCompile(`http://[^\s"]+`)
	pageLink      = regexp.MustCompile(`(?:href|src)="([^"#]+)`)
)

// browse returns the pages of a server that links lead to, from the address that it prints.
func (l life) browse(stdout *bufio.Reader) string {
	var pages strings.Builder
	for !servedAddress.MatchString(pages.String()) {
		line, err := stdout.ReadString('\n')
		if pages.WriteString(line); err != nil {
			return pages.String()
		}
	}
	start, err := url.Parse(servedAddress.FindString(pages.String()))
	if err != nil {
		l.t.Fatal(err)
	}
	jar, _ := cookiejar.New(nil)
	client, seen := http.Client{Jar: jar}, map[string]bool{}
	for queue := []*url.URL{start}; len(queue) > 0 && len(seen) < mostPages; queue = queue[1:] {
		if at := queue[0]; at.Host == start.Host && !seen[at.String()] {
			page := l.fetch(&client, at)
			seen[at.String()] = true
			pages.WriteString(page)
			for _, link := range pageLink.FindAllStringSubmatch(page, -1) {
				if target, err := at.Parse(html.UnescapeString(link[1])); err == nil {
					queue = append(queue, target)
				}
			}
		}
	}
	return pages.String()
}

func (l life) fetch(client *http.Client, at *url.URL) string {
	response, err := client.Get(at.String())
	if err != nil {
		l.t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}
