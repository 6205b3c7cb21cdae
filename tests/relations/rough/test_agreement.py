"""The fast path against the plain loop, the paper's figures and the author's program."""

import json
from pathlib import Path

import numpy as np
import pytest

import relviz
from relviz.datasets import diagonal_blocks
from relviz.relations.rough import loop, records
from tests.relations.rough import plain

# Results for the matrices that Aszalós (2021, CC BY 4.0) prints as Figures 5 to 9.
FIGURES = json.loads(Path(__file__).with_name("figures.json").read_text())
KINDS = [
    ("jaccard", False),
    ("jaccard", True),
    ("rough", False),
    ("outgoing", True),
    ("both", True),
]
CONVERSIONS = [
    lambda x: 1.0 if x >= 1 / 3 else -1.0,
    lambda x: 2 * (x / 2) ** (5 / 6) - 1,
    lambda x: 100 * (x - 0.4),
    lambda x: x,
    lambda x: x + 0.1,
]


def random_matrix(rng, square, most):
    """Noisy blocks, often with repeated and empty rows."""
    shape = rng.integers(1, most, 2)[[0, int(not square)]]
    rows, columns = (rng.integers(0, rng.integers(1, 7), n) for n in shape)
    inside = rows[:, None] == (rows if square else columns)
    odds = np.where(inside, rng.choice([0.2, 0.5, 0.8, 1]), rng.choice([0, 0.03, 0.1, 0.3]))
    return (rng.random(shape) < odds) & (rng.random((shape[0], 1)) > rng.choice([0, 0.2]))


def assert_agrees(matrix, coefficient, homogeneous, **settings):
    result = relviz.decompose(
        matrix, "rough", coefficient=coefficient, homogeneous=homogeneous, **settings
    )
    found = *map(plain.partition_of, result.labels), result.details["settled"]
    assert found == plain.decompose(matrix, coefficient, homogeneous, **settings), settings


@pytest.mark.parametrize(
    "case", FIGURES, ids=lambda c: "{file}-{coefficient}-{exponent}".format(**c)
)
def test_figures(case):
    relation = relviz.datasets.load(Path(case["file"]).stem)
    settings = {name: case[name] for name in ("coefficient", "exponent")}
    result = relviz.decompose(relation, "rough", **settings)
    assert relviz.rough.groups(result.row_clusters) == case["row_clusters"]
    assert relviz.rough.groups(result.column_clusters) == case["column_clusters"]
    assert result.entropy == pytest.approx(case["entropy"], abs=5e-5)
    assert relviz.rough.entropy(relation) == pytest.approx(case["entropy_whole"], abs=5e-5)
    assert result.details["settled"]


def test_results_of_the_authors_program(corpus):
    cases = json.loads((corpus / "conformance" / "cases.json").read_text())
    assert cases
    for case in cases:
        matrix = np.array([[int(cell) for cell in row] for row in case["matrix"]])
        settings = {name: case[name] for name in ("coefficient", "exponent")}
        result = relviz.decompose(matrix, "rough", **settings)
        found = [[sorted(x + 1 for x in c) for c in plain.partition_of(s)] for s in result.labels]
        assert found == [case["row_clusters"], case["column_clusters"]]


@pytest.mark.parametrize(("coefficient", "homogeneous"), KINDS)
def test_powers_agree_with_the_plain_loop(coefficient, homogeneous):
    rng = np.random.default_rng(0)
    for _ in range(200):
        assert_agrees(
            random_matrix(rng, homogeneous, 22),
            coefficient,
            homogeneous,
            exponent=rng.choice([0.2, 0.5, 0.7, 1, 1, 2, 3, 200]),
            tolerance=rng.choice([0, 0, 0.2, 0.5]),
            empty=rng.choice(["alike", "apart"]),
        )


@pytest.mark.parametrize(("coefficient", "homogeneous"), KINDS)
def test_other_conversions_agree_with_the_plain_loop(coefficient, homogeneous, monkeypatch):
    monkeypatch.setattr(loop, "_MEMO", 13)  # so that its entries collide
    rng = np.random.default_rng(1)
    for conversion in CONVERSIONS * 8:
        matrix = random_matrix(rng, homogeneous, 18)
        assert_agrees(matrix, coefficient, homogeneous, conversion=conversion)


@pytest.mark.parametrize("seed", range(8))
def test_agrees_over_many_joins_and_calls(seed, monkeypatch):
    """Enough objects that most sleep through a pass, and that their bitsets take several words."""
    monkeypatch.setattr(loop, "_PAIRS_PER_CALL", 1000)
    monkeypatch.setattr(records, "KEPT_PAIRS", 300)
    planted = diagonal_blocks(14, (10, 8), density=0.3, noise=0.005, random_state=seed)
    matrix = planted.relation.matrix.toarray()
    assert_agrees(matrix, "rough", False, exponent=(0.2, 0.35)[seed % 2], tolerance=seed // 4 / 5)


def test_a_table_of_forces_agrees_even_when_it_overflows(monkeypatch):
    monkeypatch.setattr(loop, "_PAIRS_PER_CALL", 30)
    tables, blank, rng = [], records.Table.blank, np.random.default_rng(3)

    def cramped(clusters, objects):
        table = blank(clusters, objects)
        if objects:  # with room for one new cluster at most
            tables.append(
                table := table._replace(sums=table.sums[: len(clusters) + 2 + objects % 2])
            )
        return table

    monkeypatch.setattr(records.Table, "blank", cramped)
    for _ in range(400):
        settings = {"exponent": rng.choice([0.3, 0.5, 0.7, 1]), "tolerance": rng.choice([0, 0.3])}
        assert_agrees(random_matrix(rng, False, 40), "rough", False, **settings)
    assert {bool(table.rows[0]) for table in tables} == {True, False}
