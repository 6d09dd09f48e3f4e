package eigenwalk_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSolversCompileOnlyGonumAndSys(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./eigs", "./perron", "./basis", "./smdp/...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for module := range strings.FieldsSeq(string(out)) {
		if module != "github.com/eigenwalk/eigenwalk" && module != "gonum.org/v1/gonum" && module != "golang.org/x/sys" {
			t.Errorf("the solvers depend on %s", module)
		}
	}
}
