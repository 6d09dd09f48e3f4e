package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graphfile"
)

// explain words an error of the library for the command's user: with the file's names for the
// vertices, and the flags of that command that would help.
func (s *session) explain(err error, command string) string {
	text := err.Error()
	if _, ok := errors.AsType[*eigenwalk.InterfaceError](err); ok {
		if command == "basis" {
			return text + "; give it more memory, or use --parts for a basis in parts"
		}
		return text + "; give it more memory"
	}
	in := s.input
	if in == nil {
		return text + graphfile.SettlingFlags(err)
	}
	if e, ok := errors.AsType[*eigenwalk.ReducibleError](err); ok {
		if in.labels != nil || in.FirstVertex != 0 {
			text = strings.Replace(text, e.Error(), e.Describe(in.quoted), 1)
		}
		return text + reducibleFlags(e, command)
	}
	if e, ok := errors.AsType[*eigenwalk.VertexError](err); ok {
		return strings.Replace(text, e.Error(), in.quoted(e.Vertex)+" "+e.Problem, 1)
	}
	e, ok := errors.AsType[*eigenwalk.EntryError](err)
	if ok && (in.labels != nil || in.FirstVertex != 0 || in.transposed) {
		row, col := e.Row, e.Col
		if in.transposed {
			row, col = col, row
		}
		named := fmt.Sprintf("the entry for %s and %s is %v: %s", in.quoted(row), in.quoted(col), e.Value, e.Problem)
		return strings.Replace(text, e.Error(), named, 1)
	}
	return text + graphfile.SettlingFlags(err)
}

// reducibleFlags names the flags of a command that deal with a reducible chain.
func reducibleFlags(e *eigenwalk.ReducibleError, command string) string {
	switch {
	case e.Split:
		return " (--component largest or --component all)"
	case command == "perron":
		return " (--eta 0.85, say, or --classes)"
	case command == "compare":
		return " (--eta 0.85, say)"
	case command == "basis":
		return " (--eta 0.85, say, or --component largest)"
	}
	return ""
}

// name describes a vertex as its file does.
func (in *input) name(v int) string {
	if rows, cols := in.dims(); v >= max(rows, cols) {
		return "the end of an episode"
	}
	if len(in.labels) == 1 && in.labels[0].Name != "class" {
		return in.labels[0].At(v)
	}
	var words []string
	if len(in.labels) < 2 {
		words = append(words, fmt.Sprint("vertex ", v+in.FirstVertex))
	}
	for _, l := range in.labels {
		words = append(words, l.Name+" "+l.At(v))
	}
	return strings.Join(words, ", ")
}

// quoted is name for the middle of a sentence.
func (in *input) quoted(v int) string {
	if in.labels == nil {
		return in.name(v)
	}
	return strconv.Quote(in.name(v))
}

// printable escapes a name that would disturb a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
