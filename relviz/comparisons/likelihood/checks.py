"""Judging a fit on what it has not seen."""

from typing import NamedTuple

import numpy as np

from relviz.comparisons.likelihood.cliques import Cliques, SmallGroups
from relviz.comparisons.likelihood.groups import (
    FEW_MESSAGES,
    MAX_MESSAGES,
    Groups,
    fit_groups,
    half_sure,
    link,
)
from relviz.comparisons.likelihood.spectrum import find_spectrum
from relviz.comparisons.likelihood.votes import Model, Votes
from relviz.models.quadruplets import question_numbers
from relviz.runtime.arrays import Flags, Floats, Ints

FOLDS = 10
ENOUGH_PAIRS = 1500
CONVINCING = 3.0  # standard errors
DECISIVE = 7.0  # in log evidence: a thousand to one


class Folds(NamedTuple):
    """A random number for each comparison's question, which deals whole questions into ten folds.

    A repeat or a twin left in training would give a held-out answer away. One fold is the `trial`,
    which makes every choice of model. Another is the `test`, which makes none and gives the score.
    """

    questions: Ints

    @classmethod
    def deal(cls, rows: Ints, n: int, rng: np.random.Generator) -> "Folds":
        questions = question_numbers(rows, n)
        return cls(rng.permutation(int(questions.max()) + 1)[questions])

    @property
    def numbers(self) -> Ints:
        return self.questions % FOLDS

    @property
    def train(self) -> Flags:
        return self.numbers < FOLDS - 2

    @property
    def trial(self) -> Flags:
        return np.equal(self.numbers, FOLDS - 2)

    @property
    def test(self) -> Flags:
        return np.equal(self.numbers, FOLDS - 1)

    def lead(self, gains: Floats, held: Flags | slice = slice(None)) -> float:
        """The mean of the `held` votes' `gains` in standard errors, with a question as one draw."""
        return standard_errors(np.bincount(self.questions[held], gains).astype(float))

    def lead_on_trial(self, trial: Votes, fit: Model, other: Model) -> float:
        """How much better `fit` predicts the trial's votes, in standard errors."""
        ours, theirs = (trial.log_chances(x.predict(trial.rows)) for x in (fit, other))
        return self.lead(ours - theirs, self.trial)

    def score(self, answers: Votes, chances: Floats) -> dict[str, float]:
        """How well `chances` predict the test's `answers`, with every repeat as an answer."""
        pro, con = answers.pro, answers.con
        total = pro.sum() + con.sum()
        return {
            "accuracy": float(1 + (pro - con) @ np.sign(chances.round(9) - 0.5) / total) / 2,
            "log_loss": float(-(pro @ np.log2(chances) + con @ np.log2(1 - chances)) / total),
            "questions": len(np.unique(self.questions[self.test])),
        }


def groups_are_real(
    votes: Votes, best: Groups, train: Flags, trained: Groups, rng: np.random.Generator
) -> bool:
    """Whether the groups hold for pairs, and not only for questions.

    A respondent can be consistent about each pair with no clusters behind it. Often the pairs'
    records are decisive, or `trained`, which saw only `train`, predicts the pairs that it never
    saw. If not, folds of the pairs are left out in turn, while they are few or the verdict is open.
    """
    if Cliques(votes).evidence(best) > DECISIVE:
        return True
    (pairs, sides), (wins, losses), k = votes.pairs, votes.records, best.k
    rates = (wins - losses) / (1 + (wins + losses) / 4)  # repeats of a pair share its quirks

    def agreement(beliefs: Floats, held: Flags) -> Floats:
        i, j = pairs[held].T
        together = np.vecdot(beliefs[i], beliefs[j]) - (beliefs.mean(axis=0) ** 2).sum()
        return np.asarray(rates[held] * together)

    unseen = np.bincount(sides[train].ravel(), minlength=len(pairs)) == 0
    if standard_errors(agreement(trained.beliefs, unseen)) > CONVINCING + 1:
        return True
    if len(votes) * k > (FEW_MESSAGES if isinstance(best, SmallGroups) else MAX_MESSAGES):
        return False  # the folds take messages, which would be too many or would not find them
    folds = rng.permutation(len(pairs)) % FOLDS
    terms, lead = np.empty(0), 0.0
    for fold in range(min(FOLDS, len(pairs))):
        held = folds == fold
        if not len(rest := votes[~held[sides].any(axis=1)]):
            continue
        start = half_sure(find_spectrum(rest, k - 1, rng).labels(k, rng), k)
        terms = np.append(terms, agreement(fit_groups(link(rest), start).beliefs, held))
        lead = standard_errors(terms)
        if lead > CONVINCING + 1 or (len(terms) >= ENOUGH_PAIRS and lead < 1 + fold / 4):
            break
    return lead > CONVINCING


def standard_errors(terms: Floats) -> float:
    """How far the sum of independent `terms` is above 0."""
    return float(terms.sum() / (np.sqrt(terms @ terms) + 1e-12))
