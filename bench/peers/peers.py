"""Time other libraries on the inputs that `go run ./bench/suite -keep FOLDER` left.

Usage: python peers.py FOLDER [PATTERN]

Prints in benchstat's format. `error` is the worst relative difference from eigenwalk's checked
answer, or for a linear system the relative residual. A peer is left out if it passes the budget, or
takes several times as long as a right one has.
"""

import json
import multiprocessing
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import pyamg
import pymetis
import pypardiso
import quantecon
import scipy.io
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from petsc4py import PETSc
from sklearn.neighbors import NearestNeighbors
from sksparse.cholmod import cho_factor
from sksparse.klu import klu_solve
from sksparse.umfpack import umf_solve

BUDGET = 20.0  # seconds for one peer
GRACE = 1.0  # seconds that a peer may take beyond twice the fastest right one's time
WRONG_ABOVE = 1e-6  # as in the suite's report
DENSE_UP_TO = 2000  # vertices

Array = Any
Call = Callable[[], Any]
Judge = Callable[[Any], dict[str, float]]  # returns values by unit
Contenders = Iterator[tuple[str, Call, Judge]]  # the likely winner comes first


@dataclass
class Case:
    """The files that the suite left for one case."""

    description: Path

    @cached_property
    def facts(self) -> Any:
        return json.loads(self.description.read_text())

    @cached_property
    def matrix(self) -> Array:
        return self.read_matrix()

    @cached_property
    def array(self) -> Array:
        return np.load(self.description.with_suffix(".npy"))

    def read_matrix(self) -> Array:
        return scipy.io.mmread(self.description.with_suffix(".mtx"), spmatrix=False).tocsr()


def difference(ours: Array, theirs: Array) -> dict[str, float]:
    return {"error": np.abs(theirs - ours).max() / np.abs(ours).max()}


def walk(w: Array) -> Array:
    degrees = w.sum(axis=1)
    return sp.diags_array(1 / np.where(degrees > 0, degrees, 1)) @ w


