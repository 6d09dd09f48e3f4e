package main

import (
	"cmp"
	"slices"
)

// leaders finds the largest components of a vector that comes in bands.
type leaders struct {
	count int
	seen  int
	top   []leader // in falling order, and equal ones by vertex
}

type leader struct {
	vertex int
	value  float64
}

func (l *leaders) add(band []float64) {
	for at, value := range band {
		if len(l.top) < l.count || l.count > 0 && value > l.top[l.count-1].value {
			next := leader{l.seen + at, value}
			place, _ := slices.BinarySearchFunc(l.top, next,
				func(a, b leader) int { return cmp.Or(cmp.Compare(b.value, a.value), a.vertex-b.vertex) })
			l.top = slices.Insert(l.top, place, next)[:min(l.count, len(l.top)+1)]
		}
	}
	l.seen += len(band)
}

// report lists the leaders; key is their values' name in the JSON.
func (l *leaders) report(s *session, in *input, key string) {
	list := []fields{}
	for _, top := range l.top {
		name := in.name(top.vertex)
		list = append(list, fields{"vertex": top.vertex, "name": name, key: top.value})
		s.report(nil, "  %-12.6g %s", top.value, printable(name))
	}
	s.report(fields{"top": list}, "")
}

// reportTop lists the vertices with the largest components of a whole vector.
func (in *input) reportTop(s *session, key string, psi []float64, count int) {
	top := leaders{count: count}
	top.add(psi)
	top.report(s, in, key)
}
