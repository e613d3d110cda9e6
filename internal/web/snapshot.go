package web

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// snapshot is the set as it was last read. Each part is read again when its files change.
type snapshot struct {
	set      *set.Set
	readable *access.Readable // the only cases whose text may reach a page
	queue    *label.Queue
	attempts *label.Attempts

	runs  *storedRuns
	tools []string // nil until a form needs them

	// These are by the case's id, and are worked out when a page first needs them.
	searchText func() map[string]string
	advice     func() map[string][]health.Advice // of all cases, also those that are not readable
	byBlindID  func() map[string]*set.Case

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
	if resultFiles := hashFiles(s.dir, set.ResultsDir); resultFiles != s.resultFiles {
		runs, err := result.NewStore(s.snapshot.set).All()
		if err != nil {
			return err
		}
		s.options.Queue.Stored, s.resultFiles = runs, resultFiles
	}
	return s.snapshot.refreshLabelsAndRuns(s.options.Queue, s.resultFiles)
}

func (s *Server) readCases(ctx context.Context, caseFiles filesHash) error {
	opened, err := set.Open(s.dir)
	if err != nil {
		return err
	}
	if s.snapshot == nil {
		s.inviteFirst(opened)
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
	s.snapshot = newSnapshot(opened, readable)
	s.snapshot.caseFiles = caseFiles
	return nil
}

func newSnapshot(s *set.Set, readable *access.Readable) *snapshot {
	sn := &snapshot{set: s, readable: readable}
	sn.searchText = sync.OnceValue(func() map[string]string {
		texts := map[string]string{}
		for _, c := range readable.Cases {
			texts[c.ID] = searchTextOf(c)
		}
		return texts
	})
	sn.advice = sync.OnceValue(func() map[string][]health.Advice {
		byCase := map[string][]health.Advice{}
		for _, advice := range health.AdviseAll(s) {
			byCase[advice.Case] = append(byCase[advice.Case], advice)
		}
		return byCase
	})
	sn.byBlindID = sync.OnceValue(func() map[string]*set.Case {
		cases := map[string]*set.Case{}
		for _, c := range readable.Cases {
			cases[blindID(c)] = c
		}
		return cases
	})
	return sn
}

func (sn *snapshot) refreshLabelsAndRuns(o label.QueueOptions, resultFiles filesHash) error {
	labelFiles := hashFiles(sn.set.Dir, set.LabelsDir)
	if resultFiles != sn.resultFiles {
		sn.runs, sn.tools = newStoredRuns(sn.set, o.Stored), nil
		queue, err := label.OpenQueue(sn.set, o)
		if err != nil {
			return err
		}
		sn.queue, sn.resultFiles = queue, resultFiles
	}
	if labelFiles != sn.labelFiles {
		sn.runs = newStoredRuns(sn.set, o.Stored)
		attempts, err := label.ReadAttempts(sn.set)
		if err != nil {
			return err
		}
		sn.attempts, sn.labelFiles = attempts, labelFiles
	}
	return sn.queue.Refresh()
}

// storedRuns lays labels over a set's runs, and reads its gates' decisions, when a page first needs them.
// It is safe for concurrent use.
type storedRuns struct {
	read  func() (*upkeep.Upkeep, error) // to be forked, and not used itself
	gates func() (gate.Decisions, error)
}

func newStoredRuns(s *set.Set, unlabelled []*result.Run) *storedRuns {
	read := sync.OnceValues(func() (*upkeep.Upkeep, error) {
		rs, err := records.Open(s)
		if err != nil {
			return nil, err
		}
		u := &upkeep.Upkeep{Records: rs, Set: s}
		for _, r := range unlabelled {
			r = r.ForLabels()
			rs.ApplyLabels(r)
			u.Runs = append(u.Runs, r)
		}
		return u, nil
	})
	return &storedRuns{read, sync.OnceValues(func() (gate.Decisions, error) {
		u, err := read()
		if err != nil {
			return nil, err
		}
		return gate.Standing(u.Records.Fork(), u.Runs)
	})}
}
