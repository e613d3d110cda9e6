package view

import (
	"github.com/goldset/goldset/internal/github"
	"github.com/goldset/goldset/internal/view/page"
)

// Commented says where a comment was written, if one was.
func Commented(p *page.Page, c github.Comment) {
	p.If(c.URL != "").Line("%s the comment %s", either(c.Updated, "Updated", "Wrote"), c.URL)
}
