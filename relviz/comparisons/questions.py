"""Choosing what to ask next."""

import numpy as np
import pandas as pd

from relviz.core.arrays import Floats, Ints
from relviz.core.clustering import Clustering
from relviz.core.comparisons import Comparisons
from relviz.core.errors import InputError
from relviz.core.methods import RANDOM_STATE, Parameter
from relviz.core.quadruplets import distinct_draws, pair_keys

COUNT = Parameter("n", "integer", 20, "Number of questions.", low=0, high=1_000_000)
EXPLORING = 0.1  # the share of questions that ignore the clusters, and so may find new ones
DOUBT_FLOOR = 0.01
DRAWS = 4


def next_questions(
    groups: Clustering | Comparisons, n: int = 20, random_state: int = 0
) -> pd.DataFrame:
    """The `n` most useful questions: "is `anchor` more like `left` or like `right`?"

    Mostly an unsure item is set against sure members of the clusters that it may belong to. Until
    there are clusters, the least mentioned items are asked about at random. No question comes
    twice while a new one can be found, and which side an item is on means nothing.
    """
    if not isinstance(groups, Clustering | Comparisons):
        raise InputError(f"next_questions takes what cluster returns, not {type(groups).__name__}.")
    n, seed = COUNT.check(n), RANDOM_STATE.check(random_state)
    if isinstance(groups, Comparisons):
        from relviz.comparisons.likelihood.search import solve

        groups = solve(groups, random_state=seed)
    answers, size = groups.comparisons, len(groups.items)
    if size < 3:
        raise InputError(f"A question needs 3 items, not {size}. Name them all with items=.")
    # More answers give a new draw, so that a loop needs no seeds of its own.
    rng = np.random.default_rng([seed, len(answers)])
    asked = answers.quadruplets[answers.quadruplets[:, 0] == answers.quadruplets[:, 2]]
    taken = _keys(asked[:, [0, 1, 3]], size)
    chosen = np.empty((0, 3), np.intp)
    for draw in range(2 * DRAWS):
        if len(chosen) >= n:
            break
        count = 2 * n + 20 * 4 ** max(draw - DRAWS, 0)
        rows = _exploring(answers.mentions, count, rng)
        if groups.k > 1 and draw < DRAWS:
            aimed = rng.random(count) >= EXPLORING
            rows[aimed] = _deciding(groups, int(aimed.sum()), rng)
        rows = rows[(rows != np.roll(rows, 1, axis=1)).all(axis=1)]
        keys, first = np.unique(_keys(rows, size), return_index=True)
        chosen = np.vstack((chosen, rows[np.sort(first[~np.isin(keys, taken)])]))
        taken = np.append(taken, keys)
    chosen = np.vstack((chosen[:n], distinct_draws(size, max(n - len(chosen), 0), 3, rng)))
    chosen[:, 1:] = rng.permuted(chosen[:, 1:], axis=1)
    columns = zip(("anchor", "left", "right"), chosen.T, strict=True)
    return pd.DataFrame({header: groups.items[column] for header, column in columns})


def _keys(rows: Ints, size: int) -> Ints:
    return np.asarray(pair_keys(rows[:, 1:], size)[:, 0] * size + rows[:, 0])


def _exploring(mentions: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Random questions whose anchors take turns, from the least mentioned up."""
    size = len(mentions)
    rows = distinct_draws(size, count, 3, rng).astype(np.intp)
    anchors = np.resize(np.lexsort((rng.random(size), mentions)), count)
    return np.asarray((rows + (anchors - rows[:, 0])[:, None]) % size)


def _deciding(groups: Clustering, count: int, rng: np.random.Generator) -> Ints:
    """Questions that tell an unsure anchor's likeliest cluster from a rival."""
    beliefs = groups.memberships.fillna(1 / groups.k).to_numpy()
    clusters, sureness = groups.clusters.to_numpy(), beliefs.max(axis=1)
    doubt = (1 - sureness + DOUBT_FLOOR) ** POWER
    anchors = rng.choice(len(doubt), count, p=doubt / doubt.sum())
    first = _draw(beliefs[anchors] ** SHARP, rng)
    rivals = beliefs[anchors] + 1e-3 / groups.k
    rivals[np.arange(count), first] = 0
    # Each cluster is stood for by the surer half of its members, and by two if it has them.
    ranked = np.lexsort((rng.random(len(doubt)), -sureness.round(3), clusters))
    starts = np.searchsorted(clusters[ranked], np.arange(groups.k + 1))
    pool = np.minimum(np.diff(starts), np.diff(starts) // 2 + 2)
    sides = [ranked[starts[c] + rng.integers(pool[c])] for c in (first, _draw(rivals, rng))]
    return np.column_stack((anchors, *sides))


def _draw(weights: Floats, rng: np.random.Generator) -> Ints:
    """A column for each row, in proportion to its weights."""
    return np.asarray((weights / rng.exponential(size=weights.shape)).argmax(axis=1))


POWER = 1
SHARP = 1
