// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Check reports whether Write could create path, without touching any file there.
func Check(path string) error {
	f, _, err := create(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

// Write gives path the content that fill writes. After an error, a cancellation or a crash, any
// earlier file is as it was.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	f, target, err := create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(interruptible{ctx, f}, 1<<20)
	if err = fill(buffered); err == nil {
		// Syncing cannot be interrupted, so a cancellation removes the file under it.
		keep := context.AfterFunc(ctx, func() { _ = os.Remove(f.Name()) })
		if err = errors.Join(buffered.Flush(), f.Sync()); !keep() {
			err = ctx.Err()
		}
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), target)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first error is the one to report
		return failure(path, err)
	}
	return nil
}

// create opens a temporary file beside the target: path, or what it links to.
func create(path string) (f *os.File, target string, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		target = path
	}
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(target); err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return nil, "", failure(path, errors.New("it is not a regular file"))
		}
	}
	f, err = os.OpenFile(filepath.Join(filepath.Dir(target), ".eigenwalk-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, "", failure(path, err)
	}
	return f, target, nil
}

// failure names the caller's path rather than the temporary one.
func failure(path string, err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// interruptible writes in pieces, until its context ends.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (w interruptible) Write(p []byte) (done int, err error) {
	const piece = 16 << 20
	for done < len(p) && err == nil {
		if err = w.ctx.Err(); err == nil {
			var n int
			n, err = w.w.Write(p[done:min(len(p), done+piece)])
			done += n
		}
	}
	return done, err
}
