package sparseconv_test

import (
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/csr/sparseconv"
)

func TestRoundTripSumsDuplicates(t *testing.T) {
	want := mat.NewDense(2, 3, []float64{2, 0, 5, 0, 8, 0})
	coo := sparse.NewCOO(2, 3, []int{0, 1, 0, 0}, []int{2, 1, 0, 2}, []float64{1, 8, 2, 4})
	unsorted := sparse.NewCSR(2, 3, []int{0, 3, 4}, []int{2, 0, 2, 1}, []float64{1, 2, 4, 8})
	for _, a := range []sparse.Sparser{coo, unsorted, unsorted.ToCSC()} {
		m, err := sparseconv.From(a)
		if err != nil || !mat.Equal(m, want) || !mat.Equal(sparseconv.To(m), want) {
			t.Errorf("%T: wrong matrix, or %v", a, err)
		}
	}
	if _, err := sparseconv.From(sparse.NewCSR(1, 1, []int{0, 1}, []int{7}, []float64{1})); err == nil {
		t.Error("a column outside the matrix was accepted")
	}
}
