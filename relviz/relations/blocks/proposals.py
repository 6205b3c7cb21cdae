"""Kernels that cheaply suggest changes to the clusters: moves, joins and splits."""

import numpy as np

from relviz.core.arrays import Flags, Floats, Index, Ints
from relviz.core.kernels import inlined, kernel
from relviz.relations.blocks.units import Units


@inlined
def _write_profile(
    u: int,
    units: Units,
    groups: Ints,
    l: int,
    totals: Floats,
    features: Ints,
    amounts: Floats,
    at: Index,
) -> np.int64:
    """Write a unit's links from `at` on, as features: a layer and one of l far groups.

    Where there are many they are added up first, in `totals`. Returns where they end.
    """
    first, last, end = units.indptr[u], units.indptr[u + 1], np.uint64(at)
    if last - first <= len(totals):
        for p in range(first, last):
            features[end] = units.layer[p] * l + groups[units.neighbour[p]]
            amounts[end] = units.amount[p]
            end += np.uint64(1)
    else:
        for p in range(first, last):
            totals[np.uint32(units.layer[p] * l + groups[units.neighbour[p]])] += units.amount[p]
        for feature in range(len(totals)):
            features[end], amounts[end] = feature, totals[feature]
            end += np.uint64(totals[feature] != 0)
            totals[feature] = 0
    return np.int64(end)


@inlined
def _take_best(scores: Floats, k: int) -> int:
    """The place of the highest of the first k scores, which is then struck out."""
    place, top = 0, scores[0]
    for r in range(1, k):
        if scores[r] > top:
            place, top = r, scores[r]
    scores[place] = -np.inf
    return place


@kernel
def find_rivals(
    start: int,
    stop: int,
    units: Units,
    labels: Ints,
    other_labels: Ints,
    l: int,
    odds: Floats,
    doubts: Floats,
    noise: Floats,
    rivals: Ints,
    sure: Flags,
) -> None:
    """The clusters that each unit may prefer to its own, best first and ended by -1.

    A unit has helped to set its own cluster's densities, which flatters that cluster. So rivals
    that lose by less than the cluster's `doubts` count, and only one that wins by more is `sure`.
    """
    kinds, width = odds.shape
    totals, scores = np.zeros(kinds - 3, np.float32), np.zeros(width, np.float32)
    features, amounts = np.zeros(kinds + 3, np.uint32), np.zeros(kinds + 3, np.float32)
    for u in range(start, stop):
        items = units.sizes[u, 0]
        end = _write_profile(u, units, other_labels, l, totals, features, amounts, np.int64(0))
        for size in range(3):
            features[end + size], amounts[end + size] = (
                kinds - 3 + size,
                units.sizes[u, size] / items,
            )
            amounts[end + size + 3] = 0
        for r in range(width):
            scores[r] = 0
        for at in range(0, end + 3, 4):  # four at a time, to pass over the scores less often
            f0, f1, f2, f3 = features[at], features[at + 1], features[at + 2], features[at + 3]
            a0, a1, a2, a3 = amounts[at], amounts[at + 1], amounts[at + 2], amounts[at + 3]
            for r in range(width):
                pair = a0 * odds[f0, r] + a1 * odds[f1, r]
                scores[r] += pair + (a2 * odds[f2, r] + a3 * odds[f3, r])

        own, doubt = scores[labels[u]] + noise[u] / items, doubts[labels[u]] * items
        scores[labels[u]] = -np.inf
        low, high = np.float32(own - doubt), np.float32(own + doubt)
        close = clear = np.int32(0)
        for r in range(width):
            close = np.int32(close + (scores[r] > low))
            clear = np.int32(clear + (scores[r] > high))
        sure[u] = clear > 0
        wanted = 1 if clear else min(int(close), len(doubts) - 1)
        for rank in range(rivals.shape[1]):
            rivals[u, rank] = _take_best(scores, len(doubts)) if rank < wanted else -1


@kernel
def find_nearest(start: int, stop: int, roots: Floats, masses: Floats, nearest: Ints) -> None:
    """For each cluster, those that it would lose least by joining, by Ward's rule.

    `roots` is features × clusters, scaled so that squared distance approximates lost likelihood.
    """
    features, k = roots.shape
    lengths, scores = np.zeros(k, np.float32), np.zeros(k, np.float32)
    for f in range(features):
        for b in range(k):
            lengths[b] += roots[f, b] * roots[f, b]
    for a in range(start, stop):
        for b in range(k):
            scores[b] = lengths[a] + lengths[b]
        for f in range(features):
            twice = roots[f, a] + roots[f, a]
            for b in range(k if twice else 0):
                scores[b] -= twice * roots[f, b]
        for b in range(k):
            scores[b] *= -masses[a] * masses[b] / (masses[a] + masses[b])
        scores[a] = -np.inf
        for rank in range(nearest.shape[1]):
            nearest[a, rank] = _take_best(scores, k)


@kernel
def project_members(
    start: int,
    stop: int,
    bounds: Ints,
    members: Ints,
    units: Units,
    groups: Ints,
    l: int,
    layers: int,
    steps: int,
    places: Floats,
) -> None:
    """Turn the `places` of each cluster's members toward the way in which they differ most.

    It is power iteration on their standardised profiles over l `groups` of the other side.
    """
    totals, direction = np.zeros(layers * l, np.float32), np.zeros(layers * l, np.float32)
    mean, used = np.zeros(layers * l, np.float32), np.zeros(layers * l + 1, np.uint32)
    for cluster in range(start, stop):
        first, size = bounds[cluster], bounds[cluster + 1] - bounds[cluster]
        room, mass = 1, 1e-12
        for u in members[first : first + size]:
            room += min(int(np.int64(units.indptr[u + 1] - units.indptr[u])), len(totals))
            mass += units.sizes[u, 1] + units.sizes[u, 2]
        features, amounts = np.empty(room, np.uint32), np.empty(room, np.float32)
        ends, count, ones = np.zeros(size + 1, np.uint32), 0, 0.0
        for i in range(size):
            u = members[first + i]
            ends[i + 1] = _write_profile(
                u, units, groups, l, totals, features, amounts, np.int64(ends[i])
            )
            for e in range(ends[i], ends[i + 1]):
                amounts[e] = abs(amounts[e]) * np.float32(units.sizes[u, 0])
                used[count] = features[e]
                count += mean[features[e]] == 0
                mean[features[e]] += amounts[e] + np.float32(1e-20)  # never 0 once it is used
                ones += amounts[e]

        for _ in range(steps):
            centre = expected = 0.0
            scale = 1e-30
            for i in range(size):
                u = members[first + i]
                centre += places[first + i] * (units.sizes[u, 1] + units.sizes[u, 2]) / mass
                scale = max(scale, abs(places[first + i]))
            for f in used[:count]:
                direction[f] = 0
            for i in range(size):
                place = np.float32((places[first + i] - centre) / scale)
                for e in range(ends[i], ends[i + 1]):
                    direction[features[e]] += amounts[e] * place
            for f in used[:count]:
                is_gap = layers > 1 and f // l % 2 == 1
                direction[f] = 0 if is_gap else direction[f] / (mean[f] + ones / count)
                expected += direction[f] * mean[f] / mass
            for i in range(size):
                u, place = members[first + i], np.float32(0)
                for e in range(ends[i], ends[i + 1]):
                    place += amounts[e] * direction[features[e]]
                own = units.sizes[u, 1] + units.sizes[u, 2]
                places[first + i] = (place - expected * own) / (own + 1e-12)
        for f in used[:count]:
            mean[f] = 0
