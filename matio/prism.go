package matio

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/mdp"
)

// A .tra file lists a model's transitions, with states and choices from 0. A chain's lines are
// "source target weight [action]", and an MDP's "source choice target probability [action]". PRISM
// starts with the counts of states, choices (for an MDP) and transitions, and may name the model's
// type in a comment. Storm starts with the type, and has no counts.

var (
	prismType = regexp.MustCompile(`^\s*# Transitions \(([A-Z]+)\)`)
	stormType = regexp.MustCompile(`(?i)^\s*(dtmc|ctmc|mdp|ma)[ \t\r]*\n\s*\d`)
	// PRISM's counts, then a line with one more number than they have. An action starts with no digit.
	prismCounts = regexp.MustCompile(
		`^\s*[1-9]\d*[ \t]+\d+(?:[ \t\r]*\n\s*(\d+)|[ \t]+\d+[ \t\r]*\n\s*(\d+)[ \t]+\d+)` +
			`[ \t]+\d+[ \t]+[\d.][\d.eE/+-]*(?:[ \t]+[^\s\d.+-]\S*)?[ \t\r]*(?:\n|$)`)
)

// traHeader is what a .tra file says before its transitions.
type traHeader struct {
	model                        string // "dtmc", "ctmc" or "mdp"; "" for a chain of either kind
	counted                      bool   // the counts were given
	states, choices, transitions int
}

// traLine is one transition.
type traLine struct {
	source, choice, target int32
	weight                 float64
	action                 []byte
}

// isTra reports whether a text is a .tra file. Bare counts also start METIS graphs and some edge
// lists, but those that count from 1 have no state 0.
func (r reader) isTra(text []byte) bool {
	head := text[:min(len(text), headBytes)]
	if declaresTra(head) {
		return true
	}
	first := prismCounts.FindSubmatch(head)
	if first == nil || r.Columns != nil || r.Header != nil {
		return false
	}
	if string(first[1])+string(first[2]) == "0" && !mayBeMETIS(text) {
		return true
	}
	_, list, err := r.traLines(text)
	return err == nil && slices.ContainsFunc(list, func(t traLine) bool { return t.source == 0 })
}

func declaresTra(head []byte) bool { return prismType.Match(head) || stormType.Match(head) }

func readTraHeader(l *lines) (h traHeader, err error) {
	if named := prismType.FindSubmatch(l.rest[:min(len(l.rest), headBytes)]); named != nil {
		h.model = strings.ToLower(string(named[1]))
	}
	line, _ := l.content("#")
	words := strings.Fields(string(line))
	h.counted = len(words) != 1
	if !h.counted {
		h.model = strings.ToLower(words[0])
	} else if h.model == "" && len(words) == 3 {
		h.model = "mdp"
	}
	if !slices.Contains([]string{"", "dtmc", "ctmc", "mdp"}, h.model) {
		return h, fault(l.number, "the model's type is %s, but must be DTMC, CTMC or MDP", shown(h.model))
	}
	if !h.counted {
		return h, nil
	}
	counts := []*int{&h.states, &h.transitions}
	if h.model == "mdp" {
		counts = []*int{&h.states, &h.choices, &h.transitions}
	}
	bad := fault(l.number, "%s must count the states, an MDP's choices, and the transitions", shown(line))
	if len(words) != len(counts) {
		return h, bad
	}
	for at, word := range words {
		*counts[at], err = strconv.Atoi(word)
		if err != nil || *counts[at] < 0 || h.states > sparse.MaxDim {
			return h, bad
		}
	}
	return h, nil
}

// parse reads one transition, from the line of that number.
func (h traHeader) parse(line []byte, number int) (t traLine, err error) {
	form, indices := "source, target, weight", []*int32{&t.source, &t.target}
	if h.model == "mdp" {
		form, indices = "source, choice, target, probability", []*int32{&t.source, &t.choice, &t.target}
	}
	words, valid := 0, true
	for word := range bytes.FieldsSeq(line) {
		ok := false
		switch {
		case words < len(indices):
			index, end := scanDigits(word, 0, 0)
			*indices[words] = int32(index)
			ok = end == len(word) && end <= 10 && index < sparse.MaxDim
		case words == len(indices):
			t.weight, ok = parseRatio(word)
		case words == len(indices)+1:
			t.action = word
			_, numeric := parseNumber(word)
			ok = !numeric
		}
		words, valid = words+1, valid && ok
	}
	if !valid || words <= len(indices) || t.weight < 0 {
		return t, fault(number, "%s must be a %s (none negative) and perhaps an action", shown(line), form)
	}
	if last := int(max(t.source, t.target)); h.counted && last >= h.states {
		return t, fault(number, "there is no state %d: the header counts %d, from 0", last, h.states)
	}
	return t, nil
}

// parseRatio reads a number, or a fraction such as 1/3, as exact models have.
func parseRatio(word []byte) (value float64, ok bool) {
	above, below, fraction := bytes.Cut(word, []byte{'/'})
	value, ok = parseNumber(above)
	if !fraction {
		return value, ok
	}
	divisor, divides := parseNumber(below)
	return value / divisor, ok && divides && divisor >= 1
}

