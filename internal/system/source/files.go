package source

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
)

// Generated reports whether a path is of the kind that tools write, or that
// differs between machines, whether or not git is told to ignore it.
func Generated(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		switch part {
		case ".git", set.LocalDir, ".env", ".venv", "venv", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store":
			return true
		}
	}
	return slices.Contains([]string{".pyc", ".log"}, path.Ext(name))
}

// isCode reports whether a file that git does not track counts as part of a
// program. Most others are logs and reports, which a run itself writes.
func isCode(name string) bool {
	const endings = " .py .ipynb .js .mjs .cjs .jsx .ts .mts .tsx .go .mod .rb .php .java .kt .scala .cs .rs .c .cc .cpp .h .swift .ex .exs" +
		" .r .jl .lua .pl .awk .sh .bash .ps1 .bat .cmd .sql .yaml .yml .toml .ini .cfg .j2 .jinja .jinja2 .tmpl .hbs .mustache "
	name = strings.ToLower(name)
	return !Generated(name) && (strings.Contains(endings, " "+path.Ext(name)+" ") || strings.Contains(name, "prompt"))
}

// FileDigest identifies a file's content with any kind of line break, or is ""
// if there is no such file. A file too large to be code is known by its size.
func FileDigest(file string) set.Digest {
	const largest = 256 << 20
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() > largest {
		return set.SumJSON(info.Size())
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return set.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
}
