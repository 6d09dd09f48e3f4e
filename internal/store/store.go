// Package store keeps arrays and small values under names, and checks them when they are read.
package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"
)

// Store is a folder or a bucket.
type Store interface {
	// Put stores all that write writes, or nothing.
	Put(ctx context.Context, name string, write func(io.Writer) error) error
	// Open returns fs.ErrNotExist for a name that is not there.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Remove does nothing for a name that is not there.
	Remove(ctx context.Context, name string) error
}

// ErrCorrupt is for an object that is missing, or is not what was stored.
var ErrCorrupt = errors.New("is corrupt")

// Error is a failure of the Store itself, which may pass.
type Error struct {
	Name string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("the stored object %s: %v", e.Name, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

func corrupt(name, how string) error {
	return fmt.Errorf("the stored object %s %w: %s", name, ErrCorrupt, how)
}

// Client is one step's use of a store. It counts the bytes that it moves, and is safe for concurrent use.
type Client struct {
	ctx   context.Context
	store Store

	Written, Read atomic.Int64
}

// New returns a client that stops when its context ends.
func New(ctx context.Context, s Store) *Client { return &Client{ctx: ctx, store: s} }

// failure blames the store for an error, unless the context has ended.
func (c *Client) failure(name string, err error) error {
	if err == nil {
		return nil
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	return &Error{name, err}
}

// Put stores what fill writes.
func (c *Client) Put(name string, fill func(*Writer)) error {
	const bufferBytes = 1 << 18
	return c.failure(name, c.store.Put(c.ctx, name, func(to io.Writer) error {
		w := &Writer{Client: c, to: bufio.NewWriterSize(to, bufferBytes), sum: checksum(0, []byte(name))}
		fill(w)
		if w.err != nil {
			return w.err
		}
		return w.to.Flush()
	}))
}

// Open opens an object that must be there. Any failure is the reader's error.
func (c *Client) Open(name string) *Reader {
	r := &Reader{Client: c, name: name, sum: checksum(0, []byte(name))}
	from, err := c.store.Open(c.ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.missing = true
		r.err = corrupt(name, "it is missing")
	case err != nil:
		r.err = c.failure(name, err)
	default:
		r.from = from
	}
	return r
}

// Save stores one value.
func (c *Client) Save(name string, value any) error {
	return c.Put(name, func(w *Writer) { w.Value(value) })
}

// Load reads what Save stored.
func (c *Client) Load(name string, value any) error {
	r := c.Open(name)
	r.Value(value)
	return r.Close()
}

// Find is Load for an object that need not be there.
func (c *Client) Find(name string, value any) (found bool, err error) {
	r := c.Open(name)
	if r.missing {
		return false, nil
	}
	r.Value(value)
	return true, r.Close()
}

// Remove removes some objects.
func (c *Client) Remove(names ...string) error {
	for _, name := range names {
		if err := c.store.Remove(c.ctx, name); err != nil {
			return c.failure(name, err)
		}
	}
	return nil
}
