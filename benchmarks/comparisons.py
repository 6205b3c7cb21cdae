"""Quality and speed of clustering from comparisons.

    python -m benchmarks.comparisons [--first-seed N] [--seeds N] [PART ...]

cblearn is installed on first use. Its results are kept under benchmarks/.peers/, because they take
about twenty minutes; the part `speed` always times it anew. Times are CPU seconds.
"""

import argparse
import hashlib
import os
import sys
import warnings
from functools import partial
from itertools import combinations, product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score, confusion_matrix

import relviz
from benchmarks import peers
from benchmarks.timing import timed
from relviz.comparisons.ca2.programs import hard_steps
from relviz.comparisons.ca2.projection import CvxpyProjection, KernelProjection
from relviz.datasets import planted_answers, square_answers
from relviz.models.quadruplets import question_numbers

MODELS = ("CKL", "GNMDS", "STE", "TSTE")
SLOW_MODELS = ("SOE",)  # ten restarts by default, so only for the small cases
EMBEDDINGS = [*product(MODELS, [10]), ("TSTE", 30)]
CLEAN = partial(planted_answers, 1000, 0.95)
NOISY = partial(planted_answers, 1000, 0.5, noise=0.125)


def paper(seeds):
    """The paper's two experiments, over five times as many seeds."""
    seeds = range(seeds.start, seeds.start + 5 * len(seeds))
    for n, side, count in ((16, 10, 1024), (24, 3, 1152)):
        runs = [square_answers(n, side, count, kind="quadruplets", random_state=s) for s in seeds]
        for method in ("ca2-hard", "ca2-soft"):
            found = [relviz.cluster(run.answers, method, k=4).clusters for run in runs]
            right = np.array([*map(accuracy, (run.clusters for run in runs), found)])
            exact = np.mean(right == 1)
            print(f"square({n}, {side}), {method}: accuracy {right.mean():.3f}, exact {exact:.0%}")


def a_step(seeds):
    """The A-steps of real runs. Both sides build their problem once, and may start warm."""
    warnings.filterwarnings("ignore", "Solution may be inaccurate")
    for n, side, count in ((16, 10, 1024), (24, 3, 1152), (100, 6, 5000)):
        seconds, gap = {}, 0.0
        for seed in seeds:
            answers = square_answers(n, side, count, kind="quadruplets", random_state=seed).answers
            steps = hard_steps(answers, k=4, n_init=1, max_cycles=4)
            targets = [step.X @ step.Q for step in steps if step.stage == "A"]
            problem = answers.quadruplets, n
            solvers = {"kernel": KernelProjection(*problem), "exact": CvxpyProjection(*problem)}
            solvers |= {s: CvxpyProjection(*problem, solver=s) for s in ("CLARABEL", "OSQP", "SCS")}
            objectives = {}
            for name, project in solvers.items():
                project(targets[0].T[::-1, ::-1])  # compiles, on a target that gives nothing away
                taken, found = timed(lambda: [*map(project, targets)])  # noqa: B023
                objectives[name] = np.linalg.norm(np.subtract(found, targets), axis=(1, 2))
                seconds[name] = seconds.get(name, 0) + taken / len(targets) / len(seeds)
            gap = max(gap, abs(objectives["kernel"] - objectives["exact"]).max())
        ours = seconds.pop("kernel")
        best = min(seconds, key=seconds.get)
        print(
            f"n = {n}: {ours * 1e3:.2f} ms, {seconds[best] / ours:.0f} times faster than {best}; "
            f"objectives differ by {gap:.0e} at most"
        )


def recovery(seeds):
    """Random questions, with k not given."""
    for name, make in {
        "planted(1000, 0.95), 9,500": partial(CLEAN, 9500),
        "planted(1000, 0.5), 12.5% flips, 95,000": partial(NOISY, 95_000),
        "square(200, 6), 2,400": partial(square_answers, 200, 6, 2400),
    }.items():
        runs = (make(random_state=seed) for seed in seeds)
        scores = [ari(run.clusters, relviz.cluster(run.answers).clusters) for run in runs]
        print(f"{name}: ARI {np.mean(scores):.3f}, lowest {min(scores):.3f}")


