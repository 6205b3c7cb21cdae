import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from relviz import InputError
from relviz.io.exhibits import Exhibits

COLOURS = {"a.png": (255, 0, 0), "b.png": (0, 255, 0), "c.PNG": (0, 0, 255)}


@pytest.fixture
def folder(tmp_path):
    for name, colour in COLOURS.items():
        Image.new("RGB", (2000, 1000), colour).save(tmp_path / name)
    (tmp_path / "._a.png").write_text("a hidden twin")
    (tmp_path / "items.csv").write_text("name,image\nx,a.png\ny,b.png\nz,c.PNG\n")
    return tmp_path


@pytest.mark.parametrize(
    "form",
    [
        lambda paths: paths[0].parent,
        lambda paths: paths[0].parent / "items.csv",
        lambda paths: paths,
        lambda paths: map(str, paths),
        lambda paths: {path.stem: path.read_bytes() for path in paths},
        lambda paths: [Image.open(io.BytesIO(path.read_bytes())) for path in paths],
        lambda paths: np.array(list(COLOURS.values()))[:, None, None].repeat(2, 2) / 255,
        lambda paths: pd.DataFrame({"name": [*"xyz"], "image": paths}),
    ],
)
def test_every_form_of_pictures(folder, form):
    exhibits = Exhibits(form([folder / name for name in COLOURS]))
    images = [exhibits.image(item, 100) for item in range(len(exhibits.names))]
    assert [image.getpixel((0, 0)) for image in images] == list(COLOURS.values())
    assert all(image.width == 2 * image.height <= 100 for image in images)
    assert exhibits.shown(0, 100)["image"].startswith("data:image/")


def test_every_form_of_texts():
    texts = ["one", "two", "three"]
    named = dict(zip("xyz", texts, strict=True))
    for items in (texts, np.array(texts), pd.Series(texts), named, pd.Series(named)):
        exhibits = Exhibits(items)
        assert [exhibits.shown(at, 9) for at in range(3)] == [
            {"text": text, "image": None} for text in texts
        ]
    assert list(exhibits.names) == [*"xyz"]


def test_a_turned_photograph_stands_upright_and_deep_greys_keep_their_shades(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    Image.fromarray(np.array([[0, 1000, 4000]], np.uint16)).save(tmp_path / "b.png")
    (tmp_path / "c.png").write_text("no picture")
    exhibits = Exhibits(tmp_path)
    assert exhibits.image(0).size == (20, 40)
    assert np.asarray(exhibits.image(1))[0, :, 0].tolist() == [0, 64, 255]
    assert "'c.png' is unusable" in exhibits.shown(2, 80)["text"]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        (["a", "b"], "at least 3"),
        (["a", "b", "a"], "twice"),
        ([1, "1", 2], "twice"),
        (["a", " ", "b"], "Item 1"),
        (["a", None, "b"], "Item 1"),
        (["a", "b", "c" * 20_000], "up to 10,000"),
        (["a.png", "b.png", "c.png"], "there is no a.png"),
        (np.zeros((5, 64)), r"not \(64,\)"),
        (None, "items takes"),
    ],
)
def test_unusable_items(items, cause):
    with pytest.raises(InputError, match=cause):
        Exhibits(items)
