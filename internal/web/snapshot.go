package web

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/set"
)

// snapshot is the set as it was last read. Each part is read again when its files change.
type snapshot struct {
	set      *set.Set
	readable *access.Readable // the only cases whose text may reach a page
	queue    *label.Queue
	attempts *label.Attempts

	upkeep     *upkeep.Upkeep // the stored runs; nil until a page needs them
	searchText []string       // of each readable case; nil until someone searches

	caseFiles, resultFiles, labelFiles filesHash
}

// filesHash changes whenever one of some files does. Zero stands for "read them again".
type filesHash uint64

func hashFiles(dir string, names ...string) filesHash {
	hash := fnv.New64a()
	for _, name := range names {
		_ = fs.WalkDir(os.DirFS(dir), name, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(filepath.Join(dir, path)); err == nil && !info.IsDir() {
				fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return filesHash(hash.Sum64())
}

// refresh brings the snapshot up to date. It hashes files before it reads them,
// so that an edit in between is seen next time.
func (s *Server) refresh(ctx context.Context) error {
	caseFiles := hashFiles(s.dir, set.HeaderFile, set.FilesDir,
		string(set.Inbox), string(set.Dev), string(set.Heldout), string(set.Sealed))
	if s.snapshot == nil || s.snapshot.caseFiles != caseFiles {
		if err := s.readCases(ctx, caseFiles); err != nil {
			return err
		}
	}
	return s.snapshot.refreshLabelsAndRuns(s.options.Queue)
}

func (s *Server) readCases(ctx context.Context, caseFiles filesHash) error {
	opened, err := set.Open(s.dir)
	if err != nil {
		return err
	}
	if s.people == nil {
		s.invite(opened)
	}
	readable, warnings, err := s.reader.Open(ctx, opened)
	if err != nil {
		opened.Close()
		return err
	}
	s.options.Warn(warnings...)
	if s.snapshot != nil {
		s.snapshot.set.Close()
	}
	s.snapshot = &snapshot{set: opened, readable: readable, caseFiles: caseFiles}
	return nil
}

func (sn *snapshot) refreshLabelsAndRuns(o label.QueueOptions) (err error) {
	labelFiles := hashFiles(sn.set.Dir, set.LabelsDir)
	resultFiles := hashFiles(sn.set.Dir, set.ResultsDir)
	if resultFiles != sn.resultFiles {
		sn.upkeep = nil
		queue, err := label.OpenQueue(sn.set, o)
		if err != nil {
			return err
		}
		sn.queue, sn.resultFiles = queue, resultFiles
	}
	if labelFiles != sn.labelFiles {
		sn.upkeep = nil
		attempts, err := label.ReadAttempts(sn.set)
		if err != nil {
			return err
		}
		sn.attempts, sn.labelFiles = attempts, labelFiles
	}
	return sn.queue.Refresh()
}

// readRuns fills in upkeep, if that is still to do.
func (sn *snapshot) readRuns() error {
	if sn.upkeep != nil {
		return nil
	}
	rs, err := records.Open(sn.set)
	if err != nil {
		return err
	}
	sn.upkeep, err = upkeep.Open(rs)
	return err
}
