package matio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/text/transform"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
)

// windowBytes is how much text a stream parses at once: chunks for eight workers, whose entries take
// some tens of megabytes at most.
const windowBytes = 4 << 20

// streamFile is a file that is read a window at a time.
type streamFile struct {
	Options
	path   string
	size   int64
	window int // bytes
}

// eachWindow passes visit the file's text after so many lines, in runs of whole lines. Each run has a
// reader of its own, whose memory ends with it.
func (f streamFile) eachWindow(r reader, skipped int, visit func(reader, lines) error) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	w, err := f.newWindows(file)
	if err != nil {
		return err
	}
	for {
		l, err := w.next()
		if err != nil || len(l.rest) == 0 {
			return err
		}
		for l.number < skipped && len(l.rest) > 0 {
			l.next()
		}
		position, _ := file.Seek(0, io.SeekCurrent) // only for the progress
		err = r.Report("reading", float64(position)/float64(f.size))
		if err == nil && len(l.rest) > 0 {
			err = r.briefly(func(r reader) error { return visit(r, l) })
		}
		if errors.Is(err, errEnough) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// briefly does work of a small, fixed size with a reader whose memory ends with it.
func (r reader) briefly(work func(reader) error) error {
	j := job.New(context.Background(), eigenwalk.Settings{Workers: r.Options.Workers})
	defer j.End()
	return work(reader{j, r.Options})
}

// windows cuts a text into runs of whole lines.
type windows struct {
	from    io.Reader
	buffer  []byte
	rest    []byte // what the buffer holds past the last run
	number  int    // of the lines before it
	returns bool   // lines end in a carriage return alone
}

func (f streamFile) newWindows(file io.Reader) (*windows, error) {
	from, _ := unpacked(file)
	head, _ := from.Peek(1) // a fault comes back with the next read
	decoder, err := f.decoder(head)
	w := &windows{from: from, buffer: make([]byte, f.window)}
	if decoder != nil {
		w.from = transform.NewReader(from, decoder)
	}
	return w, err
}

// next returns the next run, which is empty at the text's end, and lasts until the next call.
func (w *windows) next() (lines, error) {
	size := copy(w.buffer, w.rest)
	var err error
	for size < len(w.buffer) && err == nil { // io.ReadFull would take a cut gzip stream for a short file
		var n int
		n, err = w.from.Read(w.buffer[size:])
		size += n
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return lines{}, err
	}
	text := w.buffer[:size]
	w.returns = w.returns || w.number == 0 && bytes.IndexByte(text, '\n') < 0
	if w.returns {
		copy(text, withLineFeeds(text))
	}
	end := size
	if err == nil {
		end = lastBreak(text)
		if end == 0 {
			return lines{}, noStream("a line of more than %d bytes", size)
		}
	}
	run := lines{rest: text[:end], number: w.number}
	w.rest = text[end:]
	w.number += bytes.Count(run.rest, []byte{'\n'})
	return run, nil
}

// lastBreak returns the end of the last whole line, or if that is inside a quoted field, of the last
// line before the field. It is 0 if there is no whole line.
func lastBreak(text []byte) int {
	end := bytes.LastIndexByte(text, '\n') + 1
	quotes := bytes.Count(text[:end], []byte{'"'})
	for at := end; at > 0; {
		if quotes%2 == 0 {
			return at
		}
		start := bytes.LastIndexByte(text[:at-1], '\n') + 1
		quotes -= bytes.Count(text[start:at], []byte{'"'})
		at = start
	}
	return end // a lone quote in the first line opens no field
}
