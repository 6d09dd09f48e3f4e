// Package kernel holds the innermost loops. Each has a plain Go twin and generated AVX2, AVX-512
// and NEON forms, of which the best that the processor has is chosen at start-up.
//
// Matrices are row-major. The kernels panic if a slice is too short for the stated shape, but
// they trust stored indices, which their callers validate.
package kernel

//go:generate go run -C _gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

// Panel is the number of vectors that block kernels treat at once: one cache line in each row.
const Panel = 8

// set is one implementation of every kernel.
type set struct {
	name                string
	gemm                func(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc, keep int)
	sparsePanel         func(ptr []int, idx []int32, val, x []float64, ldx int, y []float64, ldy, width, minus int)
	forward, backward   func(strips []Strip, rows []int32, val, x []float64)
	dot                 func(x, y []float64) float64
	sum                 func(x []float64) float64
	axpy, scale, divide func(y []float64, alpha float64, x []float64)
	rotate              func(x, y []float64, cos, sin float64)
	dotAxpy4            func(a []float64, lda int, x, y, weights, dots []float64)
	scatter             func(dst []float64, stride int, src []float64, index []int32, upper int)
	sparseVector        func(ptr []int, idx []int32, val, x, y []float64, rows []int32, alpha float64, b []float64)
	square              func(x, y []float64) float64
	screen              func(d int, x, panel []float32, limits *[ScreenRows]float32, hits *[ScreenRows]uint64)
}

var (
	plain = set{
		"go", gemmGo, sparsePanelGo, forwardGo, backwardGo,
		dotGo, sumGo, axpyGo, scaleGo, divideGo, rotateGo, dotAxpy4Go, scatterGo, sparseVectorGo, squareGo, screenGo,
	}
	active = append(accelerated(), plain)[0]
)

// Name returns the instruction set in use: "avx512", "avx2", "neon" or "go".
func Name() string { return active.name }

// Mul sets C = A·B, where C is m×n and A is m×k, with A(i, p) = a[i·aRow + p·aCol].
// If n ≤ Panel, C may share its rows with A.
func Mul(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc int) {
	if k == 0 && n > 0 {
		for i := range m {
			clear(c[i*ldc:][:n])
		}
	}
	gemm(m, n, k, a, aRow, aCol, b, ldb, c, ldc, 0)
}

// MulAdd is Mul for C += A·B.
func MulAdd(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc int) {
	gemm(m, n, k, a, aRow, aCol, b, ldb, c, ldc, 1)
}

func gemm(m, n, k int, a []float64, aRow, aCol int, b []float64, ldb int, c []float64, ldc, keep int) {
	if m <= 0 || n <= 0 || k <= 0 {
		return
	}
	_, _, _ = a[(m-1)*aRow+(k-1)*aCol], b[(k-1)*ldb+n-1], c[(m-1)*ldc+n-1]
	active.gemm(m, n, k, a, aRow, aCol, b, ldb, c, ldc, keep)
}

// SparsePanel sets Y = A·X for the len(ptr)−1 compressed rows of A, where X and Y have width
// columns, from 1 to Panel. With minus it sets Y = A·X − Y, the step of a three-term recurrence.
func SparsePanel(ptr []int, idx []int32, val, x []float64, ldx int, y []float64, ldy, width int, minus bool) {
	if rows := len(ptr) - 1; rows > 0 {
		_, _, _ = idx[:ptr[rows]], val[:ptr[rows]], y[(rows-1)*ldy+width-1]
		active.sparsePanel(ptr, idx, val, x, ldx, y, ldy, width, flag(minus))
	}
}

// SparseVector sets y = alpha·A·x + b for the len(ptr)−1 compressed rows of A. b may be y, or nil for 0.
// rows, if not nil, says where in y and b each goes. They go in order, so x may hold y, and later rows
// then read what earlier ones wrote.
func SparseVector(ptr []int, idx []int32, val, x, y []float64, rows []int32, alpha float64, b []float64) {
	n := len(ptr) - 1
	if rows == nil {
		y = y[:n]
	} else {
		rows = rows[:n]
	}
	if b != nil {
		b = b[:len(y)]
	}
	active.sparseVector(ptr, idx[:ptr[n]], val[:ptr[n]], x, y, rows, alpha, b)
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// Strip describes up to MaxStripWidth adjacent columns of a factorisation L·D·Lᵀ that share
// their rows: {first column, width, where its rows start in the row list, how many there are}.
//
// The values of successive strips follow one another. A strip has its own lower triangle row by
// row, with 1/D on the diagonal, and then width values for each listed row. L is stored negated.
type Strip = [4]int32

// MaxStripWidth is the most columns in a Strip.
const MaxStripWidth = 4

// Forward applies the strips' part of D⁻¹L⁻¹ to x, which has Panel columns.
func Forward(strips []Strip, rows []int32, val, x []float64) { active.forward(strips, rows, val, x) }

// Backward applies the strips' part of L⁻ᵀ to x. val ends where the last strip does.
func Backward(strips []Strip, rows []int32, val, x []float64) { active.backward(strips, rows, val, x) }

// Scatter adds the square matrix src to the rows and columns of dst that the rising list index
// names. With upper, it may skip entries below the diagonal. stride is a multiple of Panel.
func Scatter(dst []float64, stride int, src []float64, index []int32, upper bool) {
	if n := len(index); n > 0 {
		active.scatter(dst[:(int(index[n-1])+1)*stride], stride, src[:n*n], index, flag(upper))
	}
}

// Dot returns xᵀy over the length of x.
func Dot(x, y []float64) float64 { return active.dot(x, y[:len(x)]) }

// Sum returns the sum of x.
func Sum(x []float64) float64 { return active.sum(x) }

// Axpy adds alpha·x to y.
func Axpy(y []float64, alpha float64, x []float64) { active.axpy(y[:len(x)], alpha, x) }

// Scale sets y = alpha·x. They may be one slice.
func Scale(y []float64, alpha float64, x []float64) { active.scale(y[:len(x)], alpha, x) }

// Divide sets y = x/alpha. It is slower than Scale, but its rounding errors have no common bias.
func Divide(y []float64, alpha float64, x []float64) { active.divide(y[:len(x)], alpha, x) }

// Rotate sets x, y = cos·x − sin·y, sin·x + cos·y.
func Rotate(x, y []float64, cos, sin float64) { active.rotate(x, y[:len(x)], cos, sin) }

// DotAxpy4 reads a 4×len(x) matrix A once, for both dots += A·x and y += Aᵀ·weights.
func DotAxpy4(a []float64, lda int, x, y, weights, dots []float64) {
	active.dotAxpy4(a[:3*lda+len(x)], lda, x, y[:len(x)], weights[:4], dots[:4])
}
