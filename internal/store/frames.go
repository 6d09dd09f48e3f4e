package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"unsafe"

	"github.com/eigenwalk/eigenwalk/internal/mem"
)

// An object is a run of frames: a length, the payload's checksum, a checksum of those two, and the payload. Each
// checksum goes on from the last, and the first from the object's name, so no frame passes in another's place.
const headerBytes = 16

// pieceBytes is the most that is moved between two looks at the context.
const pieceBytes = 16 << 20

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

// Writer writes an object. It keeps its first error.
type Writer struct {
	*Client
	to  *bufio.Writer
	sum uint32
	err error
}

func (w *Writer) frame(payload []byte) {
	header := binary.LittleEndian.AppendUint64(nil, uint64(len(payload)))
	header = binary.LittleEndian.AppendUint32(header, checksum(0, payload))
	w.sum = checksum(w.sum, header)
	w.write(binary.LittleEndian.AppendUint32(header, w.sum))
	w.write(payload)
}

func (w *Writer) write(data []byte) {
	for lo := 0; lo < len(data) && w.err == nil; lo += pieceBytes {
		if w.err = w.ctx.Err(); w.err == nil {
			_, w.err = w.to.Write(data[lo:min(lo+pieceBytes, len(data))])
		}
	}
	w.Written.Add(int64(len(data)))
}

// Value writes the exported fields of a small value.
func (w *Writer) Value(value any) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil && w.err == nil {
		w.err = err
	}
	w.frame(encoded.Bytes())
}

// Write writes an array that holds no pointers, in this machine's byte order.
func Write[T any](w *Writer, x []T) { w.frame(mem.Bytes(x)) }

// Reader reads an object. It keeps its first error, and then returns nothing.
type Reader struct {
	*Client
	name    string
	from    io.ReadCloser
	sum     uint32
	missing bool
	err     error
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Close returns the first error.
func (r *Reader) Close() error {
	if r.from != nil {
		_ = r.from.Close() // all that was read has been checked
	}
	return r.err
}

// Value reads what Writer.Value wrote, into a pointer.
func (r *Reader) Value(value any) {
	encoded := Read[byte](r, nil, nil)
	if r.err != nil {
		return
	}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(value); err != nil {
		r.err = corrupt(r.name, err.Error())
	}
}

// Read reads an array: into the storage of reuse if it fits, and else into an arena.
func Read[T any](r *Reader, in *mem.Arena, reuse []T) []T {
	var header [headerBytes]byte
	r.fill(header[:])
	r.sum = checksum(r.sum, header[:12])
	r.verify(r.sum, header[12:])
	if r.err != nil {
		return nil
	}
	var one T
	count := int(binary.LittleEndian.Uint64(header[:]) / uint64(unsafe.Sizeof(one)))
	if count > cap(reuse) {
		mem.Release(in, reuse)
		reuse = mem.Make[T](in, count)
	}
	x := reuse[:count]
	r.fill(mem.Bytes(x))
	r.verify(checksum(0, mem.Bytes(x)), header[8:])
	if r.err != nil {
		return nil
	}
	return x
}

func (r *Reader) verify(sum uint32, stored []byte) {
	if r.err == nil && sum != binary.LittleEndian.Uint32(stored) {
		r.err = corrupt(r.name, "its checksum does not match")
	}
}

// fill is io.ReadFull, but tells an object that ends early from a connection that does.
func (r *Reader) fill(data []byte) {
	for len(data) > 0 && r.err == nil {
		n, err := r.from.Read(data[:min(pieceBytes, len(data))])
		data = data[n:]
		r.Read.Add(int64(n))
		switch {
		case err == nil || len(data) == 0:
			r.err = r.ctx.Err()
		case errors.Is(err, io.EOF):
			r.err = corrupt(r.name, "it ends early")
		default:
			r.err = r.failure(r.name, err)
		}
	}
}
