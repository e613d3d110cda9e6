package mcp

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
)

// Result is what came of a call.
type Result struct {
	Told   doc.JSON         // to the model: the text, or else the structured result
	Kept   doc.JSON         // with the trial: the structured result, or else the text
	Images []provider.Media // the text names each by its type and size
	Failed bool             // Told and Kept are the error's text
}

func failed(text string) Result {
	quoted := doc.Quote(cmp.Or(text, "the tool failed"))
	return Result{Told: quoted, Kept: quoted, Failed: true}
}

func readResult(result *sdk.CallToolResult) Result {
	var r Result
	var lines []string
	for _, content := range result.Content {
		lines = append(lines, r.read(content))
	}
	text := strings.Join(lines, "\n")
	structured := jsonOf(result.StructuredContent)
	if result.IsError {
		return failed(cmp.Or(text, string(structured)))
	}
	// The SDK reads numbers as floats, so the text is the better copy of the same value.
	var inText any
	isJSON := json.Unmarshal([]byte(text), &inText) == nil
	if structured != "" && isJSON && reflect.DeepEqual(inText, result.StructuredContent) {
		if exact, err := doc.ParseReplyJSON([]byte(text)); err == nil {
			structured = exact.JSON()
		}
	}
	r.Told = doc.Quote(text)
	r.Kept = cmp.Or(structured, r.Told)
	if text == "" {
		r.Told = r.Kept
	}
	return r
}

// read returns a part of a result as text, and keeps an image.
func (r *Result) read(content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ImageContent:
		return r.attach(c.MIMEType, c.Data)
	case *sdk.AudioContent:
		return r.attach(c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[resource %s] %s %s", c.URI, c.Name, c.Description))
	case *sdk.EmbeddedResource:
		if c.Resource != nil && c.Resource.Blob != nil {
			return r.attach(c.Resource.MIMEType, c.Resource.Blob)
		}
		if c.Resource != nil {
			return c.Resource.Text
		}
	}
	return "[content of an unknown kind]"
}

// attach goes by the content, since providers refuse a JPEG that is called a PNG.
func (r *Result) attach(declared string, data []byte) string {
	kind := http.DetectContentType(data)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return fmt.Sprintf("[%s of %d bytes, not shown]", cmp.Or(declared, "a file"), len(data))
	}
	r.Images = append(r.Images, provider.Media{Name: "image", Type: kind, Data: data})
	return fmt.Sprintf("[%s of %d bytes]", kind, len(data))
}

// jsonOf writes a value that the SDK has read, with its keys sorted; "" for nil.
func jsonOf(value any) doc.JSON {
	if value == nil {
		return ""
	}
	data, _ := json.Marshal(value, json.Deterministic(true)) // it came from JSON
	n, err := doc.ParseReplyJSON(data)
	if err != nil {
		return doc.Quote(string(data))
	}
	return n.JSON()
}
