package web

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/fault"
)

// Listen opens the port for the pages, and sets the options that follow from it. With no
// address it takes a free port that only this machine can reach. The links lead to public if
// that is given, else to the host listened on, else to this machine's name.
func (o *Options) Listen(ctx context.Context, address, public string) (net.Listener, error) {
	base, err := url.Parse(strings.TrimSuffix(public, "/"))
	bare := err == nil && base.Host != "" && *base == url.URL{Scheme: base.Scheme, Host: base.Host}
	if public != "" && (!bare || base.Scheme != "http" && base.Scheme != "https") {
		return nil, fault.Bad("--url is an address without a path, such as https://cases.example.com")
	}
	o.Shared = address != ""
	address = cmp.Or(address, "127.0.0.1:0")
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fault.Bad("%w", err).
			WithHint("give --listen a free port, as in 127.0.0.1:8080, or :8080 for other machines too")
	}
	bound := listener.Addr().(*net.TCPAddr)
	if public == "" {
		host, _, err := net.SplitHostPort(address)
		if bound.IP.IsUnspecified() {
			host, err = os.Hostname()
		}
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		base = &url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}
	}
	if !bound.IP.IsLoopback() && base.Scheme == "http" {
		o.Warn("the pages travel unencrypted; use a network that you trust, or an HTTPS proxy and --url")
	}
	o.URL = base
	return listener, nil
}
