package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// prompt is one of a config's prompts, still as a Nunjucks template.
type prompt struct {
	label, raw   string
	system, user string
	config       *doc.Node
	problem      error // why no system can have it
}

// prompts returns the config's prompts, and whether the text of all is known.
func (s *suite) prompts() (prompts []prompt, known bool) {
	entries := s.config.At("prompts")
	known = entries != nil
	items := entries.AsList()
	if entries.Is(doc.Mapping) { // file: label
		items = lists.Map(entries.Items, func(member doc.Node) doc.Node {
			return mapping("", text("id", member.Key), text("label", member.Text))
		})
	}
	for _, item := range items {
		source := cmp.Or(item.Either("raw", "id"), &item).AsText()
		texts, err := s.promptTexts(source)
		if err != nil {
			known = false
			s.src.Warn("no system is made for a prompt: %v", err)
		}
		for _, raw := range texts {
			p := newPrompt(item.At("label").AsText(), raw)
			p.config = item.At("config")
			prompts = append(prompts, p)
		}
	}
	return prompts, known
}

func (s *suite) promptTexts(source string) ([]string, error) {
	isData := hasExt(source, ".txt", ".md", ".j2", ".json", ".jsonl", ".yaml", ".yml", ".csv")
	isPath := !strings.ContainsAny(source, "\n{") && (isData || !strings.Contains(source, " ") && isCode(source))
	if !isPath && !strings.HasPrefix(source, filePrefix) {
		return []string{source}, nil
	}
	paths, err := s.refs.find(source)
	var texts []string
	for _, path := range paths {
		n, err := loadFile(path, dataExts)
		switch {
		case err != nil:
			return nil, err
		case hasExt(path, ".csv", ".jsonl"):
			return nil, fmt.Errorf("%s: prompts in such a file are not read", path)
		case hasExt(path, ".txt"):
			texts = append(texts, splitPrompts(n.Text)...)
		default:
			texts = append(texts, n.AsText())
		}
	}
	return texts, err
}

// splitPrompts cuts a text file at each line that is only ---.
func splitPrompts(file string) []string {
	texts := lists.Map(promptSeparator().Split(strings.ReplaceAll(file, "\r\n", "\n"), -1), strings.TrimSpace)
	return lists.Keep(texts, func(text string) bool { return text != "" })
}

var promptSeparator = lazy.Regexp(`(?m)^\s*?---\s*?$`)

func newPrompt(label, raw string) prompt {
	p := prompt{label: label, raw: raw, user: raw}
	if start := strings.TrimSpace(raw); !strings.HasPrefix(start, "[") && !strings.HasPrefix(start, "- role:") {
		return p
	}
	n, _ := parse([]byte(raw))
	messages := chat.Find(n)
	split := chat.Split(messages)
	leftOut := split.HadTrailing || split.HadMedia || split.HadTools
	switch {
	case messages == nil && !strings.Contains(raw, "role"):
	case split.Input == "" || leftOut || len(split.History) > 1 || len(split.Dialogue()) > 0:
		p.problem = errors.New("a system takes one system message and one user message, in plain text")
	case len(split.History) == 1:
		p.system, p.user = split.History[0].Content, split.Input.Text()
	default:
		p.user = split.Input.Text()
	}
	return p
}

// template rewrites a Nunjucks template as goldset's.
func (sh inputShape) template(nunjucks string) (string, error) {
	if plain, err := substitute(nunjucks, func(string) (string, error) { return "\x00", nil }); err == nil &&
		(strings.Contains(plain, "{{") || strings.Contains(plain, "\\\x00")) {
		return "", errors.New(`its text holds {{, or a \ before a variable`)
	}
	return substitute(nunjucks, func(name string) (string, error) {
		switch first, _, _ := strings.Cut(name, "."); {
		case !slices.Contains(sh.names, first):
			return "", fmt.Errorf("{{%s}} is in no test's vars", name)
		case sh.isSingle:
			return "{{input}}", nil
		}
		return "{{input." + name + "}}", nil
	})
}

// systems makes one system for each prompt with each provider that is a model's API.
func (s *suite) systems(prompts []prompt, sh inputShape) (systems doc.Map[set.System]) {
	const mostSystems = 1000
	for i := range prompts {
		p := &prompts[i]
		var errs [2]error
		p.system, errs[0] = sh.template(p.system)
		p.user, errs[1] = sh.template(p.user)
		p.problem = cmp.Or(p.problem, errs[0], errs[1])
		if p.problem == nil && !strings.Contains(p.user, "{{input") {
			p.problem = errors.New("the user's message has no variable")
		}
		if p.problem != nil {
			s.src.Warn("no system is made for the prompt %q: %v", phrase.Clip(p.raw, 40), p.problem)
		}
	}
	for _, provider := range s.config.Either("providers", "targets").AsList() {
		m, ok := s.model(&provider)
		if ok && m.prompts != nil {
			s.src.Warn("provider %s: its own list of prompts is not carried over, so it gets every prompt", m.id)
		}
		for i, p := range prompts {
			if !ok || p.problem != nil || len(systems) == mostSystems {
				continue
			}
			entry := doc.Entry[set.System]{Name: m.name, Value: s.pair(m, p)}
			if len(prompts) > 1 {
				entry.Name += "-" + cmp.Or(slug(p.label), "prompt-"+strconv.Itoa(i+1))
			}
			if systems.Has(entry.Name) {
				entry.Name += "-" + strconv.Itoa(len(systems)+1)
			}
			systems = append(systems, entry)
		}
	}
	return systems
}

func slug(name string) string {
	return strings.ReplaceAll(sheet.Key(strings.ToLower(name)), "_", "-")
}

// model is a provider that is a model's API.
type model struct {
	id, name string
	system   set.System // before any settings
	config   *doc.Node
	prompts  *doc.Node // the labels of those that it is limited to, or nil
}

func (s *suite) model(n *doc.Node) (m model, ok bool) {
	m.id = cmp.Or(n.At("id"), n).AsText()
	if members := n.Members(); len(members) == 1 && n.At("id") == nil {
		m.id, n = members[0].Key, &members[0]
	}
	m.system, ok = modelSystem(m.id)
	switch {
	case m.id == "echo":
		s.src.Warn("the provider echo makes no system; " +
			"where the prompt is the input itself, `goldset run cmd:cat` does the same")
	case !ok || n.At("transform") != nil:
		kind, _, _ := strings.Cut(m.id, ":") // the rest may be an address with a key in it
		s.src.Warn("line %d: no system is made for the provider %s; define one under systems in the header",
			n.Line, phrase.Clip(kind, 20))
		return m, false
	}
	m.name = cmp.Or(slug(n.At("label").AsText()), slug(m.system.Model))
	m.config, m.prompts = n.At("config"), n.At("prompts")
	return m, ok
}

// pair returns the system of a model with a prompt, whose own config wins over the provider's.
func (s *suite) pair(m model, p prompt) set.System {
	system := m.system
	system.System, system.Prompt = p.system, p.user
	vendor, _, _ := strings.Cut(m.id, ":")
	left := configure(vendor, &system, new(mapping("", merge(m.config.Members(), p.config.Members())...)))
	warning := fmt.Sprintf("provider %s: config %s is not carried over", m.id, phrase.List(left, 10))
	if len(left) > 0 && !slices.Contains(s.src.Warnings, warning) {
		s.src.Warn("%s", warning)
	}
	return system
}
