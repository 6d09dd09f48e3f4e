// Package disk asks the file system for its free space, and for locks that end with their process.
package disk

import (
	"errors"
	"fmt"
	"os"

	"github.com/eigenwalk/eigenwalk"
)

// ErrLocked says that another call or process holds a lock.
var ErrLocked = errors.New("another run is using it")

// Check returns a DiskError if a folder's file system has fewer than so many bytes free.
func Check(folder string, bytes float64) error {
	free, err := freeBytes(folder)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	if bytes > float64(free) {
		return &eigenwalk.DiskError{Path: folder, Needed: int64(bytes), Free: free}
	}
	return nil
}

// Lock creates a file, and holds it until it is closed.
func Lock(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lock(f); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}
