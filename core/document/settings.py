"""What a fit is asked to do. A setting of None is automatic."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from core.errors import Refusal

KINDS = ("polynomial", "fourier", "rbf", "custom")
KERNELS = ("gaussian", "multiquadric", "inverse-multiquadric", "thin-plate", "cubic")
PENALTIES = ("scaled", "plain", "curvature", "matrix")
WEIGHTINGS_BY_COLUMN = ("weight", "sigma")
WEIGHTINGS = ("equal", *WEIGHTINGS_BY_COLUMN, "1/x", "1/x2", "1/y", "1/y2")

MAX_DEGREE = 50
MAX_HARMONICS = 100
MAX_CENTERS = 1000


@dataclass(frozen=True)
class Fit:
    x: tuple[str, ...] = ("x",)
    y: str = "y"
    outputs: tuple[str, ...] = ()  # every y column, where several are fitted together
    weighting: str = "equal"
    weight_column: str = ""  # holds w or σ, for the weightings "weight" and "sigma"
    carry_sigma: bool = True  # σ belongs to the column inside a formula y, and is carried through it
    rescale: bool = False  # take the noise from the scatter although σ is known

    kind: str = "polynomial"
    intercept: bool = True
    degree: int = 1
    harmonics: int = 3
    period: float | None = None
    trend: int = 0
    centers: int | Literal["data"] | None = None
    width: float | None = None
    kernel: str = "gaussian"
    terms: str = "x"

    ridge: float | None = 0.0
    penalty: str = "scaled"
    gamma: tuple[tuple[float, ...], ...] = ()  # the matrix of the penalty "matrix"
    robust: bool = False
    bayes: bool = False
    prior_sd: float | None = None
    noise_sd: float | None = None

    level: float = 0.95
    fdr: float = 0.01

    def __post_init__(self) -> None:
        for name, choices in ("kind", KINDS), ("kernel", KERNELS), ("penalty", PENALTIES), ("weighting", WEIGHTINGS):
            if getattr(self, name) not in choices:
                raise Refusal(f"The {name} must be one of {', '.join(choices)}, not “{getattr(self, name)}”.")
        _whole("degree", self.degree, 0, MAX_DEGREE)
        _whole("trend's degree", self.trend, 0, MAX_DEGREE)
        _whole("number of harmonics", self.harmonics, 1, MAX_HARMONICS)
        if self.centers not in (None, "data"):
            _whole("number of centres", self.centers, 1, MAX_CENTERS)
        widths = {"period": self.period, "width": self.width, "prior SD": self.prior_sd, "noise SD": self.noise_sd}
        for name, value in widths.items():
            if value is not None and not 0 < value < math.inf:
                raise Refusal(f"The {name} must be a number above 0, not {value:g}.")
        if self.ridge is not None and not 0 <= self.ridge < math.inf:
            raise Refusal(f"The ridge λ must be 0 or more, not {self.ridge:g}.")
        for name, value in ("level", self.level), ("false discovery rate", self.fdr):
            if not 0 < value < 1:
                raise Refusal(f"The {name} must lie between 0 and 100%, not {100 * value:g}%.")
        if not self.x:
            raise Refusal("A fit needs an x column.")

    def with_changes(self, **changes: Any) -> Fit:
        """A changed copy. An RBF starts with an automatic λ and the others with none, unless one is given."""
        if "ridge" not in changes and (changes.get("kind", self.kind) == "rbf") != (self.kind == "rbf"):
            changes["ridge"] = 0.0 if self.kind == "rbf" else None
        return replace(self, **changes)

    def differences(self, other: Fit) -> set[str]:
        return {field.name for field in fields(self) if getattr(self, field.name) != getattr(other, field.name)}

    @property
    def weight_columns(self) -> tuple[str, ...]:
        """The column that the weights are read from, if the weighting reads one."""
        return (self.weight_column,) if self.weighting in WEIGHTINGS_BY_COLUMN else ()

    @property
    def known_noise(self) -> bool:
        return self.weighting == "sigma" and not self.rescale

    @property
    def penalised(self) -> bool:
        return self.bayes or self.ridge != 0

    @property
    def searches(self) -> bool:
        """Whether the basis itself has to be found from the data."""
        if self.kind == "fourier":
            return self.period is None
        return self.kind == "rbf" and (self.width is None or self.centers is None)


def _whole(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise Refusal(f"The {name} must be a whole number from {least} to {most}, not {value}.")
