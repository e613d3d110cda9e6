package system

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/system/cloud"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/secret"
)

// connect returns the client for a system behind HTTP. The signer, which may be nil, is for when there is no key.
func (in *Instance) connect(address string, access provider.Access, signer remote.Signer) (*remote.Client, error) {
	spec := in.expanded
	target, err := url.Parse(address)
	if err != nil || !isWebAddress(target) {
		return nil, fault.Bad("%q is not an address that starts with http:// or https://", address)
	}
	for _, field := range spec.Query {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+url.Values{field.Name: {field.Value}}.Encode(), "&")
	}
	key, err := in.key(access, target)
	if err != nil {
		return nil, err
	}
	header, err := requestHeader(spec.Headers, access, key != nil)
	if err != nil {
		return nil, err
	}
	if header.Get("Authorization") != "" || key != nil {
		signer = nil
	}
	return remote.New(remote.Config{
		URL: target, Header: header, Key: key, Sign: signer, Retries: spec.Retries, Limiter: perMinute(spec.RPM),
		Timeout:     cmp.Or(time.Duration(spec.Timeout), defaultTimeout),
		Connections: in.Concurrency, Limit: maxReplyBytes, Scrub: in.secrets.Text, Warn: in.warn,
	}), nil
}

// cloudSigner returns nil for a provider that is on no cloud. It settles the config's region.
func (in *Instance) cloudSigner(on provider.Cloud, config *provider.Config) (signer remote.Signer, err error) {
	switch on {
	case provider.AWS:
		region := cmp.Or(in.expanded.Region, in.env["AWS_REGION"], in.env["AWS_DEFAULT_REGION"])
		if signer, config.Region, err = cloud.Bedrock(region, in.env, in.secrets); err != nil {
			return nil, err
		}
		if config.Region == "" {
			return nil, fault.Bad("no region is set").WithHint("write one, such as region: us-east-1, or set AWS_REGION")
		}
		return signer, checkRegion("region", config.Region)
	case provider.Google:
		file := in.env[cloud.GoogleFileVariable]
		if file != "" && !isFile(file) { // as .env or the definition may write it
			file = pathFrom(in.origin.dir, file)
		}
		return cloud.Google(file, in.secrets), checkRegion("location", config.Vertex.Location)
	}
	return nil, nil
}

// checkRegion keeps anything else out of the host name that a region becomes part of.
func checkRegion(key, name string) error {
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return fault.Bad("%q is no %s: those have only small letters, digits and hyphens", name, key)
	}
	return nil
}

func isWebAddress(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// placesKey reports whether a header says where the key goes, with {{api_key}}.
func placesKey(field doc.Entry[string]) bool { return strings.Contains(field.Value, remote.KeyMark) }

// key returns nil if there is none to send. Only the provider's own server is known to need one.
func (in *Instance) key(access provider.Access, target *url.URL) (*remote.Key, error) {
	spec := in.expanded
	if len(spec.APIKeyCommand) > 0 {
		return &remote.Key{Fetch: in.fetchKey}, nil
	}
	names := access.KeyEnvs
	placed := slices.ContainsFunc(spec.Headers, placesKey)
	// A definition that has a key of its own in a header or a parameter is not sent the provider's usual one.
	keyFields := strings.Fields("authorization api-key x-api-key x-goog-api-key key " + strings.ToLower(access.KeyHeader))
	holdsKey := func(field doc.Entry[string]) bool { return slices.Contains(keyFields, strings.ToLower(field.Name)) }
	if spec.APIKeyEnv != "" {
		names = []string{spec.APIKeyEnv}
	} else if !placed && slices.ContainsFunc(slices.Concat(spec.Headers, spec.Query), holdsKey) {
		return nil, nil
	}
	for i, name := range names {
		if value := strings.TrimSpace(in.env[name]); value != "" {
			in.secrets.Add(value)
			in.warnOfOtherKeys(name, names[i+1:])
			if strings.ContainsFunc(value, unicode.IsControl) {
				return nil, fault.Bad("%s holds more than one line", name)
			}
			return &remote.Key{Value: value}, nil
		}
	}
	own, _ := url.Parse(access.BaseURL)
	if spec.APIKeyEnv == "" && !placed && (own.Host != target.Host || access.Cloud != 0) {
		return nil, nil
	}
	if len(names) == 0 {
		return nil, fault.Bad("a header uses %s, so api_key_env or api_key_command is needed", remote.KeyMark)
	}
	return nil, secret.Unset(names[0])
}

// warnOfOtherKeys is for the provider whose own SDKs prefer another of its variables.
func (in *Instance) warnOfOtherKeys(used string, others []string) {
	for _, other := range others {
		if in.env[other] != "" && in.env[other] != in.env[used] {
			in.warn(used + " and " + other + " are both set, and " + used + " is used; api_key_env chooses")
		}
	}
}

func (in *Instance) fetchKey(ctx context.Context) (string, error) {
	stdout, err := in.program(in.expanded.APIKeyCommand).Stdout(ctx, nil)
	key := strings.TrimSpace(stdout)
	in.secrets.Add(key) // also after an error, whose text may quote it
	if err != nil {
		return "", err
	}
	if key == "" || strings.ContainsFunc(key, unicode.IsControl) {
		return "", errors.New("it must print the key and nothing else")
	}
	return key, nil
}

func requestHeader(fields doc.Map[string], access provider.Access, signed bool) (http.Header, error) {
	const json = "application/json"
	header := http.Header{"Content-Type": {json}, "Accept": {json}, "User-Agent": {"goldset"}}
	for name, value := range access.Headers {
		header.Set(name, value)
	}
	if signed && !slices.ContainsFunc(fields, placesKey) {
		header.Set(access.KeyHeader, access.KeyScheme+remote.KeyMark)
	}
	return header, setHeaders(header, fields)
}

func setHeaders(header http.Header, fields doc.Map[string]) error {
	for _, field := range fields {
		oneWord := field.Name != "" && !strings.ContainsAny(field.Name, " :\t\r\n")
		if !oneWord || strings.ContainsFunc(field.Value, unicode.IsControl) {
			return fault.Bad("the header %q cannot be sent: its name must be one word, and its value one line", field.Name)
		}
		header.Set(field.Name, field.Value)
	}
	return nil
}
