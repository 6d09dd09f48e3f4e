"""Time other libraries on the inputs that `go run ./bench/suite -keep FOLDER` left.

Usage: python peers.py FOLDER [PATTERN]

Prints in benchstat's format. `error` is the worst relative difference from eigenwalk's checked
answer, or for policy evaluation the Bellman residual. A peer over the budget is left out.
"""

import json
import multiprocessing
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import pymetis
import quantecon
import scipy.io
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as sla
from sksparse.cholmod import cho_factor
from sksparse.klu import klu_solve
from sksparse.umfpack import umf_solve

BUDGET = 12  # seconds for one call
DENSE_UP_TO = 10_000

Array = Any
Call = Callable[[], Any]
Judge = Callable[[Any], str]
Contenders = Iterator[tuple[str, Call, Judge]]


def walk(w: Array) -> Array:
    degrees = w.sum(axis=1)
    return sp.diags_array(1 / np.where(degrees > 0, degrees, 1)) @ w


def superlu(a: Array, b: Array) -> Array:
    return sla.splu(a, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve(b)


SOLVERS: dict[str, Callable[[Array, Array], Array]] = {"klu": klu_solve, "umfpack": umf_solve, "superlu": superlu}


def stationary(w: Array, solve: Callable[[Array, Array], Array]) -> Array:
    """Fix the last component at 1, and solve the other balance equations."""
    balance = (sp.eye_array(w.shape[0]) - walk(w)).T.tocsc()
    psi = np.append(solve(balance[:-1, :-1], -balance[:-1, [-1]].toarray()[:, 0]), 1)
    return psi / psi.sum()


def perron(w: Array, file: Path, facts: Any) -> Contenders:
    ours = np.load(file.with_suffix(".npy"))

    def judge(psi: Array) -> str:
        return f"{np.abs(np.asarray(psi) / ours - 1).max():.2g} error"

    if facts["eta"] < 1:
        edges = w.tocoo()
        graph = igraph.Graph(w.shape[0], np.column_stack(edges.coords), directed=True)
        weights = None if (edges.data == 1).all() else edges.data.tolist()
        yield "prpack", lambda: graph.pagerank(damping=facts["eta"], weights=weights), judge
        return
    for name, solve in SOLVERS.items():
        yield name, lambda: stationary(w, solve), judge  # noqa: B023 - run before the next turn
    if w.shape[0] <= DENSE_UP_TO:
        dense = walk(w).toarray()
        quantecon.gth_solve(np.full((2, 2), 0.5))  # compiles it
        yield "quantecon", lambda: quantecon.gth_solve(dense), judge


def basis(w: Array, _: Path, facts: Any) -> Contenders:
    ours = np.array(facts["values"])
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
        flipped = (2 * sp.eye_array(n) - laplacian()).tocsr()
        return 2 - sla.eigsh(flipped, k, which="LA", ncv=min(n, max(60, 2 * k + 1)), tol=1e-8, rng=0)[0]

    def judge(values: Array) -> str:
        return f"{np.abs(np.sort(values)[:k] - ours).max() / ours[-1]:.2g} error"

    yield "arpack-cholmod", shift_invert, judge
    if ours[-1] > 0.005:  # below this it never finishes
        yield "arpack", plain, judge
    if n <= 2000:
        yield "lapack", lambda: scipy.linalg.eigh(laplacian().toarray(), subset_by_index=(0, k - 1))[0], judge


def partition(w: Array, _: Path, facts: Any) -> Contenders:
    adjacency, edges = pymetis.CSRAdjacency(w.indptr, w.indices), w.tocoo()

    def judge(result: Any) -> str:
        part = np.asarray(result[1])
        return f"{edges.data[part[edges.row] != part[edges.col]].sum() / 2:g} cut"

    yield "metis", lambda: pymetis.part_graph(facts["parts"], adjacency, recursive=False), judge


def evaluate(w: Array, file: Path, facts: Any) -> Contenders:
    rewards = np.load(file.with_suffix(".npy"))
    a = (sp.eye_array(w.shape[0]) - facts["gamma"] * walk(w)).tocsc()

    def judge(values: Array) -> str:
        return f"{np.abs(a @ values - rewards).max() / np.abs(values).max():.2g} error"

    for name, solve in SOLVERS.items():
        yield name, lambda: solve(a, rewards), judge  # noqa: B023 - run before the next turn


def read(_: Array, file: Path, __: Any) -> Contenders:
    yield "scipy", lambda: scipy.io.mmread(file, spmatrix=False).tocsr(), lambda _: ""


TASKS = {"Perron": perron, "Basis": basis, "Partition": partition, "Evaluate": evaluate, "Read": read}


def measure(name: str, call: Call, judge: Judge) -> None:
    """Print one measurement, and two more if they are quick."""
    for _ in range(3):
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < 0.2:
            answer, calls = call(), calls + 1
        print(f"Benchmark{name} {calls} {seconds / calls * 1e9:.0f} ns/op {judge(answer)}", flush=True)
        if seconds > 1:
            break


def main(folder: str, pattern: str = "") -> None:
    for description in sorted(Path(folder).glob("*.json")):
        facts, file = json.loads(description.read_text()), description.with_suffix(".mtx")
        if not re.search(pattern, facts["name"]):
            continue
        w = scipy.io.mmread(file, spmatrix=False).tocsr()
        for peer, call, judge in TASKS[facts["name"].split("/")[0]](w, file, facts):
            name = f"{facts['name']}/by={peer}"
            process = multiprocessing.get_context("fork").Process(target=measure, args=(name, call, judge))
            process.start()
            process.join(BUDGET)
            if process.is_alive():
                process.kill()
                print(f"{name} took over {BUDGET} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
