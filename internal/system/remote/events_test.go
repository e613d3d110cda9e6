package remote

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEventsAreTheSameHoweverTheirBytesArrive(t *testing.T) {
	const stream = "data: a\n\n\n: ping\n\nevent: e\ndata: b\n\ndata: c\ndata: d\n\n" +
		"data:f\nevent: g\n\ndata: \n\nevent: h\n\n"
	const want = `""="a" "e"="b" ""="c\nd" "g"="f" ""="" "h"="" `
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		text := byteOrderMark + strings.ReplaceAll(stream, "\n", lineEnd)
		bodies := []io.Reader{iotest.OneByteReader(strings.NewReader(text))}
		for at := range len(text) {
			bodies = append(bodies, io.MultiReader(strings.NewReader(text[:at]), strings.NewReader(text[at:])))
		}
		for i, body := range bodies {
			got := ""
			err := (&Events{framing: serverSentEvents, body: body, limit: 1 << 20}).Each(func(e Event) (bool, error) {
				got += fmt.Sprintf("%q=%q ", e.Name, e.Data)
				return false, nil
			})
			if err != nil || got != want {
				t.Errorf("line end %q, body %d: got %s, %v; want %s", lineEnd, i, got, err, want)
			}
		}
	}
}