def superlu(a: Array, b: Array) -> Array:
    return sla.splu(a, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve(b)


def pardiso(a: Array, b: Array) -> Array:
    solver = pypardiso.PyPardisoSolver()  # the shared one would remember its factors
    x = solver.solve(sp.csr_matrix(a), b)
    solver.free_memory(everything=True)
    return x.reshape(b.shape)


def mumps(a: Array, b: Array) -> Array:
    rows = a.tocsr()
    matrix = PETSc.Mat().createAIJ(rows.shape, csr=(rows.indptr, rows.indices, rows.data))
    x, right = matrix.createVecs()
    right.array[:] = b.ravel()
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(PETSc.KSP.Type.PREONLY)
    solver.getPC().setType(PETSc.PC.Type.LU)
    solver.getPC().setFactorSolverType(PETSc.Mat.SolverType.MUMPS)
    solver.solve(right, x)
    solver.destroy()
    return x.array.reshape(b.shape)


SOLVERS: dict[str, Callable[[Array, Array], Array]] = {
    "pardiso": pardiso,
    "klu": klu_solve,
    "mumps": mumps,
    "umfpack": umf_solve,
    "superlu": superlu,
}


def balance(w: Array) -> tuple[Array, Array]:
    """Return the balance equations that are left when the last component is fixed at 1."""
    a = (sp.eye_array(w.shape[0]) - walk(w)).T.tocsc()
    return a[:-1, :-1], -a[:-1, [-1]].toarray()[:, 0]


def completed(x: Array) -> Array:
    psi = np.append(x, 1)
    return psi / psi.sum()


def stationary(w: Array, solve: Callable[[Array, Array], Array]) -> Array:
    return completed(solve(*balance(w)))


def perron(case: Case) -> Contenders:
    w, ours, eta = case.matrix, case.array, case.facts["eta"]

    def judge(psi: Array) -> dict[str, float]:
        return {"error": np.abs(np.asarray(psi) / ours - 1).max()}

    if eta < 1:
        edges = w.tocoo()
        graph = igraph.Graph(w.shape[0], np.column_stack(edges.coords), directed=True)
        weights = None if (edges.data == 1).all() else edges.data.tolist()
        yield "prpack", lambda: graph.pagerank(damping=eta, weights=weights), judge
        return
    if w.shape[0] <= DENSE_UP_TO:  # these get their dense matrices free
        a, b = balance(w)
        columns, steps = a.toarray(order="F"), walk(w).toarray()

        def lapack_lu() -> Array:
            return completed(scipy.linalg.lu_solve(scipy.linalg.lu_factor(columns, check_finite=False), b))

        yield "lapack-lu", lapack_lu, judge
        quantecon.gth_solve(np.full((2, 2), 0.5))  # compiles it
        yield "quantecon", lambda: quantecon.gth_solve(steps), judge
    for name, solve in SOLVERS.items():
        yield name, partial(stationary, w, solve), judge


def largest_values(a: Array, k: int, least_basis: int = 20) -> Array:
    """Return the k largest eigenvalues by ARPACK, descending. It forms their vectors too."""
    basis_size = min(a.shape[0], max(least_basis, 2 * k + 1))
    return sla.eigsh(a, k, which="LA", ncv=basis_size, tol=1e-8, rng=0)[0][::-1]


def basis(case: Case) -> Contenders:
    w, ours = case.matrix, np.array(case.facts["values"])
    n, k = w.shape[0], len(ours)
    symmetric = (w != w.T).nnz == 0

    def laplacian() -> Array:
        root = np.sqrt(w.sum(axis=1) if symmetric else stationary(w, klu_solve))
        half = sp.diags_array(root) @ walk(w) @ sp.diags_array(0.5 / root)
        return (sp.eye_array(n) - half - half.T).tocsc()

    def shift_invert() -> Array:
        a, shift = laplacian(), -1e-9
        inverse = sla.LinearOperator((n, n), cho_factor((a - shift * sp.eye_array(n)).tocsc()).solve, dtype=float)
        return sla.eigsh(a, k, sigma=shift, OPinv=inverse, tol=1e-8, rng=0)[0]

    def plain() -> Array:
        return 2 - largest_values((2 * sp.eye_array(n) - laplacian()).tocsr(), k, least_basis=60)

    def judge(values: Array) -> dict[str, float]:
        return difference(ours, np.sort(values)[:k])

    if n <= DENSE_UP_TO:
        yield "lapack", lambda: scipy.linalg.eigh(laplacian().toarray(), driver="evd")[0], judge
        yield "lapack-subset", lambda: scipy.linalg.eigh(laplacian().toarray(), subset_by_index=(0, k - 1))[0], judge
    if ours[-1] > 0.005 and 10 * k <= n:  # otherwise it never finishes
        yield "arpack", plain, judge
    yield "arpack-cholmod", shift_invert, judge


def largest(case: Case) -> Contenders:
    ours = np.array(case.facts["values"])
    yield "arpack", partial(largest_values, case.matrix, len(ours)), partial(difference, ours)


def points(case: Case) -> Contenders:
    """From points to the eigenvalues of the graph that basis.NewCloud makes by default."""
    cloud, ours = case.array, np.array(case.facts["values"])
    neighbours, width_share, least_weight = 25, 0.7, 0.01

    def solve() -> Array:
        scaled = cloud / cloud.std(axis=0)
        distances, nearest = NearestNeighbors(n_neighbors=neighbours, n_jobs=-1).fit(scaled).kneighbors(scaled)
        width = width_share * distances[:, -1].mean()
        weights = np.maximum(np.exp(-0.5 * (distances / width) ** 2), least_weight)
        links = sp.csr_array((weights.ravel(), nearest.ravel(), np.arange(0, nearest.size + 1, neighbours)))
        w = links + links.T
        root = sp.diags_array(1 / np.sqrt(w.sum(axis=1)))
        return 1 - largest_values((root @ w @ root).tocsr(), len(ours))

    yield "scikit-learn", solve, partial(difference, ours)


def linear(case: Case) -> Contenders:
    """Solve with a Laplacian, whose last vertex is grounded free of charge."""
    a, b = case.matrix[:-1, :-1], case.array.reshape(len(case.array), -1)[:-1]
    columns = a.tocsc()

    def multigrid(build: Callable[[Array], Any]) -> Array:
        levels = build(sp.csr_matrix(a))
        return np.column_stack([levels.solve(column, tol=1e-10, accel="cg", maxiter=1000) for column in b.T])

    def judge(x: Array) -> dict[str, float]:
        return {"error": (np.linalg.norm(a @ x - b, axis=0) / np.linalg.norm(b, axis=0)).max()}

    yield "cholmod", lambda: cho_factor(columns).solve(b), judge
    yield "pyamg-classical", partial(multigrid, pyamg.ruge_stuben_solver), judge
    yield "pyamg-aggregation", partial(multigrid, pyamg.smoothed_aggregation_solver), judge


def partition(case: Case) -> Contenders:
    w = case.matrix
    adjacency, edges = pymetis.CSRAdjacency(w.indptr, w.indices), w.tocoo()

    def judge(result: Any) -> dict[str, float]:
        part = np.asarray(result[1])
        return {"cut": edges.data[part[edges.row] != part[edges.col]].sum() / 2}

    yield "metis", lambda: pymetis.part_graph(case.facts["parts"], adjacency, recursive=False), judge


def evaluate(case: Case) -> Contenders:
    rewards = case.array
    a = (sp.eye_array(len(rewards)) - case.facts["gamma"] * walk(case.matrix)).tocsc()

    def judge(values: Array) -> dict[str, float]:
        return {"error": np.abs(a @ values - rewards).max() / np.abs(values).max()}

    for name, solve in SOLVERS.items():
        yield name, partial(solve, a, rewards), judge


def plan(case: Case) -> Contenders:
    """The matrix has a row for each state and action, and the array a reward."""
    steps, rewards, ours = case.matrix, case.array, np.array(case.facts["values"])
    states, actions = np.divmod(np.arange(len(rewards)), len(rewards) // len(ours))
    process = quantecon.markov.DiscreteDP(rewards, sp.csr_matrix(steps), case.facts["gamma"], states, actions)
    process.modified_policy_iteration(max_iter=1)  # compiles it
    accuracy = 1e-9 * np.abs(ours).max()

    def modified() -> Array:
        return process.modified_policy_iteration(epsilon=accuracy, max_iter=10**6).v

    yield "quantecon-modified", modified, partial(difference, ours)
    yield "quantecon-policy", lambda: process.policy_iteration(max_iter=10**6).v, partial(difference, ours)


def read(case: Case) -> Contenders:
    yield "scipy", case.read_matrix, lambda _: {}


TASKS = {
    "Perron": perron,
    "Basis": basis,
    "Largest": largest,
    "Points": points,
    "Linear": linear,
    "Partition": partition,
    "Evaluate": evaluate,
    "Solve": plan,
    "Read": read,
}


def measure(name: str, call: Call, judge: Judge, fastest: "Synchronized[float]") -> None:
    """Print one measurement, and two more if they are quick. Lower the fastest time, if the answer is right."""
    for _ in range(3):
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < 0.2:
            answer, calls = call(), calls + 1
        verdict = judge(answer)
        metrics = " ".join(f"{value:.6g} {unit}" for unit, value in verdict.items())
        print(f"Benchmark{name} {calls} {seconds / calls * 1e9:.0f} ns/op {metrics}", flush=True)
        if verdict.get("error", 0) <= WRONG_ABOVE:
            fastest.value = min(fastest.value, seconds / calls)
        if seconds > 1:
            break


def race(case: Case) -> None:
    """Measure each peer in a process of its own, which can be stopped."""
    context = multiprocessing.get_context("fork")
    fastest = context.Value("d", BUDGET, lock=True)
    for peer, call, judge in TASKS[case.facts["name"].split("/")[0]](case):
        name = f"{case.facts['name']}/by={peer}"
        budget = min(BUDGET, GRACE + 2 * fastest.value)
        process = context.Process(target=measure, args=(name, call, judge, fastest))
        process.start()
        process.join(budget)
        if process.is_alive():
            process.kill()
            process.join()
            print(f"{name} was stopped after {budget:.1f} s", flush=True)
        elif process.exitcode:
            print(f"{name} failed", flush=True)


def main(folder: str, pattern: str = "") -> None:
    for case in map(Case, sorted(Path(folder).glob("*.json"))):
        if re.search(pattern, case.facts["name"]):
            race(case)


if __name__ == "__main__":
    main(*sys.argv[1:])
