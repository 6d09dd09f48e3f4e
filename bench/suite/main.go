// Suite times the module's hot loops and features, through the packages and through the command,
// with gonum and james-bowman/sparse beside them. It prints in benchstat's format.
//
//	go run ./bench/suite -keep inputs > results.txt
//	python bench/peers/peers.py inputs >> results.txt
//	go run ./bench/suite -report results.txt -chart speed.png
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

func main() {
	log.SetFlags(0)
	var (
		pattern = flag.String("run", "", "time only the cases whose names match this regular expression")
		count   = flag.Int("count", 3, "measurements of each, unless one takes over two seconds")
		huge    = flag.Bool("huge", false, "include the cases that need up to 20 GB")
		keep    = flag.String("keep", "", "keep the inputs and answers in this folder, for bench/peers")
		results = flag.String("report", "", "time nothing, and summarise this file of results")
		chart   = flag.String("chart", "", "with -report, draw the speed-ups to this PNG file")
	)
	flag.Parse()
	if *results != "" {
		report(os.Stdout, must(os.ReadFile(*results)), *chart)
		return
	}

	s := &suite{folder: *keep, count: *count}
	if s.folder == "" {
		s.folder = must(os.MkdirTemp("", "eigenwalk"))
		defer func() { check(os.RemoveAll(s.folder)) }()
	}
	check(os.MkdirAll(s.folder, 0o755))
	fmt.Printf("goos: %s\ngoarch: %s\nkernels: %s\ncores: %d\n",
		runtime.GOOS, runtime.GOARCH, kernel.Name(), runtime.GOMAXPROCS(0))
	wanted := must(regexp.Compile(*pattern))
	cases := slices.Concat(loopCases(), solverCases(), systemCases(), otherCases())
	if *pattern != "" { // they have no peers, and would double the whole run
		cases = append(cases, methodCases()...)
	}
	if *huge {
		cases = append(cases, scaleCase("rooms-10M"))
		cases = append(cases, growthCases("1e7", 56)...)
	}
	for _, c := range cases {
		s.name = c.name
		if wanted.MatchString(c.name) {
			c.run(s)
		}
	}
	report(os.Stderr, bytes.Clone(s.lines.Bytes()), "")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
