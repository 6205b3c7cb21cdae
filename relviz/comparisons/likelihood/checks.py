"""Judging a fit on what it has not seen."""

from typing import NamedTuple

import numpy as np

from relviz.comparisons.likelihood.groups import fit_groups, link
from relviz.comparisons.likelihood.spectrum import find_spectrum
from relviz.core.arrays import Floats, Ints
from relviz.core.quadruplets import pair_keys, question_numbers

ONE_IN = 8
FOLDS = 10
ENOUGH_PAIRS = 1500
CONVINCING = 3.0  # standard errors


class Split(NamedTuple):
    """Comparisons to fit and to test on. `questions` numbers the questions of those in `test`."""

    train: Ints
    test: Ints
    questions: Ints

    def lead(self, gains: Floats) -> float:
        """The mean of the test rows' `gains` in standard errors, with a question as one draw."""
        sums = np.bincount(self.questions, gains)
        return float(sums.sum() / (np.sqrt(sums @ sums) + 1e-12))

    def report(self, chances: Floats) -> dict[str, float]:
        return {
            "accuracy": float((1 + np.sign(chances - 0.5)).mean() / 2),
            "log_loss": float(-np.log2(chances).mean()),
            "questions": int(self.questions.max()) + 1,
        }


def hold_out(rows: Ints, n: int, rng: np.random.Generator) -> Split:
    """Set whole questions aside: a repeat left in training would give its twin away."""
    questions = question_numbers(rows, n)
    count = int(questions.max()) + 1
    shuffled = rng.permutation(count)[questions]
    held = shuffled < count // ONE_IN
    return Split(rows[~held], rows[held], shuffled[held])


def clusters_are_real(rows: Ints, n: int, k: int, rng: np.random.Generator) -> bool:
    """Whether `k` clusters found without some pairs predict how often those pairs won.

    Unseen questions would not do: a respondent can be consistent about each pair with no clusters
    behind it. Further folds are added while the pairs are few or the verdict is open.
    """
    keys, pairs = np.unique(pair_keys(rows, n), return_inverse=True)
    net = np.bincount(pairs.ravel(), np.tile([1.0, -1.0], len(rows)))
    rates = net / (1 + np.bincount(pairs.ravel()) / 4)  # repeats of a pair share its quirks
    folds = rng.permutation(len(keys)) % FOLDS
    terms, lead = np.empty(0), 0.0
    for fold in range(min(FOLDS, len(keys))):
        held = folds == fold
        train = rows[~held[pairs].any(axis=1)]
        if not len(train):
            continue
        start = find_spectrum(train, n, k - 1, rng).beliefs(k, rng)
        beliefs = fit_groups(link(train, n), start).beliefs
        i, j = np.divmod(keys[held], n)
        together = (beliefs[i] * beliefs[j]).sum(axis=1) - (beliefs.mean(axis=0) ** 2).sum()
        terms = np.append(terms, rates[held] * together)
        lead = terms.sum() / (np.sqrt(terms @ terms) + 1e-12)
        if lead > CONVINCING + 1 or (len(terms) >= ENOUGH_PAIRS and lead < 1 + fold / 4):
            break
    return bool(lead > CONVINCING)
