"""Awkward data, every kind of setting, and everything that the window asks of a result."""

import json
from contextlib import suppress

import numpy as np

from core.analysis.matrices import term_strengths
from core.analysis.outliers.detection import Outliers, explain, find_outliers
from core.analysis.outliers.influence import Influence, summarise_influence
from core.analysis.prediction.calibration import back_calculate, detection_limits
from core.analysis.prediction.intervals import predict
from core.analysis.review import review
from core.analysis.selection.nesting import f_test
from core.analysis.selection.ridge_path import ridge_path
from core.analysis.selection.scores import score, size_path
from core.command.json_output import json_parts
from core.errors import Refusal
from core.export.summary import summarise
from core.fitting.incremental import Holdout
from core.fitting.metrics import metrics_of
from core.text import notes
from core.text.equation import equation_text
from core.text.parameters import parameter_rows

U = np.linspace(0, 1, 12)
Y = np.sin(5 * U) + 0.1 * np.cos(77 * U)

DATA = {
    "no points": {"x": [], "y": []},
    "one point": {"x": [2], "y": [3]},
    "the origin": {"x": [0], "y": [0]},
    "two points": {"x": [1, 2], "y": [3, 5]},
    "three points": {"x": [-1, 0, 1], "y": [3, 5, 4]},
    "one x": {"x": 0 * U + 2, "y": Y},
    "one point repeated": {"x": 0 * U + 2, "y": 0 * U + 3},
    "two x": {"x": U.round(), "y": Y},
    "one x but one": {"x": U // 1, "y": Y},
    "constant y": {"x": U, "y": 0 * U + 5.5},
    "zero y": {"x": U, "y": 0 * U},
    "zero y but one": {"x": U, "y": U // 1},
    "exact line": {"x": U, "y": 2 * U},
    "gaps": {"x": np.where(U > 0.9, np.nan, U), "y": np.where(U < 0.1, np.inf, Y)},
    "far x": {"x": 1e9 + U, "y": Y},
    "tiny x": {"x": 1e-9 * U, "y": Y},
    "huge x": {"x": 1e200 * U, "y": Y},
    "one far x": {"x": U + 1e12 * (U // 1), "y": Y},
    "tiny y": {"x": U, "y": 1e-34 * Y},
    "tinier y": {"x": U, "y": 1e-200 * Y},
    "huge y": {"x": U, "y": 1e150 * Y},
    "huger y": {"x": U, "y": 1e300 * Y},
    "unequal weights": {"x": U, "y": Y, "w": 10 ** (30 * U - 15)},
    "tiny σ": {"x": U, "y": 1e-34 * Y, "sigma": 1e-35},
    "wrong σ": {"x": U, "y": Y, "sigma": 1e9},
    "two inputs": {"x": [U, Y], "y": U * Y},
    "twin inputs": {"x": [U, 2 * U], "y": Y},
    "a constant input": {"x": [U, 0 * U], "y": Y},
}
MODELS = {
    "level": {"degree": 0},
    "line": {},
    "degree 15": {"degree": 15},
    "fourier": {"kind": "fourier"},
    "given period": {"kind": "fourier", "period": 1.0, "trend": 1},
    "rbf": {"kind": "rbf"},
    "thin-plate": {"kind": "rbf", "centers": "data", "kernel": "thin-plate", "ridge": 0.0},
    "custom": {"kind": "custom", "terms": "x; 2*x; sin(x)"},
}
OPTIONS = {
    "plain": {},
    "no constant": {"intercept": False},
    "auto λ": {"ridge": None},
    "plain λ": {"ridge": 0.1, "penalty": "plain"},
    "curvature": {"ridge": None, "penalty": "curvature", "intercept": False},
    "robust": {"robust": True},
    "robust λ": {"robust": True, "ridge": 1e6},
    "bayes": {"bayes": True},
    "robust bayes": {"bayes": True, "robust": True, "prior_sd": 1.0, "penalty": "plain"},
}


def exercise(result, paths=False):
    """Ask everything of a fit and of its incremental refits."""
    document = result.document
    rows, x = np.array([0]), tuple(np.array([span.middle]) for span in result.spans)
    json.loads("".join(json_parts(summarise(review(result), [[0.5] * len(x)], [0.5] * (len(x) == 1), points=True))))
    holdout = Holdout(result, rows)
    for each in filter(None, (result, holdout.refit(document), holdout.without())):
        notes.warnings_of(each, summarise_influence(each))
        notes.error_basis(each)
        metrics_of(each)
        predict(each, x)
        equation_text(each)
        detection_limits(each)
        back_calculate(each, rows)
        score(each)
        term_strengths(each)
        f_test(each, result)
        parameter_rows(each.parameters), each.components, each.curve.draws(x, 2)
        explain(each, Outliers(), rows[:1], [np.nan])
        for quantity in "robust_weight", "weight", "variance", "leverage", "deleted", "studentized", "cooks_distance":
            getattr(Influence.of(each, rows), quantity)
        if paths:
            find_outliers(each)
            with suppress(Refusal):
                ridge_path(each)
    if paths:
        size_path(result)
