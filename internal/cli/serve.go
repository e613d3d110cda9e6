package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/web"
)

type serveFlags struct {
	listen, url string
	people      []string
	sample      int
	queue       label.QueueOptions
}

func newServe(sh *shell) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:     "serve",
		GroupID: groupTrust,
		Short:   "Open the pages on which people write conditions and label outputs",
		Long: `Serves pages for people who never open a terminal: the inbox, second opinions,
blind labelling, disagreements, and the cases and results. They write the same files
as the commands do, so commit the work afterwards.

The first line printed is your secret link; links last until the server stops. With
--listen, each of the header's people gets a link too. Protected cases appear only
with --drawer, which the ledger records; it costs no look and shows no score.`,
		Example: `  goldset serve
  goldset serve --listen :8080 --person support-lead
  goldset serve --drawer heldout`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runServe(cmd.Context(), sh, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "", "listen on `ADDR`, as HOST:PORT or :PORT (default: a free port, for this machine only)")
	flags.StringVar(&f.url, "url", "", "the `URL` at which people reach the pages, if it is a proxy's or another name's")
	flags.StringArrayVar(&f.people, "person", nil, "make a link for `NAME` too (repeatable)")
	drawerFlag(cmd, &f.queue.Drawer, "show this `DRAWER` in place of dev and the inbox")
	flags.StringArrayVar(&f.queue.Runs, "run", nil, "label only the outputs of `RUN` (repeatable)")
	flags.Var(fractionFlag{&f.queue.Share}, "share", "the `SHARE` of labels and cases that goes to a second person (default 20%)")
	flags.IntVar(&f.sample, "sample", label.DefaultSample, "ask for labels of `N` graded outputs of a run, for calibration")
	return cmd
}

func runServe(ctx context.Context, sh *shell, f serveFlags) error {
	if f.queue.Sample = &f.sample; f.sample < 0 {
		return fault.Bad("--sample is a number of outputs, 0 or more")
	}
	address := cmp.Or(f.listen, "127.0.0.1:0")
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fault.Bad("%w", err).WithHint("give --listen a free port, as in 127.0.0.1:8080, or :8080 for other machines too")
	}
	defer listener.Close()
	bound := listener.Addr().(*net.TCPAddr)
	base, err := servedURL(f.url, address, bound)
	if err != nil {
		return err
	}
	server, err := web.New(ctx, sh.dir, web.Options{
		Queue: f.queue, Shared: f.listen != "", People: f.people, URL: base, Warn: sh.warn, Version: version(),
	})
	if err != nil {
		return err
	}
	defer server.Close()
	if err := printLinks(sh, server.Links()); err != nil {
		return err
	}
	if !bound.IP.IsLoopback() && base.Scheme == "http" {
		sh.warn("the pages travel unencrypted; use a network that you trust, or an HTTPS proxy and --url")
	}
	for _, drawer := range access.WorkOn(f.queue.Drawer).Opens() {
		sh.log.Line("The ledger records that %s was opened.", drawer)
	}
	sh.log.Line("Open your link in a browser. Whoever has a link acts under its name. Ctrl-C stops.")
	return server.Serve(ctx, listener)
}

// servedURL returns the address for the links: the one given, else the host that was
// listened on, else this machine's name.
func servedURL(given, address string, bound *net.TCPAddr) (*url.URL, error) {
	if given != "" {
		u, err := url.Parse(strings.TrimSuffix(given, "/"))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
			return nil, fault.Bad("--url is an address without a path, such as https://cases.example.com")
		}
		return u, nil
	}
	host, _, err := net.SplitHostPort(address)
	if bound.IP.IsUnspecified() {
		host, err = os.Hostname()
	}
	return &url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}, err
}

func printLinks(sh *shell, links []web.Link) error {
	view := struct {
		URL   string     `json:"url"`
		Links []web.Link `json:"links"`
	}{links[0].URL, links}
	return sh.print(view, func(p *screen.Printer) {
		fmt.Fprintln(sh.stdout, view.URL) // a narrow terminal must not break it
		if len(links) == 1 {
			return
		}
		p.Blank()
		for _, link := range links {
			fmt.Fprintf(sh.stdout, "%s  %s\n", link.URL, screen.Clean(link.Person))
		}
	})
}
