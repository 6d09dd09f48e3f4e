module github.com/eigenwalk/eigenwalk

go 1.26.0

require (
	github.com/james-bowman/sparse v0.0.0-20260216202247-495ee4f84d35
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.18.0
)
