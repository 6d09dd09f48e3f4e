package matio

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/eigenwalk/eigenwalk/internal/par"
)

// batch is the chosen columns of some consecutive rows.
type batch struct {
	keys    [][]int64   // by column of names: a whole number that is the name, or the complement of its place in texts
	texts   []string    // the other names
	numbers [][]float64 // by column of numbers
	rows    int
	err     error

	places map[string]int64
}

// columns is the chosen columns of all rows.
type columns struct {
	*table
	batches []*batch
	first   []int // the first row of each batch, and then the number of rows
}

// The bytes of a row while it is read.
const (
	keyBytes    = 9 + 4 // a name's key, with room to spare in its batch, and then its number
	numberBytes = 9 + 8 // a number in its batch, and then in its column
	// textBytes is for each different name of a batch that is no whole number: the string, and its
	// entries in the maps that number it.
	textBytes = 100
)

// read parses columns of names and columns of numbers, in parallel if no quote can span lines. It
// first declares the memory for that, and the further bytes that the caller will need for each row.
func (t *table) read(names, numbers []int, rowBytes int) (*columns, error) {
	mark, err := t.decimalMark(numbers)
	if err != nil {
		return nil, err
	}
	c, err := t.readWith(mark, names, numbers, rowBytes)
	if err == nil && c.rows() == 0 {
		return nil, fault(0, "the file has no rows")
	}
	return c, err
}

// readWith is read with a known decimal mark, for a body that may have no rows.
func (t *table) readWith(mark byte, names, numbers []int, rowBytes int) (*columns, error) {
	chunks, count := t.body.split(t.Pool)
	if t.quoted {
		chunks = []chunk{{lines: t.body}}
	}
	parse := func(i int) *batch {
		b := newBatch(len(names), len(numbers), count/len(chunks)*9/8)
		if b.err = t.Report("reading", float64(i)/float64(len(chunks))); b.err == nil {
			b.err = t.parseRows(b, chunks[i].lines, names, numbers, mark)
		}
		b.places = nil
		return b
	}
	needed := float64(count) * float64(keyBytes*len(names)+numberBytes*len(numbers)+rowBytes)
	// If it matters how many names differ, the first batch stands for all.
	if len(chunks) > 1 && t.Fits("", needed+textBytes*float64(count)*float64(len(names))) != nil {
		needed += textBytes * float64(len(parse(0).texts)) * float64(len(chunks))
	}
	if err := t.Reserve("the table", needed); err != nil {
		return nil, err
	}
	c := &columns{table: t, first: []int{0}}
	c.batches = par.Map(t.Pool, len(chunks), 1, func(i, _ int) *batch { return parse(i) })
	for i, b := range c.batches {
		if b.err != nil {
			return nil, b.err
		}
		c.first = append(c.first, c.first[i]+b.rows)
	}
	return c, nil
}

func newBatch(names, numbers, rows int) *batch {
	b := &batch{keys: make([][]int64, names), numbers: make([][]float64, numbers), places: map[string]int64{}}
	for k := range b.keys {
		b.keys[k] = make([]int64, 0, rows)
	}
	for k := range b.numbers {
		b.numbers[k] = make([]float64, 0, rows)
	}
	return b
}

func (t *table) parseRows(b *batch, text lines, names, numbers []int, mark byte) error {
	const rowsPerCheck = 8192 // about a millisecond
	for r := t.records(text); ; b.rows++ {
		if ok, err := t.nextRow(&r); !ok {
			return err
		}
		err := t.parseRow(b, &r, names, numbers, mark)
		if err == nil && b.rows%rowsPerCheck == 0 {
			err = t.Err()
			if err == nil && t.quoted { // the only batch, so no other has shown how many names differ
				err = t.Fits("the table's names", textBytes*float64(len(b.texts)))
			}
		}
		if err != nil {
			return err
		}
	}
}

