package importer_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// writeLog writes traffic in which each of eight intents is half as common as the one before.
func writeLog(b *testing.B, size int) string {
	path := filepath.Join(b.TempDir(), "log.jsonl")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("my the card order refund parcel late lost why when can you please help " +
		"change cancel address price twice account")
	for written := 0; written < size; {
		var question strings.Builder
		for range 8 + random.IntN(20) {
			question.WriteString(words[random.IntN(len(words))] + " ")
		}
		n, _ := fmt.Fprintf(w, `{"timestamp":"2026-03-23T09:30:00Z","trace_id":"%016x","intent":"intent-%d",`+
			`"request":{"text":"%s?"},"response":{"text":"%s"}}`+"\n",
			random.Uint64(), min(7, int(random.ExpFloat64()/0.693)), &question,
			strings.Repeat("We are sorry to hear that. ", 25))
		written += n
	}
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkSampleLog samples logs of two sizes; the larger has GOLDSET_LOG_MB megabytes.
// peak-MB is all the memory that the process has had from the system.
func BenchmarkSampleLog(b *testing.B) {
	largest, err := strconv.Atoi(cmp.Or(os.Getenv("GOLDSET_LOG_MB"), "100"))
	if err != nil {
		b.Fatal(err)
	}
	for _, megabytes := range []int{largest / 10, largest} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			src, err := exchange.Open(writeLog(b, megabytes*1e6), nil,
				exchange.Options{Map: []exchange.Assignment{{Field: "input", Value: "request.text"}}})
			if err != nil {
				b.Fatal(err)
			}
			defer src.Close()
			b.SetBytes(int64(megabytes) * 1e6)
			for b.Loop() {
				o := importer.Options{ImportOptions: curate.ImportOptions{Drawer: set.Inbox, Redact: true}, Sample: 40}
				report, err := importer.Cases(b.Context(), testkit.Tree(b, importHeader), []*exchange.Source{src}, o)
				if err != nil || report.Imported != 8*40 {
					b.Fatalf("%+v, %v", report, err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
