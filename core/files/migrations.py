"""Brings the index of a project in an earlier format up to the present one."""

from typing import Any

Json = dict[str, Any]

# Format 1 kept every family's settings side by side in the fit. These were its defaults.
_FORMAT_1_MODELS: dict[str, Json] = {
    "polynomial": {"degree": 1},
    "fourier": {"harmonics": 3, "period": None, "trend": 0},
    "rbf": {"centers": None, "width": None, "kernel": "gaussian"},
    "custom": {"terms": "x"},
}
_FORMAT_1_KEYS = (
    "x", "y", "outputs", "weighting", "weight_column", "carry_sigma", "rescale", "intercept", "ridge", "penalty",
    "gamma", "robust", "bayes", "prior_sd", "noise_sd", "level", "fdr",
)  # fmt: skip


def migrated(index: Json) -> Json:
    if index["version"] == 1:
        index = index | {"fit": _fit_from_1(index["fit"]), "pinned": list(map(_fit_from_1, index["pinned"]))}
        if index["fit"].get("outputs"):  # its y was the one on show
            index["view"] = index["view"] | {"series": index["fit"]["y"]}
    return index


def _fit_from_1(fit: Json) -> Json:
    models = {
        kind: {key: fit.get(key, default) for key, default in defaults.items()}
        for kind, defaults in _FORMAT_1_MODELS.items()
    }
    kind = fit.get("kind", "polynomial")
    model = {"kind": kind} | models.pop(kind)
    earlier = [{"kind": kind} | settings for kind, settings in models.items() if settings != _FORMAT_1_MODELS[kind]]
    return {key: fit[key] for key in _FORMAT_1_KEYS if key in fit} | {"model": model, "earlier_models": earlier}
