"""The answers as the models see them: each distinct comparison once, with its votes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from relviz.models.quadruplets import pair_keys
from relviz.runtime.arrays import Flags, Floats, Ints

CHUNK = 200_000  # comparisons to a thread
OFTEN = 3  # comparisons that a pair must be in, on average, for its quirks to be learnt
PAIRS_EACH = 6  # pairs to a comparison, at which random ones cover a good quarter of them


class Model(Protocol):
    def predict(self, rows: Ints) -> Floats:
        """The probability of each comparison's answer."""


class Pairs(NamedTuple):
    """The two `items` of each distinct pair, and for each comparison the `sides` that it sets."""

    items: Ints
    sides: Ints


@dataclass(frozen=True, eq=False)
class Votes:
    """Quadruplets about `n` items, and the weight of the answers for and against each.

    Asking again settles what people think about one question, and says nothing new about the rest.
    So however often it was asked, a comparison weighs at most 1.
    """

    n: int
    rows: Ints
    pro: Floats
    con: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Any) -> Self:
        return type(self)(self.n, self.rows[which], self.pro[which], self.con[which])

    @cached_property
    def chunks(self) -> list[Self]:
        starts = range(0, len(self), CHUNK)
        return [self[at : at + CHUNK] for at in starts] if len(starts) > 1 else [self]

    @cached_property
    def mentions(self) -> Ints:
        return np.bincount(self.rows.ravel(), minlength=self.n)

    @cached_property
    def shares(self) -> tuple[Floats, Floats]:
        """`pro` and `con`, scaled down to a sum of 1 where it is more."""
        total = np.maximum(self.pro + self.con, 1)
        return (self.pro / total).astype(np.float32), (self.con / total).astype(np.float32)

    @cached_property
    def verdicts(self) -> Floats:
        """The majority's answer, from 1 for the row as it stands to -1 for its reverse."""
        return np.clip(self.pro - self.con, -1, 1).astype(np.float32)

    @cached_property
    def pairs(self) -> Pairs:
        sides, keys = pd.factorize(pair_keys(self.rows, self.n).ravel())
        items = np.column_stack(np.divmod(keys, self.n))
        return Pairs(items.astype(np.int32), sides.reshape(-1, 2).astype(np.int32))

    @property
    def show_quirks(self) -> bool:
        """Whether a pair is met often enough for a fit to learn how it differs from its like."""
        return 2 * len(self) >= OFTEN * len(self.pairs.items)

    @property
    def dense(self) -> bool:
        return are_dense(len(self), self.n)

    @cached_property
    def records(self) -> tuple[Floats, Floats]:
        """Each distinct pair's wins and losses."""
        pro, con = self.shares
        sides, count = self.pairs.sides.T.ravel(), len(self.pairs.items)
        wins, losses = (np.bincount(sides, np.append(*x), count) for x in ((pro, con), (con, pro)))
        return wins.astype(float), losses.astype(float)

    @cached_property
    def distinct_records(self) -> tuple[Ints, tuple[Floats, Floats]]:
        """Which of the few distinct records each pair has, and their wins and losses."""
        wins, losses = self.records
        kinds, records = pd.factorize(wins + 1j * losses)
        return kinds, (records.real, records.imag)

    def by_pair(self, values: Floats) -> sparse.csr_array:
        """The symmetric n × n matrix with a value for each distinct pair."""
        half = sparse.csr_array((values, tuple(self.pairs.items.T)), (self.n, self.n))
        return sparse.csr_array(half + half.T)

    def tables(self, labels: Ints) -> tuple[Floats, Floats]:
        """Groups × groups: the wins of the pairs between them, and the losses, from both ends."""
        k, (i, j) = labels.max() + 1, labels[self.pairs.items.T]
        wins, losses = (np.bincount(i * k + j, x, k * k).reshape(k, k) for x in self.records)
        return 1.0 * (wins + wins.T), 1.0 * (losses + losses.T)

    def backing(self, labels: Ints) -> Floats:
        """The verdicts, as votes for a pair with one label over a pair with two, or else 0."""
        i, j, r, s = labels[self.rows.T]
        return np.asarray(self.verdicts * (1.0 * (i == j) - (r == s)))

    def log_chances(self, chances: Floats) -> Floats:
        """Each comparison's log likelihood, given the `chances` of the rows as they stand."""
        pro, con = self.shares
        return np.asarray(pro * np.log(chances) + con * np.log1p(-chances))

    def score(self, fit: Model) -> float:
        """The log likelihood of all the votes."""
        return float(self.log_chances(fit.predict(self.rows)).sum())


def are_dense(comparisons: int, n: int) -> bool:
    """Whether so many are enough to cover a good share of the pairs of `n` items."""
    return comparisons * PAIRS_EACH >= n * (n - 1) / 2


class Ballots(NamedTuple):
    """Which of the distinct `rows` each of the given comparisons is, and whether it `agrees`."""

    n: int
    rows: Ints
    numbers: Ints
    agrees: Flags

    @classmethod
    def of(cls, rows: Ints, n: int) -> "Ballots":
        sides = pd.factorize(pair_keys(rows, n).ravel())[0].reshape(-1, 2)
        won, lost = sides.T
        numbers, keys = pd.factorize(np.minimum(won, lost) * sides.size + np.maximum(won, lost))
        model = np.empty(len(keys), np.intp)
        model[numbers] = np.arange(len(rows))
        return cls(n, rows[model], numbers, won == won[model][numbers])

    def tally(self, weights: Floats | float = 1.0) -> Votes:
        """The votes, when the given comparisons have these `weights`."""
        pro, con = (np.bincount(self.numbers, weights * x) for x in (self.agrees, ~self.agrees))
        return Votes(self.n, self.rows, pro.astype(float), con.astype(float))
