"""Times and sizes of exports and projects, for a million points. Run it as `python -m tests.benchmarks.exports`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the program does

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
from PySide6.QtGui import QGuiApplication

from core.analysis.review import review
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.view import View
from core.files.project import Project, open_project, save_project
from core.fitting.pipeline import fit_document
from core.text.equation import equation_text
from gui.export import export


def show(name, work, path):
    print(f"{name:12} {min(repeat(work, number=1, repeat=2)):6.2f} s {path.stat().st_size / 1e6:8.2f} MB")


if __name__ == "__main__":
    application = QGuiApplication(["measure", "-platform", "offscreen"])
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 1_000_000)
    document = Document.of(
        [Column.of("x", x), Column.of("y", random.normal(np.sin(x), 0.1))], Fit().with_changes(degree=10)
    )
    reviewed = review(fit_document(document))
    with TemporaryDirectory() as folder:
        for ending in ".png", ".svg", ".pdf", ".html", ".report.pdf", ".csv":
            path = Path(folder, "million" + ending)
            show(ending, partial(export, reviewed, View(), path), path)
        path = Path(folder, "million.tugfit")
        show("save", partial(save_project, Project(document), path), path)
        show("open", partial(open_project, path), path)
    print(f"equation     {min(repeat(partial(equation_text, reviewed.result), number=1000)):6.2f} ms")
