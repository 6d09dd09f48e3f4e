version: "2"
linters:
  enable: [copyloopvar, errorlint, gocritic, intrange, nilerr, revive, unconvert, unparam, usetesting, wastedassign]
  settings:
    errcheck:
      # Messages for people, and files that were only read.
      exclude-functions: [fmt.Fprintf, fmt.Fprintln, (*os.File).Close]
  exclusions:
    rules:
      # avo is a small language, and is meant to be read without package names.
      - { linters: [revive, staticcheck], text: dot.imports }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
