package promptfoo

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

const filePrefix = "file://"

// folder finds the files that a config names. They are only ever read as data.
// A config may come from anyone, so it reaches no hidden file, and nothing
// outside its own folder and the current one.
type folder struct{ dir string }

// isCode reports whether promptfoo would run or fetch what a reference names.
func isCode(reference string) bool {
	name := strings.TrimPrefix(reference, filePrefix)
	ext, _, _ := strings.Cut(strings.ToLower(filepath.Ext(name)), ":")
	return strings.Contains(name, "://") || strings.HasPrefix(name, "package:") || strings.HasPrefix(name, "exec:") ||
		slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".sh", ".go"}, ext)
}

// find returns the paths of the files that a name or a glob stands for.
func (f folder) find(reference string) ([]string, error) {
	if isCode(reference) {
		return nil, fmt.Errorf("%s is code or an address, and an import runs and fetches nothing", reference)
	}
	name := filepath.FromSlash(strings.TrimPrefix(reference, filePrefix))
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.dir, name)
	}
	paths := []string{name}
	if _, err := os.Stat(name); err != nil {
		base, _ := doublestar.SplitPattern(filepath.ToSlash(name))
		paths = nil
		if f.reaches(base) {
			paths, _ = doublestar.FilepathGlob(name, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("there is no file %s", name)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file", path)
		}
		if !f.reaches(path) {
			return nil, fmt.Errorf("%s is hidden, or outside the config's folder and the current one, so it is not read", path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// reaches reports whether a path is one that a config may name.
func (f folder) reaches(path string) bool {
	return slices.ContainsFunc([]string{f.dir, "."}, func(root string) bool {
		inside, err := filepath.Rel(disk.Resolved(root), disk.Resolved(path))
		return err == nil && (inside == "." || !strings.Contains("/"+filepath.ToSlash(inside), "/."))
	})
}

// load returns what one file holds: the value of YAML or JSON, or else its text, trimmed.
func (f folder) load(reference string) (*doc.Node, error) { return f.loadAs(reference, dataExts...) }

var dataExts = []string{".yaml", ".yml", ".json"}

// loadAs is load that parses only files with one of these extensions.
func (f folder) loadAs(reference string, parsed ...string) (*doc.Node, error) {
	paths, err := f.find(reference)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 {
		return nil, fmt.Errorf("%s stands for %d files where one belongs", reference, len(paths))
	}
	return loadFile(paths[0], parsed)
}

func loadFile(path string, parsed []string) (*doc.Node, error) {
	content, err := readText(path)
	if err != nil || !hasExt(path, parsed...) {
		return new(text("", strings.TrimSpace(content))), err
	}
	n, err := parse([]byte(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return n, nil
}

// isReference reports whether promptfoo would load a value in place of this text.
func isReference(text string) bool {
	return strings.HasPrefix(text, filePrefix) || strings.HasPrefix(text, "package:")
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("%s: %w", path, failed.Err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(disk.Text(file), set.MaxCaseBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > set.MaxCaseBytes:
		return "", fmt.Errorf("%s is larger than 16 MiB, which is the limit", path)
	case !utf8.Valid(data) || hasExt(path, ".pdf"):
		return "", fmt.Errorf("%s is not text; copy it to the set's files/ folder and name it under the case's files", path)
	}
	return string(data), nil
}

func hasExt(path string, exts ...string) bool {
	return slices.Contains(exts, strings.ToLower(filepath.Ext(path)))
}

// parse reads JSON or YAML. Several documents make a list.
func parse(data []byte) (*doc.Node, error) {
	if n, err := doc.ParseJSON(data, 1); err == nil {
		return &n, nil
	}
	documents, err := doc.ParseYAML(data)
	return oneOrList(documents), err
}

func oneOrList(values []doc.Node) *doc.Node {
	if len(values) == 1 {
		return &values[0]
	}
	return &doc.Node{Kind: doc.List, Line: 1, Items: values}
}

// references resolves the $ref pointers of one file.
type references struct {
	folder
	root  *doc.Node
	steps int // taken so far, in all tests
}

// follow returns what n points to, or n. Only tests, assertions and their values
// are followed, since a $ref inside a JSON Schema is the schema's own.
func (r *references) follow(n *doc.Node) (*doc.Node, error) {
	const mostSteps = 10 * set.MaxCases
	for root, hops := r.root, 0; n.At("$ref").Is(doc.Text); hops++ {
		ref := n.At("$ref").Text
		r.steps++
		if hops > doc.MaxDepth || r.steps > mostSteps {
			return nil, fmt.Errorf("$ref %s leads in a circle", ref)
		}
		file, pointer, _ := strings.Cut(ref, "#")
		if file != "" {
			var err error
			if root, err = r.load(file); err != nil {
				return nil, err
			}
		}
		target := atPointer(root, pointer)
		if target == nil {
			return nil, fmt.Errorf("$ref %s points to nothing", ref)
		}
		if own := without(n, "$ref"); len(own) > 0 && target.Kind == doc.Mapping {
			target = &doc.Node{Kind: doc.Mapping, Line: n.Line, Items: merge(target.Items, own)}
		}
		n = target
	}
	return n, nil
}

func atPointer(n *doc.Node, pointer string) *doc.Node {
	for _, step := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil && n.Is(doc.List) && i >= 0 && i < len(n.Items) {
			n = &n.Items[i]
		} else {
			n = n.At(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return n
}

func without(n *doc.Node, key string) []doc.Node {
	return lists.Keep(n.Members(), func(member doc.Node) bool { return member.Key != key })
}

// merge returns the members of base and over. Where both have a key, over's value wins.
func merge(base, over []doc.Node) []doc.Node {
	merged := slices.Clone(base)
	places := make(map[string]int, len(base))
	for i := range base {
		places[base[i].Key] = i
	}
	for _, member := range over {
		if i, ok := places[member.Key]; ok {
			merged[i] = member
		} else {
			places[member.Key] = len(merged)
			merged = append(merged, member)
		}
	}
	return merged
}

func text(key, value string) doc.Node { return doc.Node{Kind: doc.Text, Key: key, Text: value} }

func mapping(key string, members ...doc.Node) doc.Node {
	return doc.Node{Kind: doc.Mapping, Key: key, Items: members}
}

func list(key string, items ...doc.Node) doc.Node {
	return doc.Node{Kind: doc.List, Key: key, Items: items}
}
