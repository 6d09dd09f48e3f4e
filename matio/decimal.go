package matio

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	// Numbers in groups of three, with the other mark for decimals.
	pointGrouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	commaGrouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)

	// Spaces and apostrophes only ever group digits.
	spaceGrouped = regexp.MustCompile(`^[-+]?\d{1,3}([ '\x{a0}\x{202f}\x{2019}]\d{3})+([.,]\d*)?$`)
	ungroup      = strings.NewReplacer(" ", "", "'", "", "\u00a0", "", "\u202f", "", "\u2019", "")
)

// readNumber reads a field whose decimal mark is known. It takes thousands marks, the minus sign
// of typography, and percentages.
func readNumber(field []byte, mark byte) (float64, bool) {
	if v, ok := parseNumber(field); ok && (mark == '.' || bytes.IndexByte(field, '.') < 0) {
		return v, true
	}
	word, percent := strings.CutSuffix(strings.Replace(string(field), "\u2212", "-", 1), "%")
	word = strings.TrimSpace(word)
	if spaceGrouped.MatchString(word) {
		word = ungroup.Replace(word)
	}
	switch {
	case mark == '.' && pointGrouped.MatchString(word):
		word = strings.ReplaceAll(word, ",", "")
	case mark == ',' && (!strings.Contains(word, ".") || commaGrouped.MatchString(word)):
		word = strings.Replace(strings.ReplaceAll(word, ".", ""), ",", ".", 1)
	case mark == ',':
		return 0, false
	}
	if percent {
		word += "e-2"
	}
	return parseNumber([]byte(word))
}

// isText reports whether a field has content that is not a number with either decimal mark.
func isText(field string) bool {
	_, ok := eitherNumber(field)
	return field != "" && !ok
}

// eitherNumber reads a field with a decimal point, or else with a decimal comma.
func eitherNumber(field string) (float64, bool) {
	if v, ok := readNumber([]byte(field), '.'); ok {
		return v, true
	}
	return readNumber([]byte(field), ',')
}

// decimalMark returns the mark that the numbers in some columns use. It reads on until one number
// can be read in only one way. 1,234 alone is refused; 1.234 alone has a point, unless the
// delimiter is a semicolon, as it is where commas are decimal.
func (t *table) decimalMark(columns []int) (byte, error) {
	if t.Decimal != "" {
		return t.Decimal[0], nil
	}
	if len(columns) == 0 || !t.mayHaveDecimalCommas() {
		return '.', nil
	}
	var search markSearch
	if err := search.scan(t, columns); err != nil {
		return 0, err
	}
	return search.result()
}

func (t *table) mayHaveDecimalCommas() bool {
	return t.delimiter == ';' || bytes.IndexByte(t.body.rest, ',') >= 0 && (t.delimiter != ',' || t.quoted)
}

// markSearch is what the numbers so far show of the decimal mark.
type markSearch struct {
	mark   byte  // 0 until one number can be read in only one way
	unsure error // of the first that can be read in two
}

func (s *markSearch) result() (byte, error) {
	if s.mark == 0 {
		return '.', s.unsure
	}
	return s.mark, nil
}

// scan reads a table's body until it knows the mark.
func (s *markSearch) scan(t *table, columns []int) error {
	for r := t.records(t.body); ; {
		if ok, err := t.nextRow(&r); !ok || t.Err() != nil {
			return err
		}
		for _, c := range columns {
			if c >= len(r.fields) || !bytes.ContainsAny(r.fields[c], ".,") {
				continue
			}
			field := r.fields[c]
			_, point := readNumber(field, '.')
			_, comma := readNumber(field, ',')
			switch {
			case point && !comma:
				s.mark = '.'
				return nil
			case comma && !point:
				s.mark = ','
				return nil
			case point && s.unsure == nil && (t.delimiter == ';' || bytes.IndexByte(field, ',') >= 0):
				s.unsure = unclearMark(r.first, string(field))
			}
		}
	}
}

func unclearMark(line int, number string) error {
	return doubt(line, "the mark in %s could be for decimals or for thousands", shown(number)).
		settledBy("Decimal", ".", ",")
}
