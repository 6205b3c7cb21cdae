import pandas as pd

from relviz.io.sheets import read_sheet


def test_cells_are_text_indexed_by_line(tmp_path):
    (tmp_path / "a.csv").write_text("Our study\n\nanchor;near;far\n007; NA ;\n# pause\na;b;c\n")
    sheet = read_sheet(tmp_path / "a.csv")
    assert sheet.to_numpy().tolist() == [["anchor", "near", "far"], ["007", "NA", ""], [*"abc"]]
    assert list(sheet.index) == [3, 4, 6]


def test_parquet_has_its_header_as_the_first_row(tmp_path):
    pd.DataFrame({"a": [1, None], "b": ["u", "v"]}).to_parquet(tmp_path / "a.parquet")
    assert read_sheet(tmp_path / "a.parquet").to_numpy().tolist() == [[*"ab"], [*"1u"], ["", "v"]]
