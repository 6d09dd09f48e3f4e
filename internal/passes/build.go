package passes

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
)

// Build names the code and the instruction set, which together fix a job's bits.
func Build() string { return code() + "-" + kernel.Name() }

// code is this module's version, if the program has it from a module proxy; and else a hash of the program.
var code = sync.OnceValue(func() string {
	const module = "github.com/eigenwalk/eigenwalk"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, used := range append(info.Deps, &info.Main) {
			if used.Path == module && used.Sum != "" && used.Replace == nil {
				return used.Version
			}
		}
	}
	path, _ := os.Executable()
	program, err := os.Open(path)
	if err != nil {
		return "unknown"
	}
	defer program.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, program) // a program that cannot be read matches no other
	return fmt.Sprintf("%x", hash.Sum(nil)[:6])
})
