"""The default method: the clusters that describe a relation in the fewest bits."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from relviz.core.decomposition import Decomposition
from relviz.core.errors import InputError, LimitError
from relviz.core.progress import progress_shown
from relviz.core.relation import Relation
from relviz.relations.blocks import advice
from relviz.relations.blocks.clusters import Clusters
from relviz.relations.blocks.search import MOST_CLUSTERS, Search
from relviz.relations.blocks.units import Problem, build_problem

Wanted = tuple[int | None, ...]
MANY = MOST_CLUSTERS // 4


def solve(
    relation: Relation,
    k: int | tuple[int, int] | None,
    correct_degrees: bool,
    n_init: int,
    random_state: int,
) -> Decomposition:
    """The best of `n_init` searches. Several go through joblib, and so through any backend."""
    problem = build_problem(relation, correct_degrees)
    wanted = _wanted(problem, k)
    if not all(problem.counts):
        return Decomposition(relation, (problem.unit_of[0], problem.unit_of[-1]))
    if k is None and _is_clean(problem):
        return _as_parts(relation, problem)
    searches = [Search(problem, wanted, (random_state, run)) for run in range(n_init)]
    if n_init == 1:
        found = [searches[0].run()]
    else:
        from joblib import Parallel, delayed

        found = Parallel(prefer="threads")(delayed(search.run)() for search in searches)
    best = min(found, key=lambda clusters: clusters.bits)
    if correct_degrees and k is not None and best.bits > (one := Clusters.one(problem)).bits:
        # The shortest code would be one block, and single rows to make up the number.
        whole = _result(relation, one, wanted)
        cut = replace(whole, settings={"correct_degrees": True}).cut(k)
        return Decomposition(relation, cut.labels, notes=(advice.UNSUPPORTED,))
    return _result(relation, best, wanted)


def refine(result: Decomposition) -> Decomposition:
    """Go on with the search from the clusters of any result, such as one edited by hand."""
    correct_degrees = bool(result.settings.get("correct_degrees"))
    problem = build_problem(result.relation, correct_degrees)
    wanted = _wanted(problem, None)
    if max(result.k) > MOST_CLUSTERS:
        raise LimitError(
            f"The search takes up to {MOST_CLUSTERS:,} clusters a side, not {max(result.k):,}. "
            "Start from a coarser level."
        )
    if not all(problem.counts):
        return result
    start = [np.zeros(count, int) for count in problem.counts]
    for labels, units, items in zip(start, problem.unit_of, result.labels, strict=False):
        labels[units[units >= 0]] = np.unique(items, return_inverse=True)[1][units >= 0]
    seed = result.settings.get("random_state", 0)
    with progress_shown():
        refined = _result(result.relation, Search(problem, wanted, (seed, 0)).run(start), wanted)
    settings = {"k": None, "correct_degrees": correct_degrees, "n_init": 1, "random_state": seed}
    refined = replace(refined, method="blocks", settings=settings, edits=result.edits)
    if not any(result.cluster_names):
        return refined
    rows = _inherited(result.cluster_names[0], result.row_clusters, refined.row_clusters)
    columns = _inherited(result.cluster_names[1], result.column_clusters, refined.column_clusters)
    order = refined.row_order, refined.column_order
    return replace(refined, order=order, cluster_names=(rows, columns))


def _inherited(names: Mapping[int, str], before: pd.Series, after: pd.Series) -> dict[int, str]:
    """A name passes to the cluster with which its own shares most of the members of both."""
    heirs = {}
    for number, name in names.items():
        members = before.to_numpy() == number
        heir = int(after[members].mode()[0])
        sizes = members.sum(), (after == heir).sum()
        if heir >= 0 and 2 * (after[members] == heir).sum() > max(sizes):
            heirs[heir] = name
    return heirs


def _wanted(problem: Problem, k: int | tuple[int, int] | None) -> Wanted:
    """`k` as a number of clusters, or None, for each side of the problem."""
    wanted: Wanted = k if isinstance(k, tuple) else (k, None)
    names: tuple[str, ...] = ("distinct row", "distinct column")
    if len(problem.sides) == 1:
        if wanted[1] not in (None, wanted[0]):
            raise InputError(
                f"A homogeneous relation has one set of clusters, so k takes one number, not {k}. "
                "To cluster rows and columns apart, pass homogeneous=False."
            )
        wanted, names = wanted[:1], ("item",)
    for asked, count, name in zip(wanted, problem.counts, names, strict=True):
        if asked is not None and asked > count:
            there = f"is only 1 {name}" if count == 1 else f"are only {count:,} {name}s"
            raise InputError(f"k asks for {asked:,} clusters, but there {there}.")
        if asked is not None and asked > MOST_CLUSTERS:
            raise LimitError(f"k takes up to {MOST_CLUSTERS:,} clusters a side, not {asked:,}.")
    return wanted


def _result(relation: Relation, clusters: Clusters, wanted: Wanted) -> Decomposition:
    problem = clusters.problem
    labels = [side.astype(np.int64) for side in clusters.labels]
    for side, units, asked in zip(labels, problem.sides, wanted, strict=True):
        # With degrees corrected, empty rows have no pattern and would pad the largest cluster.
        if problem.correct_degrees and asked is None and side.any():
            side[~units.sizes[:, 1:].any(axis=1)] = side.max() + 1
    labels = [np.append(side, -1)[at] for side, at in zip(labels, problem.unit_of, strict=True)]
    notes = advice.notes(relation, clusters, chosen=not any(wanted))
    result = Decomposition(relation, (labels[0], labels[-1]), notes=notes)
    if not any(wanted) and max(clusters.k) > MANY:
        return min(result, _as_parts(relation, problem), key=lambda found: found.bits)
    return result


def _as_parts(relation: Relation, problem: Problem) -> Decomposition:
    """The independent parts. They need no table of blocks, so there may be any number of them."""
    rows, columns = advice.independent_parts(relation).labels
    placed = problem.unit_of[0] >= 0, problem.unit_of[-1] >= 0
    return Decomposition(
        relation, (np.where(placed[0], rows, -1), np.where(placed[1], columns, -1))
    )


def _is_clean(problem: Problem) -> bool:
    """Whether the relation is nothing but many full diagonal blocks, of 2 × 2 or more."""
    return problem.layers == 1 and all(  # one layer: heterogeneous, with every cell known
        len(units.sizes) > MANY and np.diff(units.indptr).max() == 1 and units.amount.min() > 1
        for units in problem.sides
    )
