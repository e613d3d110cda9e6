package set

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// ReadHeader reads only the header of the set in dir, and fails on any error in it.
func ReadHeader(dir string) (Header, error) { return headerFrom(folder{dir: dir}) }

func headerFrom(source Source) (Header, error) {
	s := &Set{source: source}
	var problems Problems
	if err := s.readHeader(&problems); err != nil {
		return Header{}, err
	}
	return s.Header, problems.Err()
}

func (s *Set) readHeader(ps *Problems) error {
	data, err := readText(s.source, HeaderFile)
	if err != nil {
		return err
	}
	if exists(s.source, HeaderFile+interruptedSuffix) {
		ps.add(interrupted(HeaderFile + interruptedSuffix))
	}
	defer func() { s.vault = NewVault(s.Header.Recipients) }()
	documents, err := doc.ParseYAML(data)
	if err == nil && (len(documents) != 1 || documents[0].Kind != doc.Mapping) {
		err = &doc.Error{Line: 1, Message: "the header must be one mapping, with at least format: 1 and a name"}
	}
	if err != nil {
		s.headerUnread = true
		const cure = "keep what each side added, the earlier rotate_on, and a version above those of both"
		ps.addSyntax(HeaderFile, cmp.Or(conflictIn(data, cure), err))
		return nil
	}
	root := &documents[0]
	if format := root.Get("format"); format != nil {
		if version, _ := strconv.Atoi(format.Text); version > Format {
			return fault.Bad("%s:%d: the set has format %d, and this goldset reads up to format %d",
				HeaderFile, format.Line, version, Format).
				WithHint("install a newer goldset")
		}
	}
	ps.decode(HeaderFile, root, &s.Header)
	if root.Get("version") == nil {
		s.Header.Version = 1
	}
	s.checkHeader(ps, root)
	return nil
}

func (s *Set) checkHeader(ps *Problems, root *doc.Node) {
	h := &s.Header
	fail := func(rule string, at *doc.Node, format string, args ...any) {
		line := 1
		if at != nil {
			line = at.Line
		}
		ps.add(HeaderProblem(Error, rule, line, format, args...))
	}
	if h.Format < 1 {
		fail("missing-field", root.Get("format"), "the header needs format: %d", Format)
	}
	if h.Name == "" {
		fail("missing-field", root.Get("name"), "the header needs a name, such as name: support")
	}
	for _, drawer := range []Drawer{Heldout, Sealed} {
		if *h.Policy(drawer).Budget < 0 {
			fail("bad-value", root.Get(string(drawer)).Get("budget"), "a budget is a number of looks, 0 or more")
		}
	}
	if h.Sealed.LedgerRemote != "" {
		fail("bad-value", root.Get("sealed").Get("ledger_remote"), "set ledger_remote under heldout; it serves both drawers")
	}
	if slices.ContainsFunc(h.Recipients, IsPrivateKey) {
		fail("bad-value", root.Get("recipients"), "a recipient is a private key; "+
			"put its public key here (`age-keygen -y` prints it), and use a new key if this one was shared")
	}
	if at := root.Get("judge_prompt"); at.At() != nil && (h.JudgePrompt < FirstPrompt || h.JudgePrompt > QuotingPrompt) {
		fail("bad-value", at, "judge_prompt is the version of goldset's own prompt, %d or %d", FirstPrompt, QuotingPrompt)
	}
	gate := root.Get("gate")
	fraction := func(at *doc.Node, value *float64) {
		if value != nil && (*value < 0 || *value >= 1) {
			fail("bad-value", at, "%s must be a fraction from 0 up to, but not including, 1: 0.05 is 5 points", at.Key)
		}
	}
	if at := gate.Get("repeats"); at != nil && (h.Gate.Repeats < 1 || h.Gate.Repeats > MaxRepeats) {
		fail("bad-value", at, "repeats must be a whole number from 1 to %d", MaxRepeats)
	}
	fraction(gate.Get("margin"), h.Gate.Margin)
	fraction(gate.Get("floor"), h.Gate.Floor)
	for _, floor := range h.Gate.Floors {
		at := gate.Get("floors").Get(floor.Name)
		fraction(at, &floor.Value)
		if len(h.Capabilities) > 0 && !h.Capabilities.Has(floor.Name) {
			fail("unknown-capability", at, "a floor is set for the unknown capability %q; %s", floor.Name,
				fault.Suggest(floor.Name, h.Capabilities.Names()))
		}
	}
	for _, checker := range h.Checkers {
		if len(checker.Value) == 0 {
			fail("missing-field", root.Get("checkers").Get(checker.Name),
				"the checker %q needs a program, such as [python3, check.py]", checker.Name)
		}
	}
	for _, price := range h.Prices {
		if !price.Value.Valid() {
			ps.add(HeaderProblem(Error, "bad-value", price.Line, "the price of %s must be 0 or more", price.Name))
		}
	}
	h.checkScores(ps, gate)
	s.checkReferences(ps, &Case{File: HeaderFile, Line: 1}, h.Must, h.Never)
}
