package operator

// Rebuilding gives the Symmetric in a value that embeds a Holder its Rebuild. The value must not yet be shared.
func Rebuilding(value interface{ held() *Symmetric }, rebuild any) { value.held().Rebuild = rebuild }

// Advice rides in a public type's options, out of the reach of other modules.
type Advice struct{ cutKnown bool }

func (a *Advice) advice() *Advice { return a }

// SetCutKnown says whether the eigensolver will have an earlier cut, and so need no order of elimination.
func SetCutKnown(options interface{ advice() *Advice }, known bool) {
	options.advice().cutKnown = known
}

// CutKnown returns what SetCutKnown said.
func CutKnown(options interface{ advice() *Advice }) bool { return options.advice().cutKnown }
