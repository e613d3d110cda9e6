package health

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// tightComment is a # that YAML takes for a comment, but that people mean as text:
// they put a space after the # of a real one.
var tightComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^ \t]([ \t]+)#[^\s#]`) })

// lintComments finds text such as `input: Order #123 is late`, of which YAML keeps
// only the first word.
func (l *linter) lintComments() {
	last := ""
	for _, c := range l.set.Cases {
		if c.File != last && !set.IsJSONL(c.File) {
			l.lintCommentsIn(c.File)
		}
		last = c.File
	}
}

func (l *linter) lintCommentsIn(file string) {
	data, _ := disk.ReadText(l.set.Path(file)) // the loader has just read it
	beforeComment := map[int][]byte{}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; bytes.IndexByte(line, '#') < 0 {
			continue
		}
		if at := tightComment().FindSubmatchIndex(line); at != nil {
			beforeComment[number] = line[:at[2]]
		}
	}
	if len(beforeComment) == 0 {
		return
	}
	for item, err := range doc.YAMLItems(data) {
		if err != nil {
			return
		}
		eachText(item, func(n *doc.Node) {
			if before, ok := beforeComment[n.Line]; ok && bytes.HasSuffix(before, []byte(n.Text)) {
				problem := set.Problem{Severity: set.Warning, Rule: "cut-by-comment", File: file, Line: n.Line,
					Message: "YAML drops the # and all that follows; put quotes around the text, or a space after the # if it starts a comment"}
				if id := item.Get("id"); id != nil {
					problem.Case = id.Text
				}
				l.add(problem)
			}
		})
	}
}

func eachText(n *doc.Node, visit func(*doc.Node)) {
	if n.Kind == doc.Text && n.Text != "" {
		visit(n)
	}
	for i := range n.Items {
		eachText(&n.Items[i], visit)
	}
}
