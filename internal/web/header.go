package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// listedCapability is a capability on the set's page, with its form.
type listedCapability struct {
	Was, Now curate.Capability
	Cases    int
	Typed    bool // Now is what the person typed
}

// listedPerson is someone whom the header lists, a case names, or a link is for.
type listedPerson struct {
	Name string
	Part set.Part // "" if the header does not list them
	Link string   // shown only to whoever started the server
}

// showHeader takes the error of the change that has just failed, or nil.
func (rq *request) showHeader(err error) (http.Handler, error) {
	page := struct {
		Header       *set.Header
		Capabilities []listedCapability // the last is the one to add
		People       []listedPerson
		Host, Shared bool
		You          string
		Problem      *message
	}{Header: &rq.set.Header, Host: rq.isHost(), Shared: rq.server.options.Shared, You: rq.who.Name}
	page.Problem = problemOf(err)
	counts := map[string]int{}
	for _, c := range rq.set.Cases {
		counts[c.Capability]++
	}
	for _, entry := range append(slices.Clone(curate.Capabilities(rq.set)), doc.Entry[string]{}) {
		was := curate.Capability{Name: entry.Name, Description: entry.Value}
		listed := listedCapability{Was: was, Now: was, Cases: counts[was.Name]}
		if rq.http.URL.Path == "/capability" && rq.field("was") == was.Name {
			listed.Now, listed.Typed = rq.typedCapability(), true
		}
		page.Capabilities = append(page.Capabilities, listed)
	}
	page.People = rq.listPeople()
	return rq.showAfter(err, "set", "The set", page)
}

func (rq *request) listPeople() (people []listedPerson) {
	names := rq.set.Header.People.Names()
	links := rq.server.Links()
	for _, l := range links {
		names = append(names, l.Person)
	}
	for _, c := range rq.set.Cases {
		names = append(names, c.LabelledBy, c.ReviewedBy)
	}
	listed := map[string]bool{"": true}
	for _, name := range names {
		if listed[name] {
			continue
		}
		listed[name] = true
		p := listedPerson{Name: name}
		p.Part, _ = rq.set.Header.People.Get(name)
		i := slices.IndexFunc(links, func(l Link) bool { return label.SamePerson(l.Person, name) })
		if i > 0 && rq.isHost() {
			p.Link = links[i].URL
		}
		people = append(people, p)
	}
	return people
}

// changeHeader makes a change from the set's page, and leads back to that section.
func (rq *request) changeHeader(section, what, text string, do func(*curate.Editor) error) (http.Handler, error) {
	undo, err := rq.change(do)
	if err != nil {
		return rq.showHeader(err)
	}
	d := decision{Words: what, Address: "/set#" + section, undo: undo}
	return rq.decided(d, notice{Text: text}, "/set")
}

func (rq *request) typedCapability() curate.Capability {
	return curate.Capability{Name: rq.typed("name"), Description: rq.typed("description")}
}

func (rq *request) saveCapability() (http.Handler, error) {
	was, now := curate.Capability{Name: rq.field("was")}, rq.typedCapability()
	if described := rq.field("described"); described != "" {
		was.Description = doc.JSON(described).Text()
	}
	if now.Description == tidy(was.Description) {
		now.Description = was.Description
	}
	what := "the change to the capability “" + cmp.Or(was.Name, now.Name) + "”"
	if rq.field("do") == "remove" {
		return rq.changeHeader("capabilities", what, "Removed.", func(e *curate.Editor) error {
			return e.RemoveCapability(was.Name)
		})
	}
	return rq.changeHeader("capabilities", what, "Saved the capability “"+now.Name+"”.", func(e *curate.Editor) error {
		return e.SetCapability(was, now, rq.http.Form.Has("merge"))
	})
}

func (rq *request) saveOwner() (http.Handler, error) {
	return rq.changeHeader("owner", "naming the owner", "The owner is saved.", func(e *curate.Editor) error {
		return e.SetOwner(rq.field("was"), rq.typed("name"))
	})
}

func (rq *request) saveReviewed() (http.Handler, error) {
	return rq.changeHeader("review", "recording the review", "The review is on record.", (*curate.Editor).MarkReviewed)
}

// savePerson also makes a link for the person, if whoever started the server asks.
func (rq *request) savePerson() (http.Handler, error) {
	name := rq.typed("name")
	return rq.changeHeader("people", "listing "+name, "Saved "+name+".", func(e *curate.Editor) error {
		err := e.SetPerson(name, set.Part(rq.field("part")))
		if err == nil && rq.isHost() {
			rq.server.invite(name)
		}
		return err
	})
}
