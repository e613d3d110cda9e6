// Package cloud signs requests with the usual credentials of AWS and Google Cloud, through
// their own libraries. Credentials are fetched at the first request, and renewed as they expire.
package cloud

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/logging"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/secret"
)

// Bedrock returns the signer of requests to Amazon Bedrock, and its region: the one given,
// else that of the environment or the profile, else "". Whatever it signs with goes to secrets.
func Bedrock(region string, env secret.Env, secrets *secret.Scrubber) (remote.Signer, string, error) {
	// The library sees the process's variables alone, and env has those of .env and the definition too.
	options := []func(*config.LoadOptions) error{config.WithRegion(region), config.WithLogger(logging.Nop{})}
	if id := env["AWS_ACCESS_KEY_ID"]; id != "" {
		keys := credentials.NewStaticCredentialsProvider(id, env["AWS_SECRET_ACCESS_KEY"], env["AWS_SESSION_TOKEN"])
		options = append(options, config.WithCredentialsProvider(keys))
	}
	options = append(options, config.WithSharedConfigProfile(env["AWS_PROFILE"]))
	settings, err := config.LoadDefaultConfig(context.Background(), options...)
	if err != nil {
		return nil, "", fault.Bad("the settings of AWS cannot be read: %w", err)
	}
	signer := v4.NewSigner()
	return func(request *http.Request, body []byte) error {
		keys, err := settings.Credentials.Retrieve(request.Context())
		if err != nil {
			return fault.Bad("there are no credentials for AWS: %w", err).
				WithHint("set AWS_PROFILE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK")
		}
		secrets.Add(keys.SecretAccessKey)
		secrets.Add(keys.SessionToken)
		sum := sha256.Sum256(body)
		digest := hex.EncodeToString(sum[:])
		return signer.SignHTTP(request.Context(), keys, request, digest, "bedrock", settings.Region, time.Now())
	}, settings.Region, nil
}
