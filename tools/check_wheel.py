"""Build the wheel, install it outside the checkout, and do the main job with it.

python -m tools.check_wheel          a wheel, in a new environment with its dependencies
python -m tools.check_wheel --git    the last commit, by its git URL
"""

import argparse
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent

MAIN_JOB = """
import sys
from pathlib import Path

import ipykernel, voila  # what `relviz explore` runs
import relviz
from relviz import frontend

assert Path(relviz.__file__).resolve().is_relative_to(Path(sys.prefix).resolve()), relviz.__file__
for name in relviz.__all__:
    getattr(relviz, name)
for name in relviz.datasets.names():
    assert relviz.datasets.load(name).matrix.nnz, name
relviz.datasets.load("zoo").to_frame().to_csv("table.csv")
result = relviz.decompose("table.csv")
assert min(result.k) > 1, result.k
view = relviz.explore(result)
assert view.result.k == result.k
view.close()
print(Path(frontend.__file__).parent)
"""


def names(folder: Path, *patterns: str) -> set[Path]:
    return {path.relative_to(folder) for pattern in patterns for path in folder.glob(pattern)}


def check(folder: Path, from_git: bool) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command: object) -> str:
        words = [str(word) for word in command]
        return subprocess.check_output(words, cwd=folder, env=environment, encoding="utf-8")

    origin = folder / "clone" if from_git else CHECKOUT
    if from_git:
        run("git", "clone", "--quiet", CHECKOUT, origin)
    scripts = "**/*.js", "**/*.css"
    front_end = names(origin / "relviz" / "frontend", *scripts)
    course = names(origin / "notebooks", "*.ipynb")
    if from_git:
        source = f"git+{origin.as_uri()}"
    else:
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", CHECKOUT)
        source = str(next(folder.glob("relviz-*.whl")))
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", source)

    installed = Path(run(programs / "python", "-c", MAIN_JOB).splitlines()[-1])
    assert front_end and names(installed, *scripts) == front_end

    outputs = ["out.html", "out.png", "out.xlsx", "out.relviz"]
    print(run(programs / "relviz", "decompose", "table.csv", *(f"-o{name}" for name in outputs)))
    assert all((folder / name).stat().st_size for name in outputs)
    run(programs / "relviz", "notebooks", "course")
    assert course and names(folder / "course", "*.ipynb") == course
    print("The installed package runs, and finds its data, notebooks and front end.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--git", action="store_true", help="install the last commit instead")
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch), parser.parse_args().git)
