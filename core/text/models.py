"""A fit's settings in words."""

from functools import lru_cache

from core.document.settings import Fit
from core.fitting.result import Result
from core.formatting import counted, short
from core.formula.notation import raised, symbol

_PRIVATE = 0xF0000  # Unicode's private plane

WEIGHTING_NAMES = {
    "equal": "Equal",
    "sigma": "Known σ",
    "weight": "Weight column",
    "1/x": "1/x",
    "1/x2": "1/x²",
    "1/y": "1/y",
    "1/y2": "1/y²",
}


def model_name(fit: Fit) -> str:
    """Short enough for a legend."""
    if fit.kind == "polynomial":
        name = f"Degree {fit.degree}"
    elif fit.kind == "fourier":
        name = f"Fourier, {counted(fit.harmonics, 'harmonic')}" + f", trend {fit.trend}" * bool(fit.trend)
        name += f", P = {short(fit.period, 5)}" if fit.period else ""
    elif fit.kind == "rbf":
        name = "RBF" + f" {fit.kernel}" * (fit.kernel != "gaussian")
        name += ", a centre at each x" if fit.centers == "data" else f", {fit.centers} centres" if fit.centers else ""
        name += f", width {short(fit.width, 3)}" if fit.width else ""
    else:
        name = fit.terms if len(fit.terms) < 30 else fit.terms[:28] + "…"
    ridge = "Bayesian" if fit.bayes else "auto λ" if fit.ridge is None else f"λ = {short(fit.ridge, 3)}"
    weights = f"weights {WEIGHTING_NAMES[fit.weighting]}" if "/" in fit.weighting else ""
    extras = ["no constant" * (not fit.intercept), ridge * fit.penalised, "robust" * fit.robust, weights]
    return ", ".join(filter(None, [name, *extras]))


def objective(fit: Fit) -> str:
    """What is minimised."""
    loss = "Σ ρ(√wᵢ rᵢ / s)" if fit.robust else "Σ rᵢ²" if fit.weighting == "equal" else "Σ wᵢ rᵢ²"
    penalty = {"scaled": "λ ‖b‖²", "plain": "λ ‖β‖²", "curvature": "λ ∫ f″(u)² du", "matrix": "λ ‖Γβ‖²"}[fit.penalty]
    weights = {"equal": "", "weight": f"w = {fit.weight_column}", "sigma": f"w = 1/σ², σ from {fit.weight_column}"}
    where = [
        "ρ is Tukey’s bisquare, s the robust scale" * fit.robust,
        weights.get(fit.weighting, f"w = {WEIGHTING_NAMES[fit.weighting]}"),
        f"λ = {short(fit.ridge)}" if fit.ridge else "",
        "b the scaled coefficients, less the constant" * (fit.penalised and fit.penalty == "scaled"),
    ]
    return "; ".join(filter(None, [f"{loss} + {penalty}" if fit.penalised else loss, *where]))


def term_labels(result: Result) -> list[str]:
    """The terms in the columns' own names."""
    names = tuple(column.name for column in result.inputs)
    placeholders = [chr(_PRIVATE + number) for number in range(len(names))]
    return [_labelled(term, names) for term in result.basis.names(placeholders)[result.shown]]


@lru_cache(maxsize=2048)
def _labelled(term: str, names: tuple[str, ...]) -> str:
    """The names go in last, so that a * or ^ of their own stays as it is."""
    if len(names[0]) > 1:
        term = term.replace(f"π{chr(_PRIVATE)}", f"π·{chr(_PRIVATE)}")
    return raised(term).translate({_PRIVATE + number: symbol(name) for number, name in enumerate(names)})
