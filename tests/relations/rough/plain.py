"""Aszalós's method as printed, on Python sets: what the fast path must agree with.

A partition is a list of sets, in the order of their earliest members.
"""

from itertools import combinations

import numpy as np

TIE = 1e-9
PATIENCE = 30


def upper(subset, partition, tolerance=0.0):
    return {x for c in partition if len(subset & c) / len(c) > tolerance for x in c}


def similarity_of(families, partition, tolerance, empty):
    """Equations 1 to 4. `families` holds one list of sets, or two for J‴."""
    uppers = [[upper(subset, partition, tolerance) for subset in sets] for sets in families]

    def similarity(x, y):
        union = sum(len(sets[x] | sets[y]) for sets in uppers)
        shared = sum(len(sets[x] & sets[y]) for sets in uppers)
        return shared / union if union else float(empty == "alike")

    return similarity


def singletons(count):
    return [{x} for x in range(count)]


def tidy(partition):
    return sorted((cluster for cluster in partition if cluster), key=min)


def first_of_the_best(forces):
    most = max(forces)
    return next(i for i, force in enumerate(forces) if force >= most - TIE)


def move(x, partition, force):
    offers = [sum(force(x, y) for y in cluster if y != x) for cluster in partition]
    own = next(i for i, cluster in enumerate(partition) if x in cluster)
    best = first_of_the_best(offers)
    if offers[best] > TIE and offers[best] > offers[own] + TIE:
        return tidy(c | {x} if i == best else c - {x} for i, c in enumerate(partition))
    if offers[own] < -TIE:
        return tidy([*(cluster - {x} for cluster in partition), {x}])
    return partition


def join(partition, force):
    pairs = list(combinations(partition, 2))
    bonds = [sum(force(x, y) for x in g for y in h) for g, h in pairs]
    if not pairs or max(bonds) <= TIE:
        return partition
    g, h = pairs[first_of_the_best(bonds)]
    return tidy([*(c for c in partition if c not in (g, h)), g | h])


def hopeless(history, size, patience):
    """The latest state has been seen, or the fewest clusters were reached long ago."""
    sizes = [size(state) for state in history]
    return history[-1] in history[:-1] or len(sizes) - 1 - sizes.index(min(sizes)) >= patience


def move_and_join(partition, forces_under, patience=float("inf")):
    """The clusters, and whether they settled. `forces_under(partition)` is a function of a pair."""
    history = []
    while True:
        states = [partition]
        for x in range(sum(map(len, partition))):
            states.append(move(x, states[-1], forces_under(states[-1])))
        states.append(join(states[-1], forces_under(states[-1])))
        if all(state is partition for state in states):
            return partition, True
        partition = states[-1]
        history.append(partition)
        if hopeless(history, len, patience):
            return partition, False


def decompose(
    matrix,
    coefficient,
    homogeneous=False,
    exponent=0.2,
    tolerance=0.0,
    empty="alike",
    conversion=None,
):
    """Row clusters, column clusters, and whether they settled."""
    convert = conversion or (lambda x: 2 * x**exponent - 1)
    outgoing, incoming = (
        [set(np.flatnonzero(line).tolist()) for line in side] for side in (matrix, matrix.T)
    )
    rows, columns = singletons(len(outgoing)), singletons(len(incoming))

    def forces(families, partition):
        similarity = similarity_of(families, partition, tolerance, empty)
        return lambda x, y: convert(similarity(x, y))

    if coefficient in ("outgoing", "both"):
        sides = [outgoing] if coefficient == "outgoing" else [outgoing, incoming]
        families = [[subset | {x} for x, subset in enumerate(sets)] for sets in sides]
        rows, settled = move_and_join(rows, lambda now: forces(families, now), PATIENCE)
        return rows, rows, settled

    def turn(sets, own, other):
        blocks = other if coefficient == "rough" else singletons(sum(map(len, other)))
        force = forces([sets], blocks)
        table = [[force(x, y) for y in range(len(sets))] for x in range(len(sets))]  # step "calc"
        return move_and_join(own, lambda _: lambda x, y: table[x][y])[0]

    history = []
    while True:
        before = rows, columns
        rows = turn(outgoing, rows, columns)
        if homogeneous and coefficient == "jaccard":
            return rows, rows, True
        columns = turn(incoming, columns, rows)
        if (rows, columns) == before:
            return rows, columns, True
        history.append((rows, columns))
        if hopeless(history, lambda state: len(state[0]) + len(state[1]), PATIENCE):
            return rows, columns, False


def partition_of(labels):
    labels = np.asarray(labels)
    return tidy(set(np.flatnonzero(labels == label).tolist()) for label in set(labels.tolist()))
