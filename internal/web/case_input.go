package web

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// caseInput is what a system sees of a case, and so leaves out its id.
type caseInput struct {
	History      []set.Message
	Input, State doc.JSON
	Turns        []string
	Files        []attachment
	FileProblem  *message // why they cannot be opened
	ToolResults  doc.Map[doc.JSON]
	Marked       []word // the input, if it is a variant's text that is shown beside its anchor's
	User         *set.SimulatedUser

	source *set.Case // nil if it has changed since the replies that are shown
}

// shownReply is a reply with all that was said and done in it, if that is more than one answer.
type shownReply struct {
	*system.Reply
	Lines []system.Line
}

// Answered returns a reply to this input, for the template "reply".
func (in caseInput) Answered(r *system.Reply) shownReply {
	return shownReply{r, r.Dialogue(in.source)}
}

type attachment struct {
	Name, File, URL string
	Image           bool
}

func (rq *request) inputOf(c *set.Case) caseInput {
	in := caseInput{History: c.History, Input: c.Input, State: c.State, Turns: c.Turns, ToolResults: c.ToolResults}
	in.User, in.source = c.User, c
	if len(c.Files) > 0 {
		in.FileProblem = problemOf(rq.readable.CheckFiles(c))
	}
	for i, file := range c.Files {
		image := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(file.Value)))
		address := fmt.Sprintf("/files/%s/%d", digestID(c.InputDigest), i)
		in.Files = append(in.Files, attachment{file.Name, path.Base(file.Value), address, image})
	}
	return in
}

// digestID writes a digest for an address or a form.
func digestID(d set.Digest) string { return strings.ReplaceAll(string(d), ":", "-") }

// jsonTree is a user's JSON laid out for reading: text, a list, or named members.
type jsonTree struct {
	Name, Text string
	Members    []jsonTree
	List       bool
}

func jsonTreeOf(j doc.JSON) jsonTree {
	n, err := doc.ParseJSON([]byte(j), 1)
	if err != nil {
		return jsonTree{Text: string(j)}
	}
	return layOut(&n)
}

func layOut(n *doc.Node) jsonTree {
	tree := jsonTree{Name: n.Key, List: n.Kind == doc.List}
	for i := range n.Items {
		tree.Members = append(tree.Members, layOut(&n.Items[i]))
	}
	if len(tree.Members) == 0 {
		tree.Text = n.JSON().Text()
	}
	return tree
}

// file serves an attachment. Its address has the digest of the case's input, since an id can give the answer away.
func (rq *request) file() (http.Handler, error) {
	cases := rq.readable.Cases
	i := slices.IndexFunc(cases, func(c *set.Case) bool {
		return len(c.Files) > 0 && digestID(c.InputDigest) == rq.http.PathValue("input")
	})
	n, err := strconv.Atoi(rq.http.PathValue("n"))
	if i < 0 || err != nil || n < 0 || n >= len(cases[i].Files) {
		return nil, errNoPage
	}
	file, err := rq.readable.OpenFile(cases[i], n)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPage, err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer file.Close()
		head, _ := io.ReadAll(io.NewSectionReader(file, 0, 512))
		setFileHeaders(w.Header(), path.Base(cases[i].Files[n].Value), head)
		http.ServeContent(w, r, "", time.Time{}, file)
	}), nil
}

// setFileHeaders serves nothing as a type that a browser would run. It goes by the
// first bytes, not the name. HTML and SVG are shown as their source.
func setFileHeaders(h http.Header, name string, head []byte) {
	kind := http.DetectContentType(head)
	disposition := "inline"
	policy := "default-src 'none'; frame-ancestors 'none'; sandbox"
	switch {
	case bytes.HasPrefix(head, []byte("%PDF-")):
		policy = "frame-ancestors 'none'" // browsers' PDF viewers do not start in a sandbox
	case strings.HasPrefix(kind, "text/plain"), strings.HasPrefix(kind, "image/"):
	case strings.HasPrefix(kind, "text/"):
		kind = "text/plain; charset=utf-8"
	default:
		kind, disposition = "application/octet-stream", "attachment"
	}
	h.Set("Content-Type", kind)
	h.Set("Content-Security-Policy", policy)
	h.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": name}))
}
