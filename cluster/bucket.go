package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

// Bucket holds the parts of builds, each in a folder of its own. Every machine must see the same one.
type Bucket struct {
	blobs *blob.Bucket
	root  string // its directory, if it is one
}

// OpenBucket opens a file:// or s3:// address, as package gocloud.dev/blob reads them. A directory is
// created if it is missing.
func OpenBucket(ctx context.Context, address string) (*Bucket, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	b := new(Bucket)
	switch u.Scheme {
	case fileblob.Scheme:
		// A shared mount is not that of the temporary files, and the parts have checksums of their own.
		options := fileblob.Options{CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite}
		b.blobs, err = (&fileblob.URLOpener{Options: options}).OpenBucketURL(ctx, u)
		b.root = filepath.FromSlash(u.Path)
		if u.Host == "." {
			b.root = filepath.Join(".", b.root)
		}
	case s3blob.Scheme:
		// By default the client logs a line for each object that a server sends with no checksum.
		const validation = "response_checksum_validation"
		query := u.Query()
		query.Set(validation, cmp.Or(query.Get(validation), "when_required"))
		u.RawQuery = query.Encode()
		b.blobs, err = blob.OpenBucket(ctx, u.String())
	default:
		err = errors.New("it must be like file:///shared/folder or s3://name")
	}
	if err != nil {
		return nil, fmt.Errorf("the bucket %s: %w", u.Redacted(), err)
	}
	return b, nil
}

// Close releases the bucket.
func (b *Bucket) Close() error { return b.blobs.Close() }

// folder is one build's store.
type folder struct {
	*Bucket
	name string
}

func (f folder) key(name string) string { return f.name + "/" + name }

func (f folder) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	w, err := f.blobs.NewWriter(ctx, f.key(name), &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return err
	}
	if err := write(w); err != nil {
		abort()
		_ = w.Close() // which only reports the abort
		return err
	}
	return w.Close()
}

func (f folder) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	r, err := f.blobs.NewReader(ctx, f.key(name), nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fs.ErrNotExist
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f folder) Remove(ctx context.Context, name string) error { return f.delete(ctx, f.key(name)) }

func (f folder) delete(ctx context.Context, key string) error {
	if err := f.blobs.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// clear removes the folder.
func (f folder) clear(ctx context.Context) error {
	objects := f.blobs.List(&blob.ListOptions{Prefix: f.key("")})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = f.delete(ctx, object.Key)
		}
		if err != nil {
			return fmt.Errorf("clearing the folder %s: %w", f.name, err)
		}
	}
	if f.root != "" {
		_ = os.Remove(filepath.Join(f.root, f.name)) // a bucket has no call for an empty directory, which does no harm
	}
	return nil
}
