import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import relviz
from relviz.datasets import square_answers
from relviz.plots.figures import picture


def test_the_matrix_and_the_map_show_the_result():
    result = relviz.cluster(square_answers(20, 10, 800).answers, k=4)
    matrix, places = result.plot(figure=Figure()).axes[0].child_axes
    shown = matrix.images[0].get_array().filled(np.nan)
    assert np.array_equal(shown, result.similarity(), equal_nan=True)
    assert [box.get_width() for box in matrix.patches] == [5] * 4
    assert np.array_equal(places.collections[0].get_offsets(), result.coordinates)


def test_names_stay_text():
    names = [r"$\nonsense{$", "<script>", "=SUM(A1)", "%_&"]
    result = relviz.cluster(relviz.Comparisons.from_points(np.eye(4), 20, items=names))
    assert picture(result, title="$^$").startswith(b"\x89PNG")
    ticks = result.plot(figure=Figure()).axes[0].child_axes[0].get_yticklabels()
    assert {tick.get_text() for tick in ticks} == set(names)


@pytest.fixture(scope="module")
def faces():
    points = np.random.default_rng(0).normal(np.repeat(3 * np.eye(3), 12, axis=0), 0.4)
    names = [f"face number {n}" for n in range(36)]
    return relviz.cluster(relviz.Comparisons.from_points(points, 1500, items=names), k=3)


@pytest.mark.parametrize("width", [None, 85])
def test_every_item_is_named_on_the_map_and_no_name_covers_a_dot_or_a_name(faces, width):
    ax = faces.plot(figure=Figure(), width=width).axes[0].child_axes[-1]
    assert not width or ax.figure.get_figwidth() * 25.4 == pytest.approx(width, abs=0.2)
    assert [text.get_text() for text in ax.texts] == list(faces.items)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    dots = ax.transData.transform(faces.coordinates)
    assert {(box.count_overlaps(boxes), box.count_contains(dots)) for box in boxes} == {(1, 0)}
    unnamed = faces.plot(figure=Figure(), names=False, matrix=False).axes[0].child_axes[0]
    assert [text.get_text() for text in unnamed.texts] == ["0", "1", "2"]


def test_items_are_drawn_as_their_pictures(faces, tmp_path):
    for n in range(1, 36):
        Image.new("L", (8, 8), 7 * n).save(tmp_path / f"face number {n}.png")
    ax = faces.plot(figure=Figure(), pictures=tmp_path, matrix=False).axes[0].child_axes[0]
    *boxes, legend = ax.artists
    assert [text.get_text() for text in legend.get_texts()] == [*"012"]
    shown = {tuple(box.xy): box.offsetbox.get_data()[0, 0, 0] for box in boxes}
    assert shown == {tuple(xy): 7 * n for n, xy in enumerate(faces.coordinates.to_numpy()) if n}
    assert [text.get_text() for text in ax.texts] == ["face number 0"]
    with pytest.raises(relviz.InputError, match="No picture is named"):
        faces.plot(pictures=dict.fromkeys("abc", np.eye(2)))


def test_clusters_of_items_can_be_crossed(faces):
    assert faces.crosstab(np.repeat([*"abc"], 12)).strength == pytest.approx(1)


def test_many_clusters_get_sharp_blocks_and_numbers_that_do_not_collide():
    anchors = np.arange(600).repeat(9)
    positives = (anchors + 60 * np.tile(np.arange(1, 10), 600)) % 600
    negatives = (anchors + np.random.default_rng(0).integers(1, 60, len(anchors))) % 600
    result = relviz.cluster(np.column_stack((anchors, positives, negatives)))
    matrix, places = result.plot(figure=Figure()).axes[0].child_axes
    assert np.array_equal(
        matrix.images[0].get_array().filled(0), np.eye(60).repeat(10, 0).repeat(10, 1)
    )
    matrix.figure.draw_without_rendering()
    for texts in matrix.get_yticklabels(), places.texts:
        boxes = [text.get_window_extent() for text in texts]
        assert len(boxes) >= 20
        assert {box.count_overlaps(boxes) for box in boxes} == {1}
