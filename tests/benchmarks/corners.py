"""The slowest known uses of the command, and each feature on few and on many points, beside a plain fit of 1M rows.

python -m tests.benchmarks.corners [WORD ...]    runs the cases whose data or options hold any of the words
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks import data

MILLION = 1_000_000
_MOST_SECONDS = 60
_TURNS_IF_CHOSEN = 4


def _written(path, **columns):
    np.savetxt(path, np.transpose(list(columns.values())), "%.8g", ",", header=",".join(columns), comments="")


def measured_decay(path, count):
    """With errors in both x and y, and one reading in fifty spoilt."""
    random = np.random.default_rng(1)
    x = random.uniform(0.2, 10, count)
    y = 5 * np.exp(-x / 2.2) + 1 + random.normal(0, 0.05, count) + (random.random(count) < 0.02)
    _written(path, x=x + random.normal(0, 0.04, count), y=y, sx=np.full(count, 0.04), sy=np.full(count, 0.05))


def spectrum(path, count):
    x = np.linspace(400, 700, count)
    peaks = (3, 450, 6), (5, 520, 9), (2, 545, 7), (4, 610, 12), (1, 660, 5)
    y = sum(height * np.exp(-(((x - centre) / width) ** 2) / 2) for height, centre, width in peaks)
    _written(path, x=x, y=y + 0.5 + np.random.default_rng(2).normal(0, 0.05, count))


def runs(path, count, number):
    """Decays that share their time constant."""
    random = np.random.default_rng(3)
    x, run = random.uniform(0, 10, count), np.arange(count) % number
    _written(path, x=x, y=(3 + run / number) * np.exp(-x / 2.2) + 1 + random.normal(0, 0.05, count), run=run)


def wide(path, count):
    values = np.random.default_rng(4).normal(np.arange(30.0)[:, None], 0.3, (30, count))
    _written(path, x=np.arange(30.0), **{f"c{number}": column for number, column in enumerate(values.T[1:], 1)})


FILES = {
    "wave": data.write_csv,
    "quick wave": partial(data.write_csv, shape="quick wave"),
    "decay": measured_decay,
    "spectrum": spectrum,
    "ten runs": partial(runs, number=10),
    "200 runs": partial(runs, number=200),
    "wells": data.write_plate,
    "columns": wide,
}
WELLS = " ".join(f"--y well{number}" for number in range(384))
UNKNOWNS = " ".join(f"--unknown 'S{number} {1.5 + number / 100} {1.52 + number / 100}'" for number in range(300))
SHORTHAND = {"WELLS": WELLS, "UNKNOWNS": UNKNOWNS}
FEATURES = [
    ("decay", "--sigma sy --sigma-x sx"),
    ("decay", "--model exponential --sigma sy --sigma-x sx"),
    ("decay", "--model exponential --robust"),
    ("decay", "--model double-exponential"),
    ("decay", "--model two-lines"),
    ("decay", "--model exponential --weighting scatter"),
    ("decay", "--model exponential UNKNOWNS"),
    ("decay", "--model exponential --export a.html"),
    ("decay", "--model exponential --export a.report.pdf"),
    ("wave", "--model spline"),
    ("wave", "--model spline --robust"),
    ("wave", "--model damped-sine"),
    ("spectrum", "--model peaks"),
    ("spectrum", "--model peaks --shape voigt --robust"),
    ("ten runs", "--group run --model exponential"),
    ("ten runs", "--group run --model exponential --share tau"),
    ("ten runs", "--group run --model exponential --robust --export a.html"),
]
CASES = [
    ("wave", MILLION, "--degree 10 --points"),
    ("wave", MILLION, "--degree 10 --points --json"),
    ("wave", MILLION, "--degree 10 --export a.csv"),
    ("quick wave", MILLION, "--degree 10 --robust"),
    ("quick wave", MILLION, "--model fourier --robust"),
    ("quick wave", 2000, "--harmonics 40"),
    ("quick wave", 2000, "--harmonics 100"),
    ("quick wave", 2000, "--centers 1000 --width 0.1 --robust"),
    ("columns", 20_000, "--save a.tugfit"),
    ("wells", 384, "WELLS --model dose-response --summary"),
    ("wells", 384, "WELLS --model dose-response --summary --robust"),
    ("wells", 384, "WELLS --model dose-response --share hill"),
    ("wells", 384, "WELLS --model exponential --summary"),
    ("wells", 384, "WELLS --degree 1 --summary"),
    ("200 runs", 100_000, "--group run --model exponential --summary"),
    *((kind, count, options) for kind, options in FEATURES for count in (300, MILLION)),
]


def cost(folder, kind, count, options):
    """Seconds on the clock, since the passes run on several cores, and megabytes at the peak."""
    if not (path := Path(folder, f"{kind} {count}.csv")).exists():
        FILES[kind](path, count)
    arguments = shlex.split(" ".join(SHORTHAND.get(word, word) for word in options.split()))
    command = ["timeout", str(_MOST_SECONDS), sys.executable, Path("main.py").resolve(), "fit", path, "--overwrite"]
    environment = os.environ | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    with subprocess.Popen([*command, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, "failed or stopped" if status else ""


def main(folder, words=()):
    """Each case takes turns with the plain fit, since speed drifts. Chosen ones take more, and the least counts."""
    print("| data | options | time | of a plain fit | memory |\n" + "| --- " * 5 + "|")
    for kind, count, options in CASES:
        if not words or any(word in f"{kind}, {count:,} {options}" for word in words):
            turns = [
                (cost(folder, "wave", MILLION, "--degree 10"), cost(folder, kind, count, options))
                for _ in range(_TURNS_IF_CHOSEN if words else 1)
            ]
            (plain, *_), (seconds, megabytes, failure) = map(min, zip(*turns, strict=True))
            cells = f"{kind}, {count:,}", f"`{options}`", f"{seconds:.1f} s", failure or f"{seconds / plain:.1f}×"
            print("|", " | ".join(cells), f"| {megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder, sys.argv[1:])
