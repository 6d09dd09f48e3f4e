//go:build !(linux || darwin || freebsd || windows)

package disk

import (
	"errors"
	"os"
)

func freeBytes(string) (int64, error) { return 0, errors.ErrUnsupported }

func lock(*os.File) error { return errors.ErrUnsupported }
