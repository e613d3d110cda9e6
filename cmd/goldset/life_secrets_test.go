package main

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/goldset/goldset/internal/set"
)

// secretOf is one word, so it survives escaping, wrapping and changes of case.
func secretOf(id string) string { return "zqx" + strings.TrimPrefix(id, "case-") + "xqz" }

var secretPattern = regexp.MustCompile(`zqx\d\dxqz`)

func notBase64(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '/'
}

// secretsIn returns the ids whose secret is in data: plainly, in base64 or in a zip file such as a workbook.
func secretsIn(data []byte, ids []string) []string {
	text := bytes.ToLower(data)
	for encoded := range bytes.FieldsFuncSeq(data, notBase64) {
		text, _ = base64.RawStdEncoding.AppendDecode(text, encoded[:len(encoded)/4*4])
	}
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		for _, file := range archive.File {
			content, _ := fs.ReadFile(archive, file.Name)
			text = append(text, content...)
		}
	}
	found := secretPattern.FindAllString(string(text), -1)
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !slices.Contains(found, secretOf(id)) })
}

// leaks says where the text of a case that is protected now can be read: in the
// output, or in the folder. It also reports an output that tells which of them failed.
func (l life) leaks(output string) (leaks []string) {
	l.t.Helper()
	protected := l.ids(set.Heldout, set.Sealed)
	if ids := secretsIn([]byte(output), protected); len(ids) > 0 {
		leaks = append(leaks, fmt.Sprintf("the output has the text of %q:\n%.2000s", ids, output))
	}
	named := slices.DeleteFunc(slices.Clone(protected), func(id string) bool { return !strings.Contains(output, id) })
	if len(l.failing) > 0 && slices.Contains(named, l.failing[len(l.failing)-1]) && len(named) <= len(l.failing) {
		leaks = append(leaks, fmt.Sprintf("the output singles out the failed %q:\n%.2000s", named, output))
	}
	header, err := set.ReadHeader(l.dir)
	if err != nil {
		l.t.Fatal(err)
	}
	// Until a set is locked, these are where protected cases and their trials belong.
	plain := []string{"heldout", "sealed", set.FilesDir, set.LocalDir}
	folder := os.DirFS(l.dir)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if top, _, _ := strings.Cut(name, "/"); err != nil || entry.IsDir() ||
			!header.Locks(set.Heldout) && slices.Contains(plain, top) {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if ids := secretsIn(append(data, name...), protected); len(ids) > 0 {
			leaks = append(leaks, fmt.Sprintf("%s has the text of %q", name, ids))
		}
		return err
	})
	if err != nil {
		l.t.Fatal(err)
	}
	return leaks
}

func TestLifeFindsAPlantedSecret(t *testing.T) {
	l := newLife(t)
	l.step(0, "split")
	l.step(0, "lock", "--recipient", l.recipient)
	secret := secretOf(l.ids(set.Heldout)[0])

	var workbook bytes.Buffer
	archive := zip.NewWriter(&workbook)
	sheet, _ := archive.Create("sheet.xml")
	fmt.Fprint(sheet, strings.Repeat(secret, 100))
	archive.Close()
	l.write(l.dir+"/sheet.xlsx", workbook.String())
	l.write(l.dir+"/.goldset/cache/plain", "Said "+secret)
	l.write(l.dir+"/results/encoded", base64.StdEncoding.EncodeToString([]byte("It said "+secret+" to me")))
	l.failing = l.ids(set.Heldout)[1:2]
	if leaks := l.leaks(strings.ToUpper(secret) + l.failing[0]); len(leaks) != 5 {
		t.Errorf("found %q, want a text, a failure and three files", leaks)
	}
}
