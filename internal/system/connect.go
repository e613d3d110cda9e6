package system

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/provider"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/secret"
)

// connect returns the client for a system behind HTTP.
func (in *Instance) connect(spec set.System, address string, access provider.Access, warn func(string)) (*remote.Client, error) {
	target, err := url.Parse(address)
	if err != nil || !isWebAddress(target) {
		return nil, fault.Bad("%q is not an address that starts with http:// or https://", address)
	}
	for _, field := range spec.Query {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+url.Values{field.Name: {field.Value}}.Encode(), "&")
	}
	key, err := in.key(spec, access, target)
	if err != nil {
		return nil, err
	}
	header, err := requestHeader(spec.Headers, access, key != nil)
	if err != nil {
		return nil, err
	}
	return remote.New(remote.Config{
		URL: target, Header: header, Key: key, Timeout: in.timeout(), Retries: spec.Retries, Limiter: perMinute(spec.RPM),
		Connections: in.Concurrency, Limit: maxReplyBytes, Scrub: in.secrets.Text, Warn: func(text string) { warn(in.Name + ": " + text) },
	}), nil
}

func isWebAddress(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

func placesKey(field doc.Entry[string]) bool { return strings.Contains(field.Value, remote.KeyMark) }

// key returns nil if there is none to send. Only the provider's own server is known to need one.
func (in *Instance) key(spec set.System, access provider.Access, target *url.URL) (*remote.Key, error) {
	if len(spec.APIKeyCommand) > 0 {
		return &remote.Key{Fetch: func(ctx context.Context) (string, error) { return in.fetchKey(ctx, spec.APIKeyCommand) }}, nil
	}
	names, placed := access.KeyEnvs, slices.ContainsFunc(spec.Headers, placesKey)
	if spec.APIKeyEnv != "" {
		names = []string{spec.APIKeyEnv}
	} else if !placed && slices.ContainsFunc(slices.Concat(spec.Headers, spec.Query), signsRequest) {
		return nil, nil
	}
	for _, name := range names {
		if value := strings.TrimSpace(in.env[name]); value != "" {
			in.secrets.Add(value)
			if strings.ContainsFunc(value, unicode.IsControl) {
				return nil, fault.Bad("%s holds more than one line", name)
			}
			return &remote.Key{Value: value}, nil
		}
	}
	if own, _ := url.Parse(access.BaseURL); spec.APIKeyEnv == "" && !placed && own.Host != target.Host {
		return nil, nil
	}
	if len(names) == 0 {
		return nil, fault.Bad("a header uses %s, so api_key_env or api_key_command is needed", remote.KeyMark)
	}
	return nil, secret.Unset(names[0])
}

// signsRequest reports whether a header or parameter is one in which providers take their key.
func signsRequest(field doc.Entry[string]) bool {
	return slices.Contains([]string{"authorization", "api-key", "x-api-key", "x-goog-api-key", "key"}, strings.ToLower(field.Name))
}

func (in *Instance) fetchKey(ctx context.Context, argv set.Argv) (string, error) {
	out, err := in.program(argv, set.MaxCaseBytes).Run(ctx, nil)
	key := strings.TrimSpace(string(out.Stdout))
	in.secrets.Add(key)
	if err = cmp.Or(err, out.Failure()); err != nil {
		return "", err
	}
	if key == "" || strings.ContainsFunc(key, unicode.IsControl) {
		return "", errors.New("it must print the key and nothing else")
	}
	return key, nil
}

func requestHeader(fields doc.Map[string], access provider.Access, signed bool) (http.Header, error) {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"goldset"}}
	for name, value := range access.Headers {
		header.Set(name, value)
	}
	if signed && !slices.ContainsFunc(fields, placesKey) {
		header.Set(access.KeyHeader, access.KeyScheme+remote.KeyMark)
	}
	for _, field := range fields {
		if strings.ContainsFunc(field.Value, unicode.IsControl) || strings.ContainsAny(field.Name, " :\t\r\n") || field.Name == "" {
			return nil, fault.Bad("the header %q cannot be sent: its name must be one word, and its value one line", field.Name)
		}
		header.Set(field.Name, field.Value)
	}
	return header, nil
}

// stopping makes a *Fatal of an error that every call would meet.
func stopping(err error) error {
	if _, stop := errors.AsType[*remote.Stop](err); stop {
		return &Fatal{err}
	}
	if hasStatus(err, http.StatusUnauthorized, http.StatusProxyAuthRequired) {
		return &Fatal{fault.Bad("%w", err).WithHint("check the key: it comes from api_key_env, api_key_command or headers, and else from the provider's usual variable")}
	}
	return err
}

// Discreet words the error without anything that the system said, which may quote a case.
func (f *Fatal) Discreet() string {
	if _, ok := errors.AsType[cannotStart](f.Err); ok {
		return "a program of the system or the judge fails whatever it is asked"
	}
	if failure, ok := errors.AsType[*remote.Failure](f.Err); ok {
		return "the server of the system or the judge answered " + failure.Kind()
	}
	return "the system or the judge gave an error that every call would meet"
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*remote.Failure](err)
	return ok && slices.Contains(statuses, failure.Status)
}
