"""The numbers that sum up a fit. An undefined one is NaN."""

import math

import numpy as np

from core.arrays import EPSILON
from core.fitting.estimate import NO_DOF
from core.fitting.result import Result
from core.solver import distributions
from core.solver.evidence import log_evidence


@np.errstate(all="ignore")
def metrics_of(result: Result, probabilities: bool = True) -> dict[str, float]:
    """Those that follow from the triangle. `loo_rmse` and `max_error` need a pass over the points."""
    triangle, fit = result.problem.triangle, result.resolved
    n, p, sse = np.float64(triangle.count), result.effective_parameters, np.float64(result.sse)
    dof = n - p if n - p > NO_DOF else np.float64(math.nan)
    y = triangle.r[1:, -1] if fit.intercept else triangle.whole_y
    unexplained = sse / (y @ y) if y.any() else math.nan
    deviance, estimated = float(sse), p
    if not fit.known_noise:
        deviance = math.nan if is_exact(result) else float(n * np.log(sse / n)) - triangle.log_weight
        estimated = p + 1
    metrics = {
        "sse": sse,
        "rmse": result.rmse,
        "residual_sd": result.robustness.noise if result.robustness else np.sqrt(sse / dof),
        "r2": 1 - unexplained,
        "adjusted_r2": 1 - unexplained * (n - fit.intercept) / dof,
        "gcv": sse / triangle.weight * (n / dof) ** 2,
        "aicc": aicc(deviance, estimated, triangle.count),
        "bic": deviance + estimated * np.log(n),
        "effective_parameters": p,
        "condition": result.condition,
    }
    if fit.has_sigma:
        metrics |= {"chi2": sse, "reduced_chi2": sse / dof}
        if probabilities:
            metrics["chi2_p"] = distributions.chi2_tail(float(sse), float(dof))
    if fit.bayes and fit.ridge:
        ridge = np.array([fit.ridge * result.problem.weight_unit])
        metrics["log_evidence"] = log_evidence(result.problem, ridge, np.array([result.noise**2]))[0]
    return {key: float(value) if np.isfinite(value) else math.nan for key, value in metrics.items()}


def aicc(deviance: float, estimated: float, count: int) -> float:
    """Akaike's criterion, corrected for few points. A noise that was estimated counts among the `estimated`."""
    spare = count - estimated - 1
    return deviance + 2 * estimated * count / spare if spare > NO_DOF else math.nan


@np.errstate(all="ignore")
def is_exact(result: Result) -> bool:
    """Whether the residuals are no more than the rounding of y."""
    size = np.hypot.reduce(result.problem.triangle.whole_y)
    return bool(math.sqrt(result.sse) <= 16 * EPSILON * size)
