package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/view/page"
	"github.com/goldset/goldset/internal/web"
)

func newServe(sh *shell) *cobra.Command {
	o := web.Options{Queue: label.QueueOptions{Sample: new(int)}, Warn: sh.warnAll}
	var address, public string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Open the pages on which people write conditions and label outputs",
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
		RunE: func(*cobra.Command, []string) error { return serve(sh, address, public, o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "",
		"listen on `ADDR`, as HOST:PORT or :PORT (default: a free port, for this machine only)")
	flags.StringVar(&public, "url", "", "the `URL` at which people reach the pages, if it is a proxy's or another name's")
	flags.StringArrayVar(&o.People, "person", nil, "make a link for `NAME` too (repeatable)")
	drawerFlag(cmd, &o.Queue.Drawer, "show this `DRAWER` in place of dev and the inbox")
	flags.StringArrayVar(&o.Queue.Runs, "run", nil, "label only the outputs of `RUN` (repeatable)")
	fractionFlag(cmd, &o.Queue.Share, "share",
		"the `SHARE` of labels and cases that goes to a second person (default 20%)")
	flags.IntVar(o.Queue.Sample, "sample", label.DefaultSample,
		"ask for labels of `N` graded outputs of a run, for calibration")
	return cmd
}

func serve(sh *shell, address, public string, o web.Options) error {
	if *o.Queue.Sample < 0 {
		return fault.Bad("--sample is a number of outputs, 0 or more")
	}
	o.Version = version()
	listener, err := o.Listen(sh.ctx, address, public)
	if err != nil {
		return err
	}
	defer listener.Close()
	server, err := web.New(sh.ctx, sh.dir, o)
	if err != nil {
		return err
	}
	defer server.Close()
	links := server.Links()
	err = sh.print(struct {
		URL   string     `json:"url"`
		Links []web.Link `json:"links"`
	}{links[0].URL, links}, func(p *page.Page) {
		p.Line("%s", links[0].URL)
		p.Gap()
		for _, link := range links {
			p.If(len(links) > 1).Line("%s  %s", link.URL, link.Person)
		}
	})
	if err != nil {
		return err
	}
	for _, drawer := range access.WorkOn(o.Queue.Drawer).ProtectedDrawers() {
		sh.log.Line("The ledger records that %s was opened.", drawer)
	}
	sh.log.Line("Open your link in a browser. Whoever has a link acts under its name. Ctrl-C stops.")
	return server.Serve(sh.ctx, listener)
}
