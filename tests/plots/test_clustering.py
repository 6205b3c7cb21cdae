import numpy as np
from matplotlib.figure import Figure

import relviz
from relviz.datasets import square_answers
from relviz.plots.figures import picture


def test_the_matrix_and_the_map_show_the_result():
    result = relviz.cluster(square_answers(20, 10, 800).answers, k=4)
    matrix, places = result.plot(figure=Figure()).axes
    shown = matrix.images[0].get_array().filled(np.nan)
    assert np.array_equal(shown, result.similarity(), equal_nan=True)
    assert [box.get_width() for box in matrix.patches] == [5] * 4
    assert np.array_equal(places.collections[0].get_offsets(), result.coordinates)


def test_names_stay_text():
    names = [r"$\nonsense{$", "<script>", "=SUM(A1)", "%_&"]
    result = relviz.cluster(relviz.Comparisons.from_points(np.eye(4), 20, items=names))
    assert picture(result, title="$^$").startswith(b"\x89PNG")
    ticks = result.plot(figure=Figure()).axes[0].get_yticklabels()
    assert {tick.get_text() for tick in ticks} == set(names)
