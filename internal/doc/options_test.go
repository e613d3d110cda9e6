package doc

import (
	"bytes"
	standard "encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

type name string

// everyField has a field for each way in which the two JSON libraries differ by default.
type everyField struct {
	Text     string            `json:"text"`
	Name     name              `json:"name,omitempty"`
	Count    int               `json:"count,omitempty"`
	Share    float64           `json:"share"`
	Flag     bool              `json:"flag,omitempty"`
	Pointer  *string           `json:"pointer,omitempty"`
	List     []string          `json:"list"`
	Mapping  map[string]string `json:"mapping"`
	Anything any               `json:"anything"`
	Bytes    []byte            `json:"bytes"`
	Wait     time.Duration     `json:"wait"`
	Own      JSON              `json:"own,omitempty"`
	Ordered  Map[string]       `json:"ordered,omitempty"`
}

func drawFields(t *rapid.T) everyField {
	pieces := []string{"a", "B", "é", "😀", "<", ">", "&", `"`, `\`, "/", "\n", "\b", "\x00", "\x7f"}
	pieces = append(pieces, "\u2028", "\u2029", "\ufffd", "\xff", "\xed\xa0\x80", `\u0041`)
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(parts []string) string {
		return strings.Join(parts, "")
	})
	keys := rapid.SampledFrom([]string{"", "a", "B", "<", "😀", "\uffee"})
	return everyField{
		Text:     text.Draw(t, "text"),
		Name:     name(text.Draw(t, "name")),
		Count:    rapid.IntRange(0, 1).Draw(t, "count"),
		Share:    rapid.Float64().Draw(t, "share"),
		Flag:     rapid.Bool().Draw(t, "flag"),
		Pointer:  rapid.Ptr(text, true).Draw(t, "pointer"),
		List:     rapid.SampledFrom([][]string{nil, {}, {"<"}}).Draw(t, "list"),
		Mapping:  rapid.OneOf(rapid.Just[map[string]string](nil), rapid.MapOf(keys, text)).Draw(t, "mapping"),
		Anything: []any{text.Draw(t, "anything"), nil, 1.5},
		Bytes:    rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"),
		Wait:     time.Second,
		Own:      `{"b":1.50,"a":["\u0041\ud800",` + Quote(text.Draw(t, "own")) + `,{},[]]}`,
		Ordered:  Map[string]{{Name: text.Draw(t, "key"), Value: text.Draw(t, "value")}},
	}
}

// Digests and stored files were first written with encoding/json, so its bytes are the expected ones.
func TestOptionsGiveTheBytesOfEncodingJSON(t *testing.T) {
	for seed := range 500 {
		v := rapid.Custom(drawFields).Example(seed)
		same := func(form string, got []byte, err error, want []byte) {
			if err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%s: got %q, %v; want %q", form, got, err, want)
			}
		}
		want, _ := standard.Marshal(v)
		got, err := json.Marshal(v, V1)
		same("V1", got, err, want)

		_ = (*jsontext.Value)(&want).Format(Lenient)
		compact, err := Marshal(v)
		same("Marshal", []byte(compact), err, want)

		var printed bytes.Buffer
		enc := standard.NewEncoder(&printed)
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		_ = enc.Encode(v)
		got, err = Indented(v)
		same("Indented", got, err, printed.Bytes())
	}
}

func TestV1ReadsKeysInAnyLetterCase(t *testing.T) {
	var got everyField
	err := json.Unmarshal([]byte(`{"TEXT":"first","Text":"a\ud800","co_unt":1}`), &got, V1)
	if err != nil || got.Text != "a\ufffd" || got.Count != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
