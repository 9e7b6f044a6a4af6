"""What each number is called, what it means, and why it may be undefined."""

import math
from typing import NamedTuple

from core.fitting.result import Result
from core.formatting import short


class Definition(NamedTuple):
    label: str
    meaning: str
    undefined: str = ""


_NO_DOF = "There are no more points than parameters."
_NO_SCATTER = "The fit is exact, or has too few points for its parameters."

METRICS = {
    "rmse": Definition("RMSE", "The typical distance of a point from the curve: √(SSE / Σw)."),
    "loo_rmse": Definition(
        "Leave-one-out RMSE",
        "The typical miss when each point is predicted from the others. Lower predicts better.",
        "Some point decides part of the curve alone, so the others cannot predict it.",
    ),
    "r2": Definition("R²", "The share of the variation in y that the curve explains.", "y does not vary."),
    "adjusted_r2": Definition(
        "Adjusted R²", "R², less an allowance for the number of parameters.", "y does not vary, or points are too few."
    ),
    "residual_sd": Definition("Residual SD", "The estimated noise of a point of weight 1: √(SSE / (n − p)).", _NO_DOF),
    "sse": Definition("SSE", "The weighted sum of squared residuals, Σ w r²."),
    "chi2": Definition("χ²", "Σ (r/σ)². It is near n − p if the model and σ are right."),
    "reduced_chi2": Definition("Reduced χ²", "χ² / (n − p). It is near 1 if the model and σ are right.", _NO_DOF),
    "chi2_p": Definition(
        "χ² probability", "The chance of a χ² this large if the model and σ are right. Doubt a tiny one.", _NO_DOF
    ),
    "log_evidence": Definition("Log evidence", "The log probability of the data under the prior. Higher is better."),
    "effective_parameters": Definition("Effective parameters", "p, the trace of the hat matrix. It falls as λ grows."),
    "condition": Definition(
        "Condition",
        "The solver’s largest singular value over its smallest. Above 1e7, terms are hard to tell apart.",
        "The data do not determine every term.",
    ),
    "max_error": Definition("Largest residual", "The greatest distance of an included point from the curve."),
    "gcv": Definition("GCV", "Generalised cross-validation: RMSE² / (1 − p/n)². Lower predicts better.", _NO_DOF),
    "aicc": Definition(
        "AICc", "Akaike’s criterion, corrected for small n. Lower is better, on the same data.", _NO_SCATTER
    ),
    "bic": Definition("BIC", "The Bayesian information criterion. Lower is better, on the same data.", _NO_SCATTER),
}

POINT_QUANTITIES = {
    "fitted": Definition("Fitted", "The curve’s y at this point."),
    "residual": Definition("Residual", "The point’s y less the curve’s."),
    "leverage": Definition("Leverage", "How far the curve follows when this point moves, from 0 to 1."),
    "studentized": Definition("Studentised", "The residual in SD, judged by the other points. Beyond ±3 is unusual."),
    "cooks_distance": Definition("Cook’s D", "How far the whole curve moves without this point. Above 1 is a lot."),
    "robust_weight": Definition("Robust weight", "The share of its weight that the robust fit leaves this point."),
}


_R_SQUARED = ("r2", "adjusted_r2")
_MOST_DIGITS = 16


def point_quantities(robust: bool) -> list[str]:
    return [key for key in POINT_QUANTITIES if robust or key != "robust_weight"]


def metric_label(key: str, result: Result) -> str:
    label = METRICS[key].label
    if key in _R_SQUARED and not result.fit.intercept:
        return f"{label} (uncentred)"
    return f"{label} (weighted)" if key == "rmse" and result.fit.weighting != "equal" else label


def metric_text(key: str, value: float, digits: int = 4) -> str:
    """An R² keeps two digits past its nines, so that only an exact fit reads as 1."""
    if key in _R_SQUARED and 0 < value < 1:
        digits = min(max(digits, math.floor(-math.log10(1 - value)) + 2), _MOST_DIGITS)
    return short(value, digits)
