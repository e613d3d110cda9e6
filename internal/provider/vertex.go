package provider

import (
	"net/url"
	"strings"
)

// Vertex says where on Google Cloud's Vertex AI a model is called.
type Vertex struct {
	Project  string `json:"project,omitempty"`
	Location string `json:"location,omitempty"`
}

func (v *Vertex) access(baseURLEnv string) Access {
	host := v.Location + "-aiplatform.googleapis.com"
	switch v.Location {
	case "global":
		host = "aiplatform.googleapis.com"
	case "us", "eu":
		host = "aiplatform." + v.Location + ".rep.googleapis.com"
	}
	access := Bearer("https://"+host, baseURLEnv)
	access.Cloud = Google
	return access
}

// modelPath takes a bare name, or the end of a resource's name, such as endpoints/123 for a tuned model.
func (v *Vertex) modelPath(publisher, model string) string {
	if !strings.Contains(model, "/") {
		model = "models/" + model
	}
	if strings.HasPrefix(model, "models/") {
		model = "publishers/" + publisher + "/" + model
	}
	if !strings.HasPrefix(model, "projects/") {
		model = "projects/" + v.Project + "/locations/" + v.Location + "/" + model
	}
	return "/" + escapePath(model)
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }
