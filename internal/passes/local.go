package passes

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/disk"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Folders in the scratch folder. A job's is named by its graph and request, once the graph has been read.
const readingPrefix, jobPrefix, lockSuffix = "eigenwalk-reading-", "eigenwalk-job-", ".lock"

// Run drives a job on this machine, in a folder of its own under scratch. If it is cancelled or killed, or the disk
// fails, the folder stays, and the same call goes on from the last finished step.
func Run(
	ctx context.Context,
	settings eigenwalk.Settings,
	scratch string,
	w csr.Source,
	r Request,
) (*spectrum.Stored, error) {
	j := job.New(ctx, settings)
	defer j.End()
	r.Seed = settings.Seed
	own, resumed, err := claimFolder(j, scratch, w, r)
	if err != nil {
		return nil, err
	}
	result, err := drive(ctx, settings, store.Folder(own.path))
	_, diskFailed := errors.AsType[*StoreError](err)
	switch {
	case err == nil:
		result.Scale.Resumed = resumed
		result.Workers = settings.Workers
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
	err := os.RemoveAll(f.path)
	f.unlock()
	_ = os.Remove(f.path + lockSuffix) // another run may have it by now
	return err
}

// claimFolder reads the graph, and returns the folder of its job: an earlier run's if there is one.
func claimFolder(j *job.Job, scratch string, w csr.Source, r Request) (own *folder, resumed bool, err error) {
	if scratch == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, false, fmt.Errorf("there is no scratch folder: %w", err)
		}
		scratch = filepath.Join(cache, "eigenwalk")
	}
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, false, err
	}
	removeUnread(scratch)
	reading, err := lockFolder(filepath.Join(scratch, readingPrefix+rand.Text()))
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = reading.remove() }()
	if err := os.Mkdir(reading.path, 0o700); err != nil {
		return nil, false, err
	}
	m, err := prepare(j, store.Folder(reading.path), w, r)
	if err != nil {
		return nil, false, err
	}
	identity := sha256.Sum256(fmt.Appendf(nil, "%#v", m))
	own, err = lockFolder(filepath.Join(scratch, fmt.Sprintf("%s%x", jobPrefix, identity[:12])))
	if err != nil {
		return nil, false, err
	}
	if _, err := os.Stat(filepath.Join(own.path, manifestName)); err == nil {
		return own, true, nil
	}
	err = disk.Check(scratch, m.diskBytes(m.Graph)-streamed.EntryBytes*float64(m.Graph.Entries))
	if err == nil {
		err = cmp.Or(os.RemoveAll(own.path), os.Rename(reading.path, own.path))
	}
	if err != nil {
		_ = own.remove()
	}
	return own, false, err
}

// removeUnread removes what runs left that were killed while they read their graphs.
func removeUnread(scratch string) {
	entries, _ := os.ReadDir(scratch)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), readingPrefix) {
			continue
		}
		if left, err := lockFolder(filepath.Join(scratch, entry.Name())); err == nil {
			_ = left.remove()
		}
	}
}

// drive runs one pass after another, with as many steps side by side as memory allows.
func drive(ctx context.Context, settings eigenwalk.Settings, s Store) (*spectrum.Stored, error) {
	j := job.New(ctx, settings)
	defer j.End()
	for number := 0; ; number++ {
		coordinating := j.Quiet()
		if number == 0 { // cutting the graph takes as long as a few passes
			coordinating = j
		}
		pass, err := Advance(coordinating, s, number)
		if err != nil {
			return nil, err
		}
		if pass.Done {
			return Result(j, s)
		}
		var done atomic.Int64
		err = j.Share(slices.Repeat([]float64{pass.StepBytes}, pass.Parts), func(part int, own *job.Job) error {
			if err := Step(own, s, pass, part); err != nil {
				return err
			}
			return j.Report(pass.Progress(int(done.Add(1))))
		})
		if err != nil {
			return nil, err
		}
	}
}

// Progress describes a pass in which so many steps are done, and says how far the whole job then is.
func (p Pass) Progress(done int) (stage string, fraction float64) {
	stage = fmt.Sprintf("pass %d of about %d: %s, part %d of %d", p.Number+1, p.Expected, p.Name, done, p.Parts)
	return stage, (float64(p.Number) + float64(done)/float64(p.Parts)) / float64(p.Expected)
}
