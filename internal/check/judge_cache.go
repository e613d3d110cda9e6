package check

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// CacheDir is the folder, in a set's local one, that holds the judges' verdicts: one
// JSONL file for each judge. Any line may be a set.Envelope, and any may be lost.
const CacheDir = "cache"

type cacheRecord struct {
	Key set.Digest `json:"key"`
	judgement
}

// verdictCache is one judge's file. A key says nothing of the case's id or drawer,
// so a verdict is found again after the case has moved.
type verdictCache struct {
	set  *set.Set
	name string

	mu         sync.Mutex
	judgements map[set.Digest]judgement
	read       int64 // how much of the file is in judgements
	writeErr   error
}

func newVerdictCache(s *set.Set, judge set.Digest) *verdictCache {
	return &verdictCache{set: s, name: "judge-" + judge.Short() + ".jsonl", judgements: map[set.Digest]judgement{}}
}

func (c *verdictCache) get(key set.Digest) (judgement, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.judgements[key]; !ok {
		c.readNewLines()
	}
	r, ok := c.judgements[key]
	return r, ok
}

// readNewLines reads the whole lines that any process has added since the last time.
func (c *verdictCache) readNewLines() {
	file, err := os.Open(c.set.Path(set.LocalDir, CacheDir, c.name))
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := file.Seek(c.read, io.SeekStart); err != nil {
		return
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		c.read += int64(len(line))
		if record, ok := c.decode(line); ok {
			c.judgements[record.Key] = record.judgement
		}
	}
}

func (c *verdictCache) decode(line []byte) (record cacheRecord, ok bool) {
	var envelope set.Envelope
	if json.Unmarshal(line, &envelope, doc.V1) == nil && envelope.Age != nil {
		line, _ = c.set.Vault().Open(envelope.Age)
	}
	return record, json.Unmarshal(line, &record, doc.V1) == nil && record.Key != ""
}

func (c *verdictCache) put(key set.Digest, r judgement, locked bool) {
	err := c.append(cacheRecord{key, r}, locked)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.judgements[key] = r
	c.writeErr = cmp.Or(c.writeErr, err)
}

func (c *verdictCache) append(record cacheRecord, locked bool) error {
	line, err := c.encode(record, locked)
	if err != nil {
		return err
	}
	path, err := c.set.PrepareLocal(CacheDir, c.name)
	if err != nil {
		return err
	}
	unlock, err := disk.Lock(path + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func (c *verdictCache) encode(record cacheRecord, locked bool) ([]byte, error) {
	line, err := json.Marshal(record, doc.V1)
	if err != nil || !locked {
		return line, err
	}
	envelope, err := c.set.Vault().Wrap(line)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope, doc.V1)
}

func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}

func (c *verdictCache) err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.writeErr != nil {
		return fmt.Errorf("some of the judge's verdicts could not be cached: %w", c.writeErr)
	}
	return nil
}

// ReencryptCache converts the judges' cached verdicts, with the reencrypter's transaction.
// A verdict does not say which case it is of, so all the plain ones are encrypted or none.
func ReencryptCache(r *set.Reencrypter, encryptPlain bool) error {
	names, err := r.Files(path.Join(set.LocalDir, CacheDir), ".jsonl")
	for i := 0; i < len(names) && err == nil; i++ {
		err = r.Lines(names[i], func([]byte) bool { return encryptPlain })
	}
	return err
}
