package passes

import (
	"testing"

	"github.com/eigenwalk/eigenwalk/internal/store"
)

// SkipStirring keeps a reducing pass from adding random vectors.
func SkipStirring(t *testing.T, s Store, pass Pass) {
	t.Helper()
	client := store.New(t.Context(), s)
	var shared state
	if err := client.Load(stateName(pass.Number), &shared); err != nil {
		t.Fatal(err)
	}
	shared.Search.Random = 0
	if err := client.Save(stateName(pass.Number), shared); err != nil {
		t.Fatal(err)
	}
}
