package cloud

import (
	"context"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/secret"
)

// GoogleFileVariable names the file of Google's application default credentials.
const GoogleFileVariable = "GOOGLE_APPLICATION_CREDENTIALS"

// Google returns the signer of requests to Google Cloud. Without a file the library looks for
// gcloud's credentials, and then for those of the machine. Its tokens go to secrets.
func Google(file string, secrets *secret.Scrubber) remote.Signer {
	find := sync.OnceValues(func() (*google.Credentials, error) { return googleCredentials(file) })
	return func(request *http.Request, _ []byte) error {
		found, err := find()
		if err != nil {
			return fault.Bad("there are no credentials for Google Cloud: %w", err).
				WithHint("run gcloud auth application-default login, or set %s", GoogleFileVariable)
		}
		token, err := found.TokenSource.Token()
		if err != nil {
			return fault.Bad("Google Cloud gives no token for the credentials: %w", err)
		}
		secrets.Add(token.AccessToken)
		token.SetAuthHeader(request)
		return nil
	}
}

func googleCredentials(file string) (*google.Credentials, error) {
	const scope = "https://www.googleapis.com/auth/cloud-platform"
	// The credentials keep this context for every renewal, so it cannot be that of a call.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 30 * time.Second})
	if file == "" {
		return google.FindDefaultCredentials(ctx, scope)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.Bad("the file that %s names cannot be read: %w", GoogleFileVariable, err)
	}
	var kind struct {
		Type google.CredentialsType `json:"type"`
	}
	if json.Unmarshal(data, &kind) != nil {
		return nil, fault.Bad("%s is not the JSON file of a credential", file)
	}
	return google.CredentialsFromJSONWithType(ctx, data, kind.Type, scope)
}
