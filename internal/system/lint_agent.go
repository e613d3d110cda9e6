package system

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
)

// lintUsers reports the first case whose user nobody plays. It is a warning, since recorded replies need no simulator.
func lintUsers(s *set.Set) set.Problems {
	first := slices.IndexFunc(s.Cases, func(c *set.Case) bool { return c.HasUser() && c.Runnable() })
	if first < 0 || s.Header.User != "" {
		return nil
	}
	const message = "it has a user, and no system plays them; add user: SYSTEM to %s"
	return set.Problems{s.Cases[first].Problem(set.Warning, "unknown-system", 0, message, set.HeaderFile)}
}

func (l *linter) checkServers() {
	for i, server := range l.spec.MCP {
		require := func(ok bool, what string) {
			if !ok {
				l.fail("bad-value", "mcp", "MCP server %d %s", i+1, what)
			}
		}
		started := len(server.Command) > 0
		require(started != (server.URL != ""), "needs a command or a url, and not both")
		require(isAddress(server.URL), "needs a url that starts with http:// or https://")
		require(started || len(server.Env) == 0, "has env, which is for a command; use headers")
		require(!started || len(server.Headers) == 0, "has headers, which are for a url; use env")
		require(toolName(server.Prefix) == server.Prefix, "needs a prefix of letters, digits, _ and -")
		l.checkSecrets("mcp", slices.Concat(server.Env, server.Headers, addressFields(server.URL)))
	}
}

func (l *linter) checkFixture() {
	if l.spec.Fixture != nil && l.spec.Type == set.Replay {
		l.fail("misplaced-key", "fixture", "recorded replies act on no world; remove fixture")
	}
	sent := slices.Concat(values(l.spec.Headers), values(l.spec.Query),
		[]string{l.spec.URL, l.spec.BaseURL, string(l.spec.Body), string(l.spec.Params)})
	if strings.Contains(strings.Join(sent, " "), "${GOLDSET_TRIAL_") {
		l.fail("bad-value", "fixture", "only programs and MCP servers get ${GOLDSET_TRIAL_DIR} and ${GOLDSET_TRIAL_ID}; "+
			"write {{trial_dir}} in the body or the prompt")
	}
}