// traLines reads the header and the transitions. The header returned counts the states in any case.
func (r reader) traLines(text []byte) (traHeader, []traLine, error) {
	l := lines{rest: text}
	h, err := readTraHeader(&l)
	if err != nil {
		return h, nil, err
	}
	chunks, count := l.split(r.Pool)
	bytesPerLine := 100.0 // a traLine, and its entry
	if h.model == "mdp" {
		bytesPerLine += 100 // its sample, and its choice's places in the maps
	}
	if err := r.Fits("reading the transitions", bytesPerLine*float64(count)); err != nil {
		return h, nil, err
	}
	list := make([]traLine, count)
	pieces := make([][]traLine, len(chunks))
	err = par.First(par.Map(r.Pool, len(chunks), 1, func(c, _ int) error {
		pieces[c] = list[chunks[c].first:][:0]
		for line, ok := chunks[c].content("#"); ok; line, ok = chunks[c].content("#") {
			t, err := h.parse(line, chunks[c].number)
			if err != nil {
				return err
			}
			pieces[c] = append(pieces[c], t)
		}
		return r.Err()
	}))
	if err != nil {
		return h, nil, err
	}
	list = list[:0]
	for _, piece := range pieces { // closes the gaps that comments leave
		list = append(list, piece...)
	}
	if h.counted && len(list) != h.transitions {
		return h, nil, fault(0, "the header counts %d transitions, but the file has %d; is it cut short?",
			h.transitions, len(list))
	}
	for _, t := range list {
		h.states = max(h.states, int(max(t.source, t.target))+1)
	}
	return h, list, r.Fits("the states", 16*float64(h.states))
}

// tra reads a chain as a matrix, and an MDP as weighted samples.
func (r reader) tra(text []byte) (*Input, error) {
	h, list, err := r.traLines(text)
	if err != nil {
		return nil, err
	}
	if h.model == "mdp" {
		return decisionProcess(h, list)
	}
	in := &Input{Format: Tra, Reading: Reading{Rates: h.model == "ctmc"}}
	entries, err := r.emptyList(len(list), h.states)
	if err != nil {
		return nil, err
	}
	for _, t := range list {
		entries.Add(int(t.source), int(t.target), t.weight)
		if t.action != nil && in.Reading.Ignored == nil {
			in.Reading.Ignored = []string{"action"}
		}
	}
	in.Matrix = sparse.Seal[csr.Matrix](entries.Compress(r.Pool, h.states, h.states))
	return in, nil
}

func decisionProcess(h traHeader, list []traLine) (*Input, error) {
	last := int32(h.states - 1)
	if !slices.ContainsFunc(list, func(t traLine) bool { return max(t.source, t.target) == last }) {
		return nil, fault(0, "the header counts %d states, but no transition has state %d", h.states, last)
	}
	actions, taken := nameChoices(list)
	in := &Input{Format: Tra, Names: &Label{Name: "state", Numbers: make([]int, h.states)}, Actions: &actions}
	for state := range h.states {
		in.Names.Numbers[state] = state
	}
	in.Samples = make([]mdp.Transition, 0, len(list))
	in.Weights = make([]float64, 0, len(list))
	totals := map[[2]int32]float64{}
	for i, t := range list {
		sample := mdp.Transition{State: int(t.source), Action: taken[i], Next: int(t.target), Duration: 1, First: true}
		in.Samples = append(in.Samples, sample)
		in.Weights = append(in.Weights, t.weight)
		totals[[2]int32{t.source, t.choice}] += t.weight
	}
	if h.counted && len(totals) != h.choices {
		return nil, fault(0, "the header counts %d choices, but the file has %d", h.choices, len(totals))
	}
	const slack = 2e-3 // probabilities are often written with only a few digits
	for _, t := range list {
		if total := totals[[2]int32{t.source, t.choice}]; total < 1-slack || total > 1+slack {
			return nil, fault(0, "the probabilities of state %d's choice %d sum to %.6g, not 1",
				t.source, t.choice, total)
		}
	}
	return in, nil
}

// nameChoices numbers the actions so that each state's keep the order of its choices, and returns
// that of each line. A choice goes by its label, or else by its number; by both, as in "send#1", if
// some state gives that label to two choices.
func nameChoices(list []traLine) (actions Label, taken []int) {
	type labelled struct {
		number int32 // of a choice, or of a state
		label  string
	}
	ids, choiceAt, repeated := map[labelled]int{}, map[labelled]int32{}, map[string]bool{}
	labels := map[[2]int32]string{} // by state and choice
	for _, t := range list {
		if t.action == nil {
			continue
		}
		key := labelled{t.source, string(t.action)}
		if choice, seen := choiceAt[key]; seen && choice != t.choice {
			repeated[key.label] = true
		}
		choiceAt[key] = t.choice
		labels[[2]int32{t.source, t.choice}] = key.label
	}
	actionOf := func(t traLine) labelled { return labelled{t.choice, labels[[2]int32{t.source, t.choice}]} }
	for _, t := range list {
		ids[actionOf(t)] = 0
	}
	actions.Name = "action"
	for id, action := range slices.SortedFunc(maps.Keys(ids), func(a, b labelled) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.label, b.label))
	}) {
		ids[action] = id
		number := strconv.Itoa(int(action.number))
		switch {
		case len(labels) == 0:
			actions.Numbers = append(actions.Numbers, int(action.number))
		case repeated[action.label]:
			actions.Text = append(actions.Text, action.label+"#"+number)
		default:
			actions.Text = append(actions.Text, cmp.Or(action.label, number))
		}
	}
	return actions, par.Fill(nil, len(list), func(i int) int { return ids[actionOf(list[i])] })
}
