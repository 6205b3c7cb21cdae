"""Running other people's tools, each in an environment of its own.

A peer's script defines `run(**inputs)`, which takes arrays and plain values and returns a dict of
arrays, such as `{"labels": ...}`. Only that call is timed, not the script's imports. This file is
also the program that runs inside the peer's environment, so it needs nothing but NumPy.
"""

import runpy
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import NamedTuple

import numpy as np

HOME = Path(__file__).parent / ".peers"
SCRIPTS = Path(__file__).parent / "scripts"


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the whole process, with its imports
    outputs: dict


def environment(name, *requirements):
    """The Python of the environment `name`, which is made when its requirements are new."""
    folder = HOME / name
    python, stamp = folder / "bin" / "python", folder / "requirements.txt"
    wanted = "\n".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {name}...", file=sys.stderr)
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "numpy", *requirements], check=True)
        stamp.write_text(wanted)
    return python


def conda_environment(name, *packages):
    """Like `environment`, but from conda-forge. None without micromamba, mamba or conda."""
    python = HOME / name / "bin" / "python"
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer and not python.exists():
        print(f"Installing {name}...", file=sys.stderr)
        options = "-y", "-q", "-p", HOME / name, "--override-channels", "-c", "conda-forge"
        subprocess.run([installer, "create", *options, *packages], check=True)
    return python if python.exists() else None


def run(python, script, *, timeout=None, **inputs):
    """Call `run(**inputs)` of scripts/`script` in a new process. `sys.executable` runs relviz.

    Raises `subprocess.TimeoutExpired` after `timeout` seconds.
    """
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "inputs.npz"), Path(folder, "outputs.npz")
        np.savez(given, **inputs)
        # -P keeps this folder's modules from hiding the peer's own.
        command = [python, "-P", __file__, SCRIPTS / script, given, made]
        subprocess.run(command, check=True, timeout=timeout, cwd=folder)  # some write logs
        outputs = _load(made)
    seconds, cpu_seconds, peak = outputs.pop("_costs")
    return Run(float(seconds), float(cpu_seconds), int(peak), outputs)


def _load(path):
    with np.load(path) as arrays:
        return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def _peak_bytes():
    """Linux only. `getrusage` would do elsewhere, but it counts the parent's peak as well."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def _serve(script, given, made):
    work, inputs = runpy.run_path(script)["run"], _load(given)
    wall, cpu = time.perf_counter(), time.process_time()
    outputs = work(**inputs)
    costs = time.perf_counter() - wall, time.process_time() - cpu, _peak_bytes()
    np.savez(made, _costs=costs, **outputs)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
