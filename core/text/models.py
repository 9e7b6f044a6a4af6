"""A fit's settings in words."""

from core.document.settings import WEIGHTINGS_BY_CURVE, WEIGHTINGS_BY_RULE, Fit
from core.formatting import short

WEIGHTING_NAMES = {
    "equal": "Equal",
    "sigma": "Known σ",
    "weight": "Weight column",
    "scatter": "From the scatter",
    "counts": "Counts (Poisson)",
    "1/x": "1/x",
    "1/x2": "1/x²",
    "1/y": "1/y",
    "1/y2": "1/y²",
}


_PENALTY_TERMS = {"scaled": "λ ‖b‖²", "plain": "λ ‖β‖²", "curvature": "λ ∫ f″(u)² du", "matrix": "λ ‖Γβ‖²"}


def model_name(fit: Fit) -> str:
    """Short enough for a legend."""
    parts = [fit.model.title]
    if not fit.intercept:
        parts.append("no constant")
    if fit.penalised:
        parts.append("Bayesian" if fit.bayes else "auto λ" if fit.ridge is None else f"λ = {short(fit.ridge, 3)}")
    if fit.robust:
        parts.append("robust")
    if fit.weighting in WEIGHTINGS_BY_RULE:
        parts.append(f"weights {WEIGHTING_NAMES[fit.weighting]}")
    if fit.weighting in WEIGHTINGS_BY_CURVE:
        parts.append(f"weights from the {fit.weighting}")
    return ", ".join(parts)


def objective(fit: Fit) -> str:
    """What is minimised."""
    loss = "Σ ρ(√wᵢ rᵢ / s)" if fit.robust else "Σ rᵢ²" if fit.weighting == "equal" else "Σ wᵢ rᵢ²"
    weights = {"equal": "", "weight": f"w = {fit.weight_column}", "sigma": f"w = 1/σ², σ from {fit.weight_column}"}
    weights |= {"scatter": "w = 1/σ², σ from the scatter about the curve", "counts": "w = 1 over the fitted count"}
    parts = [
        f"{loss} + {_PENALTY_TERMS[fit.penalty]}" if fit.penalised else loss,
        "ρ is Tukey’s bisquare, s the robust scale" if fit.robust else "",
        weights.get(fit.weighting, f"w = {WEIGHTING_NAMES[fit.weighting]}"),
        f"λ = {short(fit.ridge)}" if fit.ridge else "",
        "b the scaled coefficients, less the constant" if fit.penalised and fit.penalty == "scaled" else "",
    ]
    return "; ".join(filter(None, parts))
