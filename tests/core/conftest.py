from datetime import datetime

import numpy as np
import pytest

from core.analysis.review import review
from core.document import edits
from core.document.column import Clock, Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.source import Source
from core.fitting.pipeline import fit_document
from core.formula.tree import FUNCTIONS
from core.models import MODELS as FAMILIES
from core.models.rbf import Radial

KERNELS = Radial.settings()["kernel"].choices
EVERY_FUNCTION = "; ".join(f"{name}({k / 20}*x/11 + 0.1)" for k, name in enumerate(FUNCTIONS, 1))
MODELS = {
    **{f"default {kind}": {"kind": kind, "count": 25} for kind, model in FAMILIES.items() if model.linear},
    "constant": {"degree": 0},
    "line": {},
    "through zero": {"degree": 2, "intercept": False},
    "degree 9": {"degree": 9},
    "degree 50": {"degree": 50},
    "ridge": {"degree": 6, "ridge": 0.1},
    "robust": {"degree": 3, "robust": True},
    "timestamps": {"x": ("stamp",), "degree": 5},
    "timestamps through zero": {"x": ("stamp",), "degree": 3, "intercept": False},
    "dates": {"x": ("when",), "degree": 3},
    "tiny x": {"x": ("tiny",), "degree": 12},
    "y far from zero": {"y": "high", "degree": 7},
    "two inputs": {"x": ("a", "u"), "degree": 3},
    "two inputs, one far": {"x": ("stamp", "u"), "degree": 4},
    "formula columns": {"x": ("ln(a)",), "y": "sqrt(high)", "degree": 2},
    "formula of two columns": {"x": ("a/u",), "degree": 2},
    "fourier": {"kind": "fourier", "trend": 1},
    "fourier, no constant": {"kind": "fourier", "period": 7.0, "intercept": False},
    "fourier on timestamps": {"x": ("stamp",), "kind": "fourier", "trend": 2},
    **{kernel: {"kind": "rbf", "kernel": kernel, "centers": 7, "width": 2.0, "ridge": 1e-4} for kernel in KERNELS},
    "rbf on timestamps": {"x": ("stamp",), "kind": "rbf", "centers": 8, "ridge": None},
    "rbf of two inputs": {"x": ("a", "u"), "kind": "rbf", "centers": 9, "width": 0.8, "ridge": 1e-3},
    "custom": {
        "kind": "custom",
        "terms": "1/x; -x^2; (-x)^3 - 1; 2^-x; x/(2*u); x - (u - 1)^2; exp(-x^2/9); sin(pi*x)",
    },
    "custom without x": {"kind": "custom", "terms": "u", "intercept": False},
    "formula of two inputs": {"kind": "formula", "formula": "A*sin(lambda*a - φ) - [u]*int + np"},
    "sine on timestamps": {"x": ("stamp",), "kind": "sine", "fix": (("c", 0.5),)},
    "peaks": {"kind": "peaks", "peaks": 2, "shape": "voigt", "baseline": 1},
    "two lines": {"kind": "two-lines", "x_range": (None, 11.0), "area": (2.0, 3.0)},
    "error function": {"kind": "error-function", "x": ("ln(a)",), "y": "tanh(a - 4)"},
    "special functions": {"kind": "custom", "terms": "erf(x - 5); min(x, 3); max(x, 7)"},
    "every function": {"kind": "custom", "terms": EVERY_FUNCTION, "ridge": 0.01},
}


def fitted(count=200, **settings):
    random = np.random.default_rng(1)
    a, u = 5.5 - 4.5 * np.cos(np.linspace(0, np.pi, count)), random.uniform(2, 3, count)
    y = np.sin(a) + 0.2 * u + random.normal(0, 0.05, count)
    columns = [Column.of(name, values) for name, values in {"a": a, "u": u, "y": y, "high": y + 1e6}.items()]
    columns += [Column.of("stamp", 1.7e9 + 60 * a), Column.of("tiny", 1e-34 * a)]
    columns.append(Column.of("when", 30 * (a - 1), unit="h", clock=Clock(datetime(2024, 3, 1, 12, 30), "h")))
    document = Document.of(columns, Fit(("a",)).with_changes(**settings), Source("waves.csv"))
    for name in (*document.fit.x, document.fit.y):
        document, _ = edits.with_column(document, name)
    return fit_document(document)


@pytest.fixture
def fit_of():
    return fitted


@pytest.fixture(scope="session", params=MODELS)
def result(request):
    """Each kind of model in turn."""
    return fitted(**MODELS[request.param])


@pytest.fixture
def standards():
    x = np.array([0.5, 1, 2, 4, 6, 8, 10, 12])
    y = np.array([0.052, 0.108, 0.199, 0.415, 0.601, 0.93, 1.004, 1.19])
    columns = [Column.of("conc", x, unit="mg/L"), Column.of("signal", y)]
    return Document.of(columns, Fit(x=("conc",), y="signal"), Source("standards.csv"))


@pytest.fixture
def edited(standards):
    """With a change of every kind."""
    document = edits.exclude(standards, np.array([5]), 'a bubble, "large"')
    document = edits.set_values(document, np.array([3]), {"signal": 0.4})
    document = edits.set_weights(document, np.array([1]), 3.0)
    document = edits.add_rows(document, 2, {"conc": [9.0, 9.5], "signal": [0.9, 0.95]})
    return review(fit_document(edits.delete(document, np.array([0, 9]))))


@pytest.fixture(params=["=cmd()", "<b>", "*/ x /*", 'a"b\nimport os', "coding: utf-7", "end\\", "%$#_{^~ σ", "{0}\t@"])
def hostile(request):
    """A fit in which the columns, the unit, the file and a reason all have an awkward name; and that name."""
    name = request.param
    columns = [Column.of(name, np.arange(9.0), unit=name), Column.of(name + "2", np.sqrt(np.arange(9.0)))]
    document = Document.of(columns, Fit(x=(name,), y=name + "2"), Source(name))
    return review(fit_document(edits.exclude(document, np.array([1]), name))), name
