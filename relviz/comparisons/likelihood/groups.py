"""The groups model, fitted by belief propagation.

Pair (i, j) beats pair (r, s) with probability ½ (1 + g ([zᵢ = zⱼ] − [z_r = z_s])), where z holds
the clusters and g is the sharpness. For each comparison that it is in, an item keeps a cavity: its
belief about its own cluster without that comparison.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from relviz.comparisons.geometry import one_hot
from relviz.comparisons.likelihood.votes import Votes
from relviz.runtime.arrays import Floats, Ints
from relviz.runtime.kernels import kernel
from relviz.runtime.progress import checkpoint

MAX_MESSAGES = 100_000_000  # comparisons × clusters, at up to 16 bytes each
FEW_MESSAGES = 500_000  # up to here they cost too little to be worth avoiding
AT_ONCE = 100_000  # comparisons × clusters to predict, which stay in the cache
MAX_SWEEPS = 60
SETTLED = 1e-3
SHARPNESS = (0.05, 0.98)


class Graph(NamedTuple):
    """Which items each comparison holds, and the reverse.

    `members` has rows (anchor, near, far) or (i, j, r, s); among quadruplets a triplet ends in -1.
    Item i is at the flat places `places[starts[i]:starts[i + 1]]`. `verdicts` are the votes'.
    """

    members: NDArray[np.int32]
    starts: Ints
    places: NDArray[np.int32]
    verdicts: Floats


class Groups(NamedTuple):
    """A fit. `evidence` is the log of how much likelier the answers are than under coin flips."""

    beliefs: Floats
    sharpness: float
    evidence: float

    @property
    def k(self) -> int:
        return int(self.beliefs.shape[1])

    @property
    def labels(self) -> Ints:
        return np.asarray(self.beliefs.argmax(axis=1))

    @property
    def score(self) -> float:
        """The evidence, less a price for each cluster. One cluster scores 0."""
        return float(self.evidence - (self.k - 1) / 2 * np.log(len(self.beliefs)))

    def predict(self, rows: Ints) -> Floats:
        """The probability of each comparison's answer."""
        margins = []
        for part in np.array_split(rows, 1 + len(rows) * self.k // AT_ONCE):
            i, j, r, s = (self.beliefs.take(column, axis=0) for column in part.T)
            margins.append(np.vecdot(i, j) - np.vecdot(r, s))
        return np.asarray((1 + self.sharpness * np.concatenate(margins)) / 2)

    def occupied(self) -> "Groups":
        """Without the clusters that are no item's likeliest."""
        beliefs = self.beliefs[:, np.unique(self.labels)]
        return self._replace(beliefs=beliefs / beliefs.sum(axis=1, keepdims=True))

    def refitted(self, votes: Votes) -> "Groups":
        return fit_groups(link(votes), 0.9 * self.beliefs + 0.1 / self.k, self.sharpness)


def half_sure(labels: Ints, k: int) -> Floats:
    """Beliefs to start from."""
    return one_hot(labels, k) / 2 + 0.5 / k


def sharpness_of(backing: Floats) -> float:
    """The likeliest, for labels with this backing."""
    return float(np.clip(backing.sum() / (abs(backing).sum() + 1), *SHARPNESS))


def link(votes: Votes) -> Graph:
    rows, n = votes.rows, votes.n
    three = rows[:, 0] == rows[:, 2]
    members = rows[:, [0, 1, 3]]
    if not three.all():
        members = np.where(three[:, None], np.insert(members, 3, -1, axis=1), rows)
    members = np.ascontiguousarray(members, np.int32)
    used = np.flatnonzero(members.ravel() >= 0)
    entries = np.ones(len(used), bool), (members.ravel()[used], used)
    incidence = sparse.csr_array(entries, shape=(n, members.size))  # a counting sort
    starts, places = incidence.indptr.astype(np.int64), incidence.indices.astype(np.int32)
    return Graph(members, starts, places, votes.verdicts)


def fit_groups(graph: Graph, start: Floats, sharpness: float | None = None) -> Groups:
    """Pass messages from the beliefs `start` until they settle, learning sharpness and shares."""
    (n, k), d = start.shape, len(graph.members)
    # A sharpness at which the start is amplified, as far as the data allow, but not frozen.
    g = sharpness or float(np.clip(1.5 * k / np.sqrt(4 * d / n + 1), 0.1, 0.8))
    beliefs, shares, margins = (
        np.array(start, np.float64, order="C"),
        np.full(k, 1 / k),
        np.empty(d),
    )
    cavities = beliefs.astype(np.float32).take(graph.members.ravel(), axis=0)
    for sweep in range(MAX_SWEEPS):
        checkpoint()
        change, item_terms = pass_messages(*graph, cavities, beliefs, shares, g, margins)
        fitted = g
        if sweep >= 2 or sharpness:
            slopes = margins / (1 + g * margins)
            g = float(np.clip(g + slopes.sum() / (slopes @ slopes + 1e-9), *SHARPNESS))
            shares = (beliefs.sum(axis=0) + n / (2 * k)) / (1.5 * n)
            if change < SETTLED and abs(g - fitted) < 0.01:
                break
    return Groups(beliefs, g, float(item_terms + np.log1p(fitted * margins).sum()))


@kernel
def pass_messages(
    members: Ints,
    starts: Ints,
    places: Ints,
    verdicts: Floats,
    cavities: Floats,
    beliefs: Floats,
    shares: Floats,
    g: float,
    margins: Floats,
) -> tuple[float, float]:
    """Update each item's belief and cavities in turn, and each comparison's expected margin.

    Returns the mean change of a belief, and the items' part of the Bethe evidence.
    """
    n, width = len(beliefs), members.shape[1]
    index = np.uint64  # an unsigned index needs no check for counting from the end
    k = index(beliefs.shape[1])
    belief, clipped = np.empty(k), np.empty(k, np.float32)
    change = item_terms = 0.0
    for item in range(n):
        for c in range(k):
            belief[c] = shares[c]
        # An item's own cavities are not read in its turn, so they hold its messages meanwhile.
        for at in range(starts[item], starts[item + 1]):
            place = places[index(at)]
            row = index(place) // index(3) if width == 3 else index(place) // index(4)
            first = np.int64(row) * width
            slot, force = place - first, g * verdicts[row]
            if width == 3 or members[row, 3] < 0:
                partner, left, right = first + (slot == 0), first, first + 2 - (slot == 2)
                anchor, pull = slot == 0, force - 2 * force * (slot == 2)
            else:
                partner, left = first + (slot ^ 1), first + 2 - (slot & 2)
                right, anchor, pull = left + 1, False, force - force * (slot & 2)
            # An anchor's rival is the far item's cluster; otherwise it is the other pair's match.
            match = np.float32(0.0)
            for c in range(k):
                match += cavities[index(left), c] * cavities[index(right), c]
            against = pull * anchor
            base = 1 - (pull - against) * match
            for c in range(k):
                message = base + pull * cavities[index(partner), c]
                message -= against * cavities[index(right), c]
                cavities[index(place), c] = message
                belief[c] *= message
            if (starts[item + 1] - at) & 63 == 1:
                total = 0.0
                for c in range(k):
                    total += belief[c]
                for c in range(k):
                    belief[c] = max(belief[c] / total, 1e-150)
                item_terms += np.log(total)
        for c in range(k):
            change += abs(belief[c] - beliefs[item, c])
            beliefs[item, c] = belief[c]
            clipped[c] = max(belief[c], 1e-12)  # keeps single precision clear of slow denormals
        norms = 1.0
        for at in range(starts[item], starts[item + 1]):
            own = index(places[index(at)])
            norm = np.float32(0.0)
            for c in range(k):
                cavities[own, c] = clipped[c] / cavities[own, c]
                norm += cavities[own, c]
            scale = np.float32(1.0) / norm
            for c in range(k):
                cavities[own, c] *= scale
            # Every member of a comparison sees the same margin once the messages have settled.
            margins[own // index(3) if width == 3 else own // index(4)] = (scale - 1) * (1 / g)
            norms *= float(norm)
            if (starts[item + 1] - at) & 63 == 1:
                item_terms += np.log(norms)
                norms = 1.0
    return change / n, item_terms
