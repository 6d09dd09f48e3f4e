// Package scratch gives a job on one machine a folder of its own, which the same job finds again after a crash.
package scratch

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/eigenwalk/eigenwalk/internal/disk"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Folders under the root. A job's is named by its input and options, once the input has been read.
const readingPrefix, jobPrefix, lockSuffix = "eigenwalk-reading-", "eigenwalk-job-", ".lock"

// Job is work in two stages.
type Job struct {
	// Read copies the input into a store. It returns a value that identifies the job, and the room that the work
	// needs beyond that copy.
	Read func(store.Store) (identity any, bytes float64, err error)
	// Work goes on from whatever the store holds.
	Work func(store.Store) (*spectrum.Stored, error)
}

// Run runs a job under a root folder; by default, one in the user's cache. If the job is cancelled or killed, or the
// disk fails, its folder stays for the next run. Closing the result removes it.
func (j Job) Run(ctx context.Context, root string) (*spectrum.Stored, error) {
	if root == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no scratch folder: %w", err)
		}
		root = filepath.Join(cache, "eigenwalk")
	}
	own, resumed, err := j.claim(root)
	if err != nil {
		return nil, err
	}
	result, err := j.Work(store.Folder(own.path))
	_, diskFailed := errors.AsType[*store.Error](err)
	switch {
	case err == nil:
		result.Scale.Resumed = resumed
		result.Close = own.remove
		return result, nil
	case diskFailed || ctx.Err() != nil:
		own.unlock()
	default:
		_ = own.remove() // the same error would come again
	}
	return nil, err
}

// folder is one that this call has to itself.
type folder struct {
	path string
	lock *os.File
}

func lockFolder(path string) (*folder, error) {
	lock, err := disk.Lock(path + lockSuffix)
	return &folder{path, lock}, err
}

func (f *folder) unlock() { _ = f.lock.Close() }

func (f *folder) remove() error {
	// Under its new name, what a crash leaves of the folder is not taken for a job.
	doomed := filepath.Join(filepath.Dir(f.path), readingPrefix+rand.Text())
	if err := os.Rename(f.path, doomed); err != nil {
		doomed = f.path
	}
	err := os.RemoveAll(doomed)
	f.unlock()
	_ = os.Remove(f.path + lockSuffix) // another run may have it by now
	return err
}

// claim reads the input, and returns the folder of its job: an earlier run's if there is one.
func (j Job) claim(root string) (own *folder, resumed bool, err error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, false, err
	}
	removeUnread(root)
	reading, err := lockFolder(filepath.Join(root, readingPrefix+rand.Text()))
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = reading.remove() }()
	if err := os.Mkdir(reading.path, 0o700); err != nil {
		return nil, false, err
	}
	identity, bytes, err := j.Read(store.Folder(reading.path))
	if err != nil {
		return nil, false, err
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%#v", identity))
	own, err = lockFolder(filepath.Join(root, fmt.Sprintf("%s%x", jobPrefix, hash[:12])))
	if err != nil {
		return nil, false, err
	}
	if _, err := os.Stat(own.path); err == nil {
		return own, true, nil
	}
	err = disk.Check(root, bytes)
	if err == nil {
		err = os.Rename(reading.path, own.path)
	}
	if err != nil {
		_ = own.remove()
	}
	return own, false, err
}

// removeUnread removes what runs left that were killed while they read their graphs.
func removeUnread(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), readingPrefix) {
			continue
		}
		if left, err := lockFolder(filepath.Join(root, entry.Name())); err == nil {
			_ = left.remove()
		}
	}
}
