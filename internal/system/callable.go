package system

import (
	"context"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/host"
)

// Callable is a function in the process that started goldset, as the Python package describes it.
type Callable struct {
	Name    string     `json:"name"`
	Version string     `json:"version"`
	Price   *set.Price `json:"price"`
}

// Open returns the system NAME@VERSION, whose calls go over the link.
func (c Callable) Open(link *host.Link, concurrency int) *Instance {
	var in *Instance
	in = Wrap(c.Name, c.Version, Func(func(ctx context.Context, request Request) (Reply, error) {
		data, err := link.Call(ctx, `{"system":`+doc.Quote(in.Name)+`,"fields":`+request.json()+`}`)
		if err != nil {
			return Reply{}, err
		}
		outcome, err := host.ReadOutcome(data)
		if err != nil {
			return Reply{}, err
		}
		return readOutcome(outcome, in.secrets.Text)
	}), concurrency)
	in.Name = c.Name + "@" + c.Version
	in.Spec.Price = c.Price
	return in
}
