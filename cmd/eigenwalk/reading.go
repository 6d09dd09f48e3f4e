package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
)

// reportReading says what in the file was read as what. Later steps overwrite what they change.
func reportReading(s *session, r matio.Reading) {
	roles, said := []fields{}, []string{}
	for _, c := range r.Columns {
		roles = append(roles, fields{"column": c.Heading, "role": c.Role})
		said = append(said, printable(c.Heading)+" as "+c.Role)
	}
	s.report(fields{
		"column_roles": roles, "ignored_columns": append([]string{}, r.Ignored...), "first_vertex": r.FirstVertex,
		"mirrored": r.Mirrored, "rates": r.Rates, "transposed": false, "rescaled": false,
	}, "")
	if len(said) > 0 {
		s.report(nil, "columns read: %s", shortList(said))
	}
	if len(r.Ignored) > 0 {
		s.report(nil, "columns ignored: %s", printable(shortList(r.Ignored)))
	}
	if r.Mirrored {
		s.report(nil, "the file is undirected, so each edge was also added the other way")
	}
	if r.Rates {
		s.report(nil, "the file declares rates in continuous time")
	}
	if r.Alike != nil {
		s.report(fields{"alike_names": r.Alike}, "")
		fmt.Fprintf(s.stderr, "eigenwalk: warning: %q and %q are different names; mend the file if they mean one\n",
			r.Alike[0], r.Alike[1])
	}
	if r.FirstVertex != 0 {
		s.report(nil, "vertices count from %d, as in the file; in a saved array that vertex has index 0", r.FirstVertex)
	}
}

// reportWorld says which graph or chain a map or transitions became.
func (f *inputFlags) reportWorld(s *session, file *matio.Input, in *input, chain *smdp.ChainOptions) {
	f.reportVertices(s, chain != nil, file.Grid != nil || file.Format == matio.Tra)
	if chain == nil {
		return
	}
	reportRescaling(s, in.pairSums)
	if chain.Continuing && slices.ContainsFunc(file.Samples, func(t smdp.Transition) bool { return t.Done }) {
		s.report(fields{"continuing": true}, "where an episode is done, the walk goes on from its next state")
	}
	if in.withEnd != nil {
		s.report(fields{"ends": true}, "the walk can stop, at the end of an episode")
	}
}

// reportVertices says whether a world became a chain or a graph for bases, and on which vertices.
func (f *inputFlags) reportVertices(s *session, chain, exact bool) {
	s.report(fields{"graph": f.Graph, "self_transitions": chain}, "")
	if !chain {
		s.report(nil, "the graph on %s, without self-transitions", f.Graph)
		return
	}
	policy := "as often as the file does"
	if exact {
		policy = "all alike"
	}
	s.report(nil, "the chain on %s, with self-transitions; a step is one decision, and a state takes its actions %s",
		f.Graph, policy)
}

// labelsFor returns the labels to save at path.
func (in *input) labelsFor(path string) matio.Labels {
	n, _ := in.dims()
	return graphfile.LabelsFor(path, in.labels, n, in.FirstVertex)
}

// shortList joins the first few words, and counts the rest.
func shortList(words []string) string {
	const most = 12
	if len(words) <= most {
		return strings.Join(words, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
}
