package disk

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/eigenwalk/eigenwalk"
)

func TestCheckRefusesMoreThanIsFree(t *testing.T) {
	folder := t.TempDir()
	if err := Check(folder, 1); err != nil {
		t.Fatal(err)
	}
	if e, ok := errors.AsType[*eigenwalk.DiskError](Check(folder, 1e18)); !ok || e.Free <= 0 || e.Path != folder {
		t.Errorf("an exabyte gave %v", e)
	}
}

func TestLockIsHeldUntilClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := Lock(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Lock(path); !errors.Is(err, ErrLocked) {
		t.Errorf("a second lock gave %v", err)
	}
	first.Close()
	second, err := Lock(path)
	if err != nil {
		t.Fatal(err)
	}
	second.Close()
}