func (t *table) parseRow(b *batch, r *records, names, numbers []int, mark byte) error {
	// A further column that is only sometimes filled must have a heading.
	n := len(r.fields)
	if n > t.width && (t.Columns == nil || t.delimiter != blanks) && !t.startsComment(r.fields[t.width]) {
		return fault(r.first, "%s has %d fields, but the table has %d columns", shown(r.line), n, t.width)
	}
	field := func(c int) ([]byte, error) {
		if c >= len(r.fields) || len(r.fields[c]) == 0 {
			return nil, fault(r.first, "%s has nothing in column %d", shown(r.line), c+1)
		}
		return r.fields[c], nil
	}
	for k, c := range names {
		name, err := field(c)
		if err != nil {
			return err
		}
		key, ok := b.key(name)
		b.keys[k] = append(b.keys[k], key)
		if !ok {
			return doubt(r.first, "the name %s is not UTF-8", shown(name)).settledBy("Encoding", "windows-1252", "NAME")
		}
	}
	for k, c := range numbers {
		word, err := field(c)
		if err != nil {
			return err
		}
		v, ok := readNumber(word, mark)
		b.numbers[k] = append(b.numbers[k], v)
		if !ok {
			return fault(r.first, "%s in column %d is not a finite number with %q as its decimal mark",
				shown(word), c+1, string(mark))
		}
	}
	return nil
}

func (b *batch) key(name []byte) (key int64, ok bool) {
	if id, end := scanDigits(name, 0, 0); end == len(name) && end < 19 && (name[0] != '0' || end == 1) {
		return int64(id), true
	}
	key, ok = b.places[string(name)]
	if !ok {
		// An accent may be one character or two, and the name looks the same.
		text := string(name)
		key = ^int64(len(b.texts))
		b.texts = append(b.texts, norm.NFC.String(text))
		b.places[text] = key
	}
	return key, ok || utf8.Valid(name)
}

func (c *columns) rows() int { return c.first[len(c.batches)] }

// numbers returns the k-th column of numbers.
func (c *columns) numbers(k int) []float64 {
	x := make([]float64, c.rows())
	c.For(len(c.batches), func(i int) { copy(x[c.first[i]:], c.batches[i].numbers[k]) })
	return x
}

// number gives numbers, in their order, to the names in some columns of names. It returns the
// names, and each column's numbers; or the error of a cancelled job.
func (c *columns) number(which ...int) (Label, [][]int32, error) {
	used := par.Map(c.Pool, len(c.batches), 1, func(i, _ int) []bool { // by batch and by its text
		marks := make([]bool, len(c.batches[i].texts))
		c.eachKeyOf(i, which, func(_ int, key int64) {
			if key < 0 {
				marks[^key] = true
			}
		})
		return marks
	})
	ids, whole := c.wholeNames(used)
	if whole && strconv.IntSize < 64 { // a number that no int holds stays text
		c.eachKey(which, func(batch int, key int64) {
			if key < 0 {
				key = ids[batch][^key]
			}
			whole = whole && int64(int(key)) == key
		})
	}
	if err := c.Err(); err != nil {
		return Label{}, nil, err
	}
	var label Label
	var place func(batch int, key int64) int32
	if whole {
		label.Numbers, place = c.numberIDs(which, ids)
	} else {
		label.Text, place = c.numberTexts(which, used)
	}
	numbered := make([][]int32, len(which))
	for w, k := range which {
		numbered[w] = make([]int32, c.rows())
		c.For(len(c.batches), func(i int) {
			watch := c.Watch()
			for row, key := range c.batches[i].keys[k] {
				if watch.Cancelled(1) {
					return
				}
				numbered[w][c.first[i]+row] = place(i, key)
			}
		})
	}
	return label, numbered, c.Err()
}

