package eigenwalk_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/eigenwalk/eigenwalk"

// dependencies returns a field of each package that some packages compile.
func dependencies(t *testing.T, field string, packages ...string) []string {
	t.Helper()
	arguments := append([]string{"list", "-deps", "-f", field}, packages...)
	out, err := exec.CommandContext(t.Context(), "go", arguments...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	return strings.Fields(string(out))
}

func TestSolversCompileFewModules(t *testing.T) {
	allowed := []string{
		module, "gonum.org/v1/gonum", "golang.org/x/sys",
		"github.com/KimMachineGun/automemlimit", "github.com/pbnjay/memory", // the limits of the process
	}
	modules := dependencies(
		t,
		"{{with .Module}}{{.Path}}{{end}}",
		"./eigs",
		"./linear",
		"./perron",
		"./basis",
		"./smdp/...",
	)
	for _, used := range modules {
		if !slices.Contains(allowed, used) {
			t.Errorf("the solvers depend on %s", used)
		}
	}
}

func TestReadersCompileNoSolverOrLearner(t *testing.T) {
	compiled := dependencies(t, "{{.ImportPath}}", "./matio")
	for _, above := range []string{
		"smdp", "smdp/env", "basis", "eigs", "laplacian", "perron", "partition", "internal/lanczos", "internal/markov",
	} {
		if slices.Contains(compiled, module+"/"+above) {
			t.Errorf("matio depends on %s", above)
		}
	}
}
