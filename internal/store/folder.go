package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder is a Store for one process. It does not wait for the disk: a killed process loses nothing that it had
// stored, and after a loss of power the checksums show what is gone.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Put implements [Store].
func (f Folder) Put(_ context.Context, name string, write func(io.Writer) error) error {
	partial := f.path(name + ".partial")
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	err = write(file)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(partial)
		return err
	}
	return os.Rename(partial, f.path(name))
}

// Open implements [Store].
func (f Folder) Open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(f.path(name))
}

// Remove implements [Store].
func (f Folder) Remove(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
