"""The default method: two models compete on held-out questions, and the winner gives the clusters.

Separate groups and items in a space each defeat the model that is made for the other.
"""

from typing import Any

import numpy as np
import pandas as pd

from relviz.comparisons.evidence import Evidence
from relviz.comparisons.likelihood import reliability
from relviz.comparisons.likelihood.checks import Folds
from relviz.comparisons.likelihood.cliques import FEWEST
from relviz.comparisons.likelihood.contest import Contest
from relviz.comparisons.likelihood.findings import from_groups, from_points
from relviz.comparisons.likelihood.groups import MAX_MESSAGES, Groups
from relviz.comparisons.likelihood.points import Points
from relviz.comparisons.likelihood.votes import Ballots, are_dense
from relviz.comparisons.sorts import solve_sorts
from relviz.core.clustering import Clustering
from relviz.core.comparisons import Comparisons
from relviz.explain.respondents import People, judged
from relviz.models.quadruplets import between_items
from relviz.runtime.arrays import Flags, Floats, Ints
from relviz.runtime.errors import LimitError
from relviz.runtime.progress import checkpoint

MAX_FOUND = 100  # clusters, when k is not given
NEAR_THE_LIMIT = 0.9  # a search that is short of room may stop just before it
CROSS_FITS, ROUNDS = 5, 4  # to judge the respondents, and of judging and fitting in turn
LITTLE = 0.05  # a mean change in the answers' weights that does not call for a new contest


def solve(
    answers: Comparisons, k: int | None = None, model: str = "auto", random_state: int = 0
) -> Clustering:
    rng = np.random.default_rng(random_state)
    if answers.kind == "sorts":
        return solve_sorts(answers, k, rng)
    usable = between_items(answers.quadruplets)
    evidence = Evidence.among(answers, answers.quadruplets[usable])
    k, notes = (None, ()) if k is None else evidence.reachable(k)
    rows, n = evidence.rows, evidence.n
    if not n:
        return evidence.nothing({"steadiness": 0.0})
    by_cliques = k is not None and k >= FEWEST and are_dense(len(rows), n)
    if len(rows) * (k or 2) > MAX_MESSAGES and not by_cliques:
        raise LimitError(
            f"Comparisons times clusters can reach {MAX_MESSAGES:,}, not {len(rows):,} × {k}. "
            "Use fewer clusters or fewer answers."
        )
    ballots = Ballots.of(rows, n)
    folds = Folds.deal(ballots.rows, n, rng)

    def compete(weights: Floats | float) -> tuple[Contest, Groups | Points]:
        contest = Contest(ballots.tally(weights), folds, k, max(min(MAX_FOUND, n // 2), 2), rng)
        return contest, contest.winner(model)

    contest, winner = compete(1.0)
    everyone, people = contest.votes, None if answers.context.empty else People.of(answers.trials())
    details: dict[str, Any] = {}
    if people and len(people.names) > 1 and folds.test.any():
        who = np.repeat(people.of_answers, len(usable) // len(answers))[usable]
        weights: Floats = np.ones(len(rows))
        for _ in range(ROUNDS):
            before = weights
            weights, details["respondents"] = _respondents(people, who, ballots, contest, winner)
            if np.abs(weights - before).mean() < LITTLE:
                break
            contest, winner = compete(weights)
    if isinstance(winner, Points):
        found = from_points(contest, winner)
    else:
        found = from_groups(contest, winner, recount=not k and winner is not contest.hidden)
    if folds.test.any():
        tested = everyone[folds.test]
        details["held_out"] = folds.score(tested, winner.predict(tested.rows))
    notes += found.notes
    by_messages = type(winner) is Groups
    limit = min(MAX_FOUND, MAX_MESSAGES // len(contest.votes)) if by_messages else MAX_FOUND
    if k is None and found.finest >= NEAR_THE_LIMIT * limit:
        notes += (f"The search met its limit of {limit} clusters, so there may be more.",)
    details = found.details | details
    return evidence.clustering(found.weights, found.points, notes, details, found.tree, bool(k))


def _respondents(
    people: People, who: Ints, ballots: Ballots, contest: Contest, winner: Groups | Points
) -> tuple[Floats, pd.DataFrame]:
    """A weight for each comparison that `who` gave, and the table of the respondents.

    Each answer is judged by a fit that did not see its question, since a fit bends to guesses.
    """
    votes, folds = contest.votes, contest.folds
    margins = np.empty(len(votes))
    for part in range(CROSS_FITS):
        checkpoint("weighing the respondents")
        held = folds.numbers % CROSS_FITS == part
        margins[held] = (
            2 * winner.refitted(votes[~held & ~folds.test]).predict(votes.rows[held]) - 1
        )
    margins = np.where(ballots.agrees, 1, -1) * margins[ballots.numbers]
    count, named = len(people.names), who >= 0
    each = len(who) / len(people.of_answers)  # comparisons from one judgement
    catches = reliability.evidence(people.of_catches, reliability.PLAIN * people.passes, count)

    def trust(used: Flags) -> reliability.Trust:
        return reliability.weigh(
            catches + reliability.evidence(who[used], margins[used], count) / each
        )

    weights = trust(named & ~folds.test[ballots.numbers]).reliability
    weights = np.append(weights / weights.max(), 1)[who]
    # Questions that the model leaves open would drag everybody's agreement towards a half.
    backed, stake = (
        np.bincount(who[named], x[named], count) for x in (margins.clip(0), abs(margins))
    )
    return weights, judged(backed / np.where(stake > 0, stake, np.nan), *trust(named))