def chosen(seeds):
    """A random fifth of the budget, and then `next_questions` in 16 rounds, with k not given."""
    for name, make, budget in (("clean", CLEAN, 6500), ("noisy", NOISY, 52_000)):
        scores = []
        for seed in seeds:
            run = make(budget // 5, random_state=seed)
            answers = run.answers
            for _ in range(16):
                questions = relviz.next_questions(relviz.cluster(answers), budget // 20)
                answers = answers.extended(run.ask(questions))
            scores.append(ari(run.clusters, relviz.cluster(answers).clusters))
        print(f"{name}, {len(answers):,}: ARI {np.mean(scores):.3f}, lowest {min(scores):.3f}")


def noise(seeds):
    """Answers with no clusters behind them, over ten times as many seeds."""
    seeds = range(seeds.start, seeds.start + 10 * len(seeds))
    for name, flips in (("coin flips", 0.5), ("random similarities", 0.0)):
        for n, count in ((16, 100), (16, 1000), (60, 1500), (200, 4000)):
            runs = (planted_answers(n, 0, count, noise=flips, random_state=s) for s in seeds)
            share = np.mean([relviz.cluster(run.answers).k == 1 for run in runs])
            print(f"{name}, {n} items, {count:,} answers: one cluster in {share:.0%}")


def field(seeds):
    """Known classes, with k given, against the peer with the best mean on each case."""
    cases = {
        f"{name}, {each} answers an item, {flips:.1%} flips": partial(measured, name, each, flips)
        for name in ("iris", "wine", "digits")
        for each, flips in ((20, 0.0), (175 if name == "wine" else 60, 0.125))
    }
    if os.environ.get("RELVIZ_CORPUS"):
        cases = {f"cars, k = {k}": partial(cars, k) for k in (3, 4)} | cases
    for name, make in cases.items():
        scores = []
        for seed in seeds:
            answers, truth, k = make(seed)
            found = {"relviz": relviz.cluster(answers, k=k, random_state=seed).clusters}
            found |= spectral(answers, k) | cblearn(answers, k)[0]
            scores.append({method: ari(truth, labels) for method, labels in found.items()})
        means = pd.DataFrame(scores).mean()
        ours, best = means.pop("relviz"), means.idxmax()
        print(f"{name}: ARI {ours:.3f}, against {means[best]:.3f} for {best}")


def humans(seeds):
    """The number of clusters in people's answers, and how far the seeds agree."""
    if not os.environ.get("RELVIZ_CORPUS"):
        return print("skipped: RELVIZ_CORPUS is not set")
    for name in ("cars.most_central.csv", "food100.triplets.csv.gz", "materials.triplets.csv.gz"):
        answers = relviz.read_comparisons(corpus(name))
        found = [relviz.cluster(answers, random_state=seed).clusters for seed in seeds]
        scores = [adjusted_rand_score(*two) for two in combinations(found, 2)]
        counts = [clusters.nunique() for clusters in found]
        print(f"{name}: k = {counts}; ARI {np.mean(scores):.2f}, lowest {min(scores):.2f}")


def many(seeds):
    """Many groups of ten, and the cost of not being told how many."""
    for name, k, make in (
        ("60,000 random", 20, partial(planted_answers, 200, 0.95, 60_000, k=20)),
        ("120,000 random", 40, partial(planted_answers, 400, 0.95, 120_000, k=40)),
        ("400,000 random", 60, partial(planted_answers, 600, 0.95, 400_000, k=60)),
        ("1,000,000 random", 100, partial(planted_answers, 1000, 0.95, 1_000_000, k=100)),
        ("2,000 picked", 20, partial(picked, 20)),
        ("10,000 picked", 100, partial(picked, 100)),
        ("200,000 about clouds", 100, partial(clouds, 100)),
    ):
        rows = []
        for seed in seeds[: 3 if "clouds" in name else None]:
            run = make(random_state=seed)
            seconds, found = timed(partial(relviz.cluster, run.answers))
            given, _ = timed(partial(relviz.cluster, run.answers, k=k))
            rows.append((found.k == k, ari(run.clusters, found.clusters), seconds, given))
        right, scores, seconds, given = np.transpose(rows)
        print(
            f"{k} groups, {name}: k is right in {right.sum():.0f} of {len(right)}, "
            f"lowest ARI {scores.min():.2f}; {seconds.mean():.2f} s, "
            f"or {seconds.sum() / given.sum():.1f} times that with k"
        )


def gradients(seeds):
    """Lines and rings with 30 answers an item, 5% of them wrong, over five times as many seeds."""
    seeds = range(seeds.start, seeds.start + 5 * len(seeds))
    for n, even, ring in product((50, 100, 300), (True, False), (False, True)):
        counts = []
        for seed in seeds:
            at = np.arange(n) / n if even else np.random.default_rng(seed).random(n)
            places = np.column_stack((np.cos(2 * np.pi * at), np.sin(2 * np.pi * at)))
            places = places if ring else at[:, None]
            answers = relviz.Comparisons.from_points(places, 30 * n, noise=0.05, random_state=seed)
            counts.append(relviz.cluster(answers).k)
        where = f"{'evenly' if even else 'at random'} on a {'ring' if ring else 'line'}"
        print(f"{n} items {where}: one cluster in {np.mean(np.equal(counts, 1)):.0%}")


def small(seeds):
    """Small studies with 5% wrong answers, and weak groups, over five times as many seeds."""
    seeds, square = (
        range(seeds.start, seeds.start + 5 * len(seeds)),
        partial(square_answers, noise=0.05),
    )
    for name, k, make in (
        ("4 clouds of 4, 8 deviations apart", 4, partial(square, 16, 8, 480)),
        ("4 clouds of 15, 4 apart", 4, partial(square, 60, 4, 2400)),
        ("4 clouds of 50, 4 apart", 4, partial(square, 200, 4, 8000)),
        ("one cloud of 16", 1, partial(square, 16, 0, 480)),
        ("one cloud of 60", 1, partial(square, 60, 0, 2400)),
        ("4 weak groups among 50", 4, partial(planted_answers, 50, 0.6, 20_000)),
    ):
        counts = [relviz.cluster(make(random_state=seed).answers).k for seed in seeds]
        print(f"{name}: k is right in {np.mean(np.equal(counts, k)):.0%}")


def stopping(seeds):
    """Add a third more answers until the result is settled."""
    for make in (partial(planted_answers, 100, 0.95), partial(square_answers, 100, 6)):
        for flips in (0.0, 0.15):
            stops = []
            for seed in seeds:
                run, count = make(20_000, noise=flips, random_state=seed), 100
                while not (found := relviz.cluster(run.answers.head(count))).settled:
                    if (count := count * 4 // 3) > len(run.answers):
                        break
                stops.append((count, ari(run.clusters, found.clusters)))
            counts, scores = np.transpose(stops)
            print(
                f"{make.func.__name__}, {flips:.0%} flips: stops at {np.median(counts):,.0f} "
                f"with ARI {scores.mean():.2f}, lowest {scores.min():.2f}"
            )


def careless(seeds):
    """Three guessers among 20 respondents with 200 answers each. The rest get 10% wrong."""
    for make in (partial(planted_answers, 200, 0.95), partial(square_answers, 200, 6)):
        rows = []
        for seed in seeds:
            run = make(4000, noise=0.1, random_state=seed).with_respondents(20, guessers=3)
            given = run.answers, run.answers[np.arange(4000) % 20 < 17], run.answers.positions
            found = [relviz.cluster(answers) for answers in given]
            exact = found[0].respondents()["careless"].tolist() == [False] * 17 + [True] * 3
            rows.append((exact, *(ari(run.clusters, x.clusters) for x in found)))
        exact, weighed, without, unnamed = np.mean(rows, axis=0)
        print(
            f"{make.func.__name__}: exactly those flagged in {exact:.0%}; ARI {weighed:.3f}, "
            f"against {without:.3f} without them and {unnamed:.3f} without names"
        )


def embedding(seeds):
    """Accuracy on a tenth of people's questions that neither side saw, against cblearn's best."""
    if not os.environ.get("RELVIZ_CORPUS"):
        return print("skipped: RELVIZ_CORPUS is not set")
    for name in ("materials.triplets.csv.gz", "food100.triplets.csv.gz"):
        answers = relviz.read_comparisons(corpus(name))
        rows, n = answers.quadruplets, len(answers.items)
        questions = question_numbers(rows, n)[:: len(rows) // len(answers)]
        held = np.random.default_rng(seeds[0]).permutation(len(answers))[questions] % 10 == 0
        train, test = answers[~held], answers[held].quadruplets
        seconds, found = timed(partial(relviz.cluster, train, random_state=seeds[0]))
        theirs = {
            f"{model} in {size}-D": cblearn_points(train, model, size) for model, size in EMBEDDINGS
        }
        scores = {model: predicted(points, test) for model, (points, _) in theirs.items()}
        best = max(scores, key=scores.get)
        print(
            f"{name}: {predicted(found.embedding.to_numpy(), test):.1%} in {seconds:.1f} s, "
            f"against {scores[best]:.1%} in {theirs[best][1]:.1f} s for {best}"
        )


def speed(seeds):
    """At 1,000 items, against the cblearn model that is most accurate on the first seed."""
    for name, make, repeats in (
        ("clean", partial(CLEAN, 9500), len(seeds)),
        ("noisy", partial(NOISY, 95_000), 3),
    ):
        runs = [make(random_state=seed) for seed in seeds[:repeats]]
        tried = cblearn(runs[0].answers, 4, dimensions=[4])[0]
        scores = [ari(runs[0].clusters, labels) for labels in tried.values()]
        best, rows = [MODELS[np.argmax(scores)]], []
        for run in runs:
            found, seconds = cblearn(run.answers, 4, best, [4], keep=False)
            for k in (4, None):
                taken, result = timed(partial(relviz.cluster, run.answers.positions, k=k))
                found[f"k={k}"], seconds[f"k={k}"] = result.clusters, taken
            rows += [(m, ari(run.clusters, found[m]), seconds[m]) for m in found]
        means = pd.DataFrame(rows, columns=["method", "ARI", "seconds"])
        means = means.groupby("method", sort=False).mean()
        print(name, means.assign(faster=means.seconds.iloc[0] / means.seconds).round(3), sep="\n")


def scale(seeds):
    """10,000 items with k not given, each in a new process."""
    for name, make in (
        ("planted", partial(planted_answers, 10_000, 0.95)),
        ("square", partial(square_answers, 10_000, 6)),
    ):
        for count in (250_000, 500_000, 1_000_000):
            run = make(count, random_state=seeds[0])
            done = peers.run(sys.executable, "relviz_cluster.py", triplets=run.answers.positions)
            print(
                f"{name}, {count:,}: ARI {ari(run.clusters, done.outputs['labels']):.3f} in "
                f"{done.cpu_seconds:.1f} s ({done.cpu_seconds / count * 1e6:.1f} µs an answer), "
                f"{done.peak_bytes / 1e6:.0f} MB"
            )


def clouds(k, random_state):
    """`k` far-apart Gaussians of ten items each, with 200 answers an item."""
    rng, clusters = np.random.default_rng(random_state), np.arange(10 * k) % k
    points = 20 * rng.normal(size=(k, 6))[clusters] + rng.normal(size=(10 * k, 6))
    answers = relviz.Comparisons.from_points(points, 2000 * k, random_state=random_state)
    return SimpleNamespace(answers=answers, clusters=clusters)


def picked(k, random_state):
    """Ten triplets an item, whose second is from its group of ten. 5% of them are reversed."""
    rng, n = np.random.default_rng(random_state), 10 * k
    anchors = np.arange(n).repeat(10)
    positives = (anchors + k * rng.integers(1, 10, len(anchors))) % n
    negatives = (anchors + k * rng.integers(10, size=len(anchors)) + rng.integers(1, k, 10 * n)) % n
    rows = np.column_stack((anchors, positives, negatives))
    answers = np.where(rng.random((len(rows), 1)) < 0.05, rows[:, [0, 2, 1]], rows)
    return SimpleNamespace(answers=answers, clusters=np.arange(n) % k)


def measured(name, each, flips, seed):
    """Triplets about up to 500 rows of a scikit-learn set. Wine's mixed units are scaled."""
    points, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    points = points / points.std(axis=0) if name == "wine" else points
    kept = np.random.default_rng(seed).permutation(len(points))[:500]
    count = each * len(kept)
    answers = relviz.Comparisons.from_points(points[kept], count, noise=flips, random_state=seed)
    return answers, truth[kept], len(set(truth))


def cars(k, seed):
    """People's answers, shuffled. With k = 3 the four outliers are not scored."""
    classes = pd.read_csv(corpus("cars.classes.csv")).sample(frac=1, random_state=seed)
    answers = relviz.read_comparisons(corpus("cars.most_central.csv"), items=classes["name"])
    truth = pd.factorize(classes["class"].mask((classes["class"] == "outlier") & (k == 3)))[0]
    return answers[np.random.default_rng(seed).permutation(len(answers))], truth, k


def spectral(answers, k):
    """Three usual ways to cluster the net wins S."""
    S = answers.net_wins.toarray()
    leading = np.linalg.eigh(S)[1][:, -k:]
    graph = SpectralClustering(k, affinity="precomputed", random_state=0)
    return {
        "eigenvectors of S": KMeans(k, n_init=10, random_state=0).fit_predict(leading),
        "spectral, S shifted": graph.fit_predict(S - S.min()),
        "spectral, S clipped": graph.fit_predict(S.clip(1e-6)),
    }


def cblearn(answers, k, models=None, dimensions=None, keep=True):
    """The labels and the seconds of each model in 2 and in max(k, 4) dimensions, by name."""
    models = models or MODELS + SLOW_MODELS * (len(answers.quadruplets) < 5000)
    runs = [(model, size) for model in models for size in dimensions or (2, max(k, 4))]
    given = dict(zip(("models", "dimensions"), zip(*runs, strict=True), strict=True))
    made = in_cblearn("cblearn_kmeans.py", answers, keep, k=k, **given)
    names = [f"{model} in {size}-D" for model, size in runs]
    return [dict(zip(names, made[part], strict=True)) for part in ("labels", "seconds")]


def cblearn_points(answers, model, dimensions):
    made = in_cblearn("cblearn_embedding.py", answers, True, model=model, dimensions=dimensions)
    return made["points"], float(made["cpu_seconds"])


def in_cblearn(script, answers, keep, **given):
    """What a script makes of the answers. With `keep`, an earlier run's will do."""
    triplets = answers.quadruplets[:, [0, 1, 3]]
    digest = hashlib.sha256(triplets.tobytes() + repr((script, given)).encode()).hexdigest()
    kept = peers.HOME / "labels" / f"{digest[:20]}.npz"
    if not (keep and kept.exists()):
        python = peers.environment("cblearn", "cblearn==0.4.0")
        done = peers.run(python, script, triplets=triplets, n=len(answers.items), **given)
        kept.parent.mkdir(exist_ok=True)
        np.savez(kept, cpu_seconds=done.cpu_seconds, **done.outputs)
    with np.load(kept) as saved:
        return dict(saved)


def predicted(points, quadruplets):
    """The share of the comparisons whose first pair is the nearer."""
    i, j, r, s = (points[column] for column in quadruplets.T)
    return np.mean(np.linalg.norm(i - j, axis=1) < np.linalg.norm(r - s, axis=1))


def corpus(name):
    return Path(os.environ["RELVIZ_CORPUS"], "comparisons", name)


def ari(truth, labels):
    return adjusted_rand_score(truth[truth >= 0], np.asarray(labels)[truth >= 0])


def accuracy(truth, labels):
    table = confusion_matrix(truth, labels)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(truth)


PARTS = {
    part.__name__: part
    for part in (
        *(paper, a_step, recovery, chosen, noise, many, gradients, small, stopping, careless),
        *(field, humans, embedding, speed, scale),
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=10)
    asked = parser.parse_args()
    relviz.cluster(planted_answers(60).answers)  # loads the kernels
    for part in asked.parts or PARTS:
        print(f"\n{part}: {PARTS[part].__doc__}")
        PARTS[part](range(asked.first_seed, asked.first_seed + asked.seeds))
