package cluster

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"testing"
)

func TestAFolderStoresAllOrNothing(t *testing.T) {
	ctx := t.Context()
	bucket, err := OpenBucket(ctx, "file:///"+filepath.ToSlash(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	put := func(f folder, text string, failure error) error {
		return f.Put(ctx, "part", func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		})
	}
	own, neighbour := folder{bucket, "a"}, folder{bucket, "ab"}
	if err := errors.Join(put(own, "old", nil), put(neighbour, "theirs", nil)); err != nil {
		t.Fatal(err)
	}
	if err := put(own, "half", io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failed write: %v", err)
	}
	if data, err := bucket.blobs.ReadAll(ctx, own.key("part")); string(data) != "old" {
		t.Errorf("after a failed write it has %q: %v", data, err)
	}
	if err := errors.Join(own.clear(ctx), own.Remove(ctx, "part")); err != nil {
		t.Error(err)
	}
	if _, err := own.Open(ctx, "part"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a cleared part: %v", err)
	}
	if data, err := bucket.blobs.ReadAll(ctx, neighbour.key("part")); string(data) != "theirs" {
		t.Errorf("the next folder has %q: %v", data, err)
	}
	if _, err := OpenBucket(ctx, "parts"); err == nil {
		t.Error("a bare path was opened")
	}
}
