from relviz.runtime.wording import a_table


def test_a_table_takes_the_article_of_its_spoken_size():
    sizes = [1, 8, 11, 18, 80, 110, 180, 812, 1800, 8000, 11_500, 118_000]
    assert [n for n in sizes if a_table(n, 5).startswith("an ")] == [
        8,
        11,
        18,
        80,
        812,
        8000,
        11_500,
    ]
    assert a_table(1800, 14) == "a 1,800 × 14 table"