// wholeNames returns the number that each used text stands for, if all do.
func (c *columns) wholeNames(used [][]bool) (ids [][]int64, whole bool) {
	watch := c.Watch()
	for i, marks := range used {
		ids = append(ids, make([]int64, len(marks)))
		for at, text := range c.batches[i].texts {
			if !marks[at] {
				continue
			}
			ids[i][at], whole = c.wholeName(text)
			if !whole || watch.Cancelled(1) {
				return nil, false
			}
		}
	}
	return ids, true
}

// eachKey visits the keys of some columns, until the job is cancelled.
func (c *columns) eachKey(which []int, visit func(batch int, key int64)) {
	for i := range c.batches {
		c.eachKeyOf(i, which, visit)
	}
}

func (c *columns) eachKeyOf(batch int, which []int, visit func(batch int, key int64)) {
	watch := c.Watch()
	for _, k := range which {
		for _, key := range c.batches[batch].keys[k] {
			if watch.Cancelled(1) {
				return
			}
			visit(batch, key)
		}
	}
}

// rank sorts the keys of a map, and sets each one's value to its place. It stops if p is cancelled.
func rank[K cmp.Ordered](p *par.Pool, places map[K]int32) []K {
	watch := p.Watch()
	keys := make([]K, 0, len(places))
	for key := range places {
		if watch.Cancelled(1) {
			return nil
		}
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b K) int {
		if watch.Cancelled(1) {
			return 0 // equal keys end the sort in one pass
		}
		return cmp.Compare(a, b)
	})
	for at := 0; at < len(keys) && !watch.Cancelled(1); at++ {
		places[keys[at]] = int32(at)
	}
	return keys
}

func (c *columns) numberIDs(which []int, texts [][]int64) (ids []int, place func(int, int64) int32) {
	id := func(batch int, key int64) int {
		if key < 0 {
			key = texts[batch][^key]
		}
		return int(key)
	}
	lo, hi := math.MaxInt, math.MinInt
	c.eachKey(which, func(batch int, key int64) { lo, hi = min(lo, id(batch, key)), max(hi, id(batch, key)) })
	const slotsPerRow, freeSlots = 4, 1024 // an array of more would be larger than a map
	if c.Cancelled() || int64(hi)-int64(lo) > slotsPerRow*int64(c.rows())+freeSlots {
		places := map[int]int32{}
		c.eachKey(which, func(batch int, key int64) { places[id(batch, key)] = 0 })
		return rank(c.Pool, places), func(batch int, key int64) int32 { return places[id(batch, key)] }
	}
	places := make([]int32, hi-lo+1)
	c.eachKey(which, func(batch int, key int64) { places[id(batch, key)-lo] = 1 })
	for offset, seen := range places {
		places[offset] = int32(len(ids))
		if seen != 0 {
			ids = append(ids, lo+offset)
		}
	}
	return ids, func(batch int, key int64) int32 { return places[id(batch, key)-lo] }
}

// numberTexts looks a text up once for each batch that has it, rather than for each row.
func (c *columns) numberTexts(which []int, used [][]bool) (names []string, place func(int, int64) int32) {
	places := map[string]int32{}
	watch := c.Watch()
	for i, b := range c.batches {
		for at, text := range b.texts {
			if used[i][at] && !watch.Cancelled(1) {
				places[text] = 0
			}
		}
	}
	c.eachKey(which, func(_ int, key int64) {
		if key >= 0 {
			places[strconv.FormatInt(key, 10)] = 0
		}
	})
	names = rank(c.Pool, places)
	ofTexts := par.Map(c.Pool, len(c.batches), 1, func(i, _ int) []int32 {
		found := make([]int32, len(c.batches[i].texts))
		watch := c.Watch()
		for at := 0; at < len(found) && !watch.Cancelled(1); at++ {
			found[at] = places[c.batches[i].texts[at]]
		}
		return found
	})
	return names, func(batch int, key int64) int32 {
		if key < 0 {
			return ofTexts[batch][^key]
		}
		return places[strconv.FormatInt(key, 10)]
	}
}
