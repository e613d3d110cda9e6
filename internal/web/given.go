package web

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// given is what a system sees of a case, and so leaves out its id.
type given struct {
	History      []set.Message
	Input, State doc.JSON
	Turns        []string
	Files        []attachment
	FileProblem  string // why they cannot be opened
	ToolResults  doc.Map[doc.JSON]
	Marked       []word // the input, if it is text that is shown beside another
}

type attachment struct {
	Name, File, URL string
	Image           bool
}

func (d *desk) givenOf(c *set.Case) given {
	g := given{History: c.History, Input: c.Input, State: c.State, Turns: c.Turns, ToolResults: c.ToolResults}
	if len(c.Files) > 0 {
		_, _, err := d.set.Digests(c)
		g.FileProblem = problemOf(err)
	}
	for i, file := range c.Files {
		image := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(file.Value)))
		g.Files = append(g.Files, attachment{file.Name, path.Base(file.Value), fmt.Sprintf("/files/%s/%d", handle(c.InputDigest), i), image})
	}
	return g
}

// handle writes a digest for an address or a form.
func handle(d set.Digest) string { return strings.ReplaceAll(string(d), ":", "-") }

// value is a user's JSON laid out for reading: text, a list, or named members.
type value struct {
	Name, Text string
	Members    []value
	List       bool
}

func valueOf(j doc.JSON) value {
	n, err := doc.ParseJSON([]byte(j), 1)
	if err != nil {
		return value{Text: string(j)}
	}
	return layOut(&n)
}

func layOut(n *doc.Node) value {
	v := value{Name: n.Key, List: n.Kind == doc.List}
	for i := range n.Items {
		v.Members = append(v.Members, layOut(&n.Items[i]))
	}
	if len(v.Members) == 0 {
		v.Text = n.JSON().Text()
	}
	return v
}

// file serves an attachment of a shown case, never as anything that a browser would run.
func (v *visit) file() (http.Handler, error) {
	i := slices.IndexFunc(v.shown, func(c *set.Case) bool { return len(c.Files) > 0 && handle(c.InputDigest) == v.r.PathValue("input") })
	n, err := strconv.Atoi(v.r.PathValue("n"))
	if i < 0 || err != nil || n < 0 || n >= len(v.shown[i].Files) {
		return nil, errNoPage
	}
	// An unfinished case may name a file that no case may attach, such as one in a protected drawer.
	if _, _, err := v.set.Digests(v.shown[i]); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPage, err)
	}
	name := v.shown[i].Files[n].Value
	file, err := v.openAttached(name)
	if err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer file.Close()
		head, _ := io.ReadAll(io.NewSectionReader(file, 0, 512))
		describeFile(w.Header(), path.Base(name), head)
		http.ServeContent(w, r, "", time.Time{}, file)
	}), nil
}

func (v *visit) openAttached(name string) (*os.File, error) {
	if decrypted := v.set.FilePath(name); decrypted != v.set.Path(name) {
		return os.Open(decrypted)
	}
	return os.OpenInRoot(v.set.Dir, name)
}

// describeFile goes by the content, not the name. HTML and SVG are shown as their source.
func describeFile(h http.Header, name string, head []byte) {
	kind, disposition, policy := http.DetectContentType(head), "inline", "default-src 'none'; frame-ancestors 'none'; sandbox"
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
