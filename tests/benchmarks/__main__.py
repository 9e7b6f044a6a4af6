"""Times Tugfit beside its peers, and prints the ratios as Markdown. It needs a display, such as Xvfb's.

xvfb-run -s "-screen 0 1366x768x24" uv run --group bench python -m tests.benchmarks [PART ...]

The parts are headline, corners, width and scale.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from tests.benchmarks import data
from tests.benchmarks.corners import main as slow_corners

MILLION = 1_000_000
VEUSZ_MEGABYTES = 490  # quoted, not run here
COMMANDS = {
    "line": "",
    "degree 10": "--degree 10",
    "automatic λ": "--degree 10 --ridge auto",
    "robust": "--degree 10 --robust",
    "Bayesian": "--degree 10 --bayes",
    "Fourier, automatic period": "--model fourier --trend 1",
    "RBF, all automatic": "--model rbf",
    "custom terms": "--terms x;sin(1.3*x)",
    "predict and solve": "--degree 10 --at 3 --solve-for 2",
    "save": "--degree 10 --save {folder}/a.tugfit",
    "export a figure": "--degree 10 --export {folder}/a.png",
    "export a report": "--degree 10 --export {folder}/a.html",
    "export the points": "--degree 10 --export {folder}/a.csv",
}
JOBS = {  # of the window, each with its sizes
    "nonlinear": (300, MILLION),
    "peaks": (300, MILLION),
    "series": (300, MILLION),
    "plate": (384,),
    "columns": (20_000,),
}


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
        for name in ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_NUM_THREADS"):
            self.environment.pop(name, None)

    def run(self, *arguments, peer=False):
        """The seconds and the output. Peers have every core; Tugfit keeps BLAS to one, as `main.py` does."""
        environment = self.environment | ({} if peer else {"OPENBLAS_NUM_THREADS": "1"})
        start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
        return time.perf_counter() - start, done.stdout

    def ask(self, module, *arguments, peer=False):
        return json.loads(self.run("-m", f"tests.benchmarks.{module}", *arguments, peer=peer)[1])

    def process_ms(self, *arguments, runs):
        return 1e3 * statistics.median(self.run(*arguments)[0] for _ in range(runs))

    def in_turns(self, mine, theirs, runs=9):
        """The least milliseconds of Tugfit's process and a peer's. They alternate, since speed drifts.

        A median would flatter Tugfit on a virtual machine, where the peers' fresh memory is at times very slow to come.
        """
        turns = [
            (self.run(*mine)[0], self.run("-m", "tests.benchmarks.processes", *theirs, peer=True)[0])
            for _ in range(runs)
        ]
        return [1e3 * min(times) for times in zip(*turns, strict=True)]

    def frames(self, count, *players, runs):
        """The least medians of each player, and last of the bare script. They too take turns."""
        players = *players, "bare"
        turns = [[self.ask("frames", who, count, peer=who == "bare") for who in players] for _ in range(runs)]
        return least_of(turns)

    def solvers(self, count, runs=3):
        """The least medians of Tugfit's fits and of the peers', which take turns as well."""
        turns = [[self.ask("solvers", count), self.ask("solvers", count, "peers", peer=True)] for _ in range(runs)]
        return least_of(turns)

    def csv(self, count, shape="wave"):
        path = Path(self.folder, f"{shape} {count}.csv")
        return path if path.exists() else data.write_csv(path, count, shape)


def least_of(turns):
    return [{key: min(run[key] for run in own) for key in own[0]} for own in zip(*turns, strict=True)]


def table(*rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    print("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines), end="\n\n", flush=True)


def ms(value):
    return f"{value:,.0f} ms" if value >= 20 else f"{value:.1f} ms"


def headline(bench):
    def compared(work, peer, mine, theirs):
        ratio = (
            f"{theirs / mine:,.{theirs < 20 * mine:d}f}× faster" if mine < theirs else f"{mine / theirs:.2f}× its time"
        )
        return work, ms(mine), peer, ms(theirs), ratio

    big, processes = bench.csv(MILLION), ("-m", "tests.benchmarks.processes")
    many, many_nonlinear, many_series, bare_many = bench.frames(MILLION, "tugfit", "nonlinear", "series", runs=3)
    few, few_nonlinear, bare_few = (each["drag"] for each in bench.frames(100, "tugfit", "nonlinear", runs=7))
    fits, peers = bench.solvers(MILLION)
    polynomial = "main.py", "fit", big, "--degree", 10
    slow_script = bench.in_turns(polynomial, ("pandas_and_statsmodels", big), runs=3)
    fastest_script = bench.in_turns(polynomial, ("polars_and_numpy", big))
    decay, plate = bench.csv(MILLION, "decay"), data.write_plate(Path(bench.folder, "plate.csv"))
    decays = bench.in_turns(("main.py", "fit", decay, "--model", "exponential"), ("pandas_and_curve_fit", decay))
    wells = [option for number in range(384) for option in ("--y", f"well{number}")]
    summary = "main.py", "fit", plate, *wells, "--model", "dose-response", "--summary"
    plates = bench.in_turns(summary, ("lmfit_loop", plate), runs=3)
    launches = bench.in_turns((*processes, "launch", "resources/examples/motorcycle.csv"), ("empty_window",))
    peak, growth = bench.ask("processes", "memory", big)
    table(
        ("work", "Tugfit", "against", "its figure", "ratio"),
        compared("drag frame, 1M points", "`setData` and `Polynomial.fit`", many["drag"], bare_many["drag"]),
        compared("the same, a decay", "the same script", many_nonlinear["drag"], bare_many["drag"]),
        compared("the same, ten series", "the same script", many_series["drag"], bare_many["drag"]),
        compared("drag frame, 100 points", "the same script", few, bare_few),
        compared("the same, a decay", "the same script", few_nonlinear, bare_few),
        compared("pan frame, 1M points", "the same script", many["pan"], bare_many["pan"]),
        compared("zoom frame, 1M points", "the same script", many["zoom"], bare_many["zoom"]),
        compared("cold fit, 1M points", "`Polynomial.fit`", fits["cold"], peers["cold"]),
        compared("with leverage and Cook's distance", "statsmodels", fits["influence"], peers["influence"]),
        compared("with automatic λ", "`RidgeCV`, 50 candidates", fits["ridge"], peers["ridge"]),
        compared("with a model of the noise", "`Polynomial.fit`, with none", fits["noise"], peers["cold"]),
        compared("a decay with no starts, 1M points", "`curve_fit` from 5% off", fits["decay"], peers["decay"]),
        compared("two peaks", "the same", fits["two peaks"], peers["two peaks"]),
        compared("`tugfit fit`, 1M-row CSV", "pandas and statsmodels", *slow_script),
        compared("the same", "polars and `Polynomial.fit`", *fastest_script),
        compared("the same, a decay with no starts", "pandas and `curve_fit`, good starts", *decays),
        compared("384 dose-response curves", "a loop over lmfit, good starts", *plates),
        compared("launch to the first fit", "an empty pyqtgraph window", *launches),
        (
            "peak memory, 1M points",
            f"{peak:.0f} MB",
            "Veusz (quoted)",
            f"{VEUSZ_MEGABYTES} MB",
            f"{peak / VEUSZ_MEGABYTES:.2f}× its size",
        ),
    )
    searches = {"period": "period search", "centres": "RBF search", "robust": "robust fit", "flags": "outlier flags"}
    print("At 1M points:", ", ".join(f"{name} {ms(fits[key])}" for key, name in searches.items()))
    print(f"A thousand drags add {growth:.0f} MB.\n")


def corners(bench):
    slow_corners(bench.folder)


def width(bench):
    counts, worst = (100, 10_000, MILLION), {}
    for count, family, layout in product(counts, ("polynomial", "fourier", "rbf"), data.LAYOUTS):
        for feature, times in bench.ask("width", count, family, layout).items():
            worst.setdefault(feature, {}).setdefault(count, []).append(times)
    heads = [f"{count:,} points" for count in counts]
    cells = {
        feature: ["{:,.0f} / {:,.0f}".format(*map(max, zip(*by_count[count], strict=True))) for count in counts]
        for feature, by_count in worst.items()
    }
    table(("window: held / at rest, ms", *heads), *((feature, *row) for feature, row in cells.items()))

    for job, sizes in JOBS.items():
        found = [bench.ask("width", size, job) for size in sizes]
        rows = [(name, *("{:,.0f} / {:,.0f}".format(*times[name]) for times in found)) for name in found[0]]
        table((f"{job}: held / at rest, ms", *(f"{size:,}" for size in sizes)), *rows)

    def command(options, count):
        options = options.format(folder=bench.folder).split()
        return f"{bench.process_ms('main.py', 'fit', bench.csv(count), *options, runs=1) / 1e3:.2f}"

    table(("command, s", *heads), *((name, *(command(o, n) for n in counts)) for name, o in COMMANDS.items()))


def scale(bench):
    rows = []
    for count in MILLION, 10 * MILLION:
        frames, (peak, _) = bench.ask("frames", "tugfit", count), bench.ask("processes", "memory", bench.csv(count))
        command = bench.process_ms("main.py", "fit", bench.csv(count), "--degree", 10, runs=1)
        rows.append((f"{count:,}", ms(frames["drag"]), ms(frames["pan"]), ms(command), f"{peak:,.0f} MB"))
    table(("points", "drag frame", "pan frame", "`tugfit fit`", "the window's peak memory"), *rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or ["headline"]:
            {"headline": headline, "corners": corners, "width": width, "scale": scale}[part](Bench(folder))
