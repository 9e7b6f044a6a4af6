"""What a fit is asked to do. A setting of None is automatic."""

from __future__ import annotations

import math
from operator import attrgetter
from typing import Any, NamedTuple

from core.arrays import Floats
from core.errors import Refusal
from core.formatting import percent
from core.models import MODELS
from core.models.model import Model
from core.models.settings import Limits, is_ordered
from core.records import Record, field, field_names, replace
from core.solver.penalty import PENALTIES, Objective


class Rule(NamedTuple):
    """A weight of one over x or y, or over its square."""

    axis: str
    squared: bool

    def weights(self, values: Floats) -> Floats:
        return 1 / (values * values if self.squared else values)


WEIGHTINGS_BY_COLUMN = ("weight", "sigma")
WEIGHTINGS_BY_RULE = {
    "1/x": Rule("x", False),
    "1/x2": Rule("x", True),
    "1/y": Rule("y", False),
    "1/y2": Rule("y", True),
}
WEIGHTINGS_BY_CURVE = ("scatter", "counts")
WEIGHTINGS = ("equal", *WEIGHTINGS_BY_COLUMN, *WEIGHTINGS_BY_CURVE, *WEIGHTINGS_BY_RULE)
ERRORS = ("auto", "textbook")
SERIES_SETTINGS = frozenset({"x", "y", "outputs", "own_x", "replicates", "group"})  # which decide what the series are


class Fit(Record):
    x: tuple[str, ...] = ("x",)
    y: str = "y"
    outputs: tuple[str, ...] = ()  # every y column, where there are several
    own_x: tuple[str, ...] = ()  # the x of each, where they are runs side by side
    replicates: tuple[str, ...] = ()  # the series that each is a repeat of, where any are repeats
    group: str = ""  # the column with a value for each series
    share: tuple[str, ...] = ()  # the parameters that have one value for all series
    weighting: str = "equal"
    weight_column: str = ""  # holds w or σ, for the weightings "weight" and "sigma"
    carry_sigma: bool = True  # σ belongs to the column inside a formula y, and is carried through it
    rescale: bool = False  # take the noise from the scatter although σ is known
    sigma_x: str = ""  # the column of known errors in x, which count only beside known ones in y
    x_range: Limits = (None, None)  # only the points within it are fitted

    model: Model = field(default_factory=lambda: next(iter(MODELS.values())))
    # Those chosen earlier, so that going back to one finds its settings as they were left. Equality ignores them.
    earlier_models: tuple[Model, ...] = ()
    intercept: bool = True

    ridge: float | None = 0.0
    penalty: str = "scaled"
    gamma: tuple[tuple[float, ...], ...] = ()  # the matrix of the penalty "matrix"
    robust: bool = False
    bayes: bool = False
    prior_sd: float | None = None
    noise_sd: float | None = None

    derive: tuple[tuple[str, str], ...] = ()  # quantities to derive, each with its formula in the parameters
    area: Limits | None = None  # between which to integrate the curve
    errors: str = "auto"  # "textbook" assumes equal, independent noise, whatever the residuals show
    level: float = 0.95
    fdr: float = 0.01

    def __post_init__(self) -> None:
        for name, choices in ("penalty", PENALTIES), ("weighting", WEIGHTINGS), ("errors", ERRORS):
            if getattr(self, name) not in choices:
                raise Refusal(f"The {name} must be one of {', '.join(choices)}, not “{getattr(self, name)}”.")
        for name, value in ("prior SD", self.prior_sd), ("noise SD", self.noise_sd):
            if value is not None and not 0 < value < math.inf:
                raise Refusal(f"The {name} must be a number above 0, not {value:g}.")
        if self.ridge is not None and not 0 <= self.ridge < math.inf:
            raise Refusal(f"The ridge λ must be 0 or more, not {self.ridge:g}.")
        for name, value in ("level", self.level), ("false discovery rate", self.fdr):
            if not 0 < value < 1:
                raise Refusal(f"The {name} must lie between 0 and 100%, not {percent(value)}.")
        if not self.x:
            raise Refusal("A fit needs an x column.")
        if any(each and len(each) != len(self.outputs) for each in (self.own_x, self.replicates)):
            raise Refusal("Runs and replicates need an entry for each y column.")
        if not is_ordered(self.x_range):
            raise Refusal("A range must be given with its lower end first.")
        if not self.model.linear and (self.penalised or not self.intercept):
            raise Refusal("A nonlinear model takes no ridge and no prior, and has only the constant in its formula.")
        if self.sigma_x and (self.weighting != "sigma" or len(self.x) > 1):
            raise Refusal("Errors in x need known errors in y as well, and one input.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fit) and _compared(self) == _compared(other)

    def __hash__(self) -> int:
        return hash(_compared(self))

    def with_changes(self, **changes: Any) -> Fit:
        """A changed copy. The model may be given whole or by its `kind`, and its settings by their keys."""
        model = changes.pop("model", None) or self.model_of_kind(changes.pop("kind", self.model.kind))
        if own := {key: changes.pop(key) for key in model.settings() if key in changes}:
            model = replace(model, **own)
        inputs, usual = len(changes.get("x", self.x)), MODELS[self.model.kind].usual_penalty(len(self.x))
        if inputs > 1 and self.penalty == usual != self.model.default_penalty:
            changes.setdefault("penalty", model.usual_penalty(inputs))
        if model.kind != self.model.kind:
            model = model.newly_chosen(own)
            earlier = (each for each in (*self.earlier_models, self.model) if each.kind != model.kind)
            changes.setdefault("earlier_models", tuple(each for each in earlier if each != MODELS[each.kind]))
            # The user's λ and penalty carry over, except to a model that starts with others.
            as_it_comes = changes.get("ridge") is None and not changes.get("bayes")
            penalty = model.usual_penalty(inputs) if as_it_comes else model.default_penalty
            if model.default_ridge != self.model.default_ridge:
                changes.setdefault("ridge", model.default_ridge)
            if penalty != usual:
                changes.setdefault("penalty", penalty)
            changes.setdefault("share", ())
            if not model.linear:
                changes = {"ridge": 0.0, "bayes": False, "intercept": True} | changes
        if changes.get("weighting", "sigma") != "sigma" or len(changes.get("x", ())) > 1:
            changes.setdefault("sigma_x", "")
        if changes.get("outputs", self.outputs) != self.outputs:
            changes = {"own_x": (), "replicates": ()} | changes
        if self.group in (*changes.get("x", ()), changes.get("y")):
            changes.setdefault("group", "")
        return replace(self, model=model, **changes)

    def model_of_kind(self, kind: str) -> Model:
        """With the settings that it last had in this fit."""
        if kind not in MODELS:
            raise Refusal(f"The model must be one of {', '.join(MODELS)}, not “{kind}”.")
        return next((model for model in (self.model, *self.earlier_models) if model.kind == kind), MODELS[kind])

    def for_other_x(self) -> Fit:
        """With whatever is in the unit of x left to be found again."""
        earlier = tuple(model.for_other_x() for model in self.earlier_models)
        return replace(
            self, model=self.model.for_other_x(), earlier_models=earlier, x_range=(None, None), area=None, sigma_x=""
        )

    def differences(self, other: Fit) -> set[str]:
        return {key for key in _COMPARED if getattr(self, key) != getattr(other, key)}

    @property
    def has_range(self) -> bool:
        return self.x_range != (None, None)

    @property
    def has_series(self) -> bool:
        return bool(self.group or self.outputs)

    @property
    def weight_columns(self) -> tuple[str, ...]:
        """The columns that the weights are read from, if the weighting reads any."""
        if self.weighting not in WEIGHTINGS_BY_COLUMN:
            return ()
        return (self.weight_column, self.sigma_x) if self.sigma_x else (self.weight_column,)

    @property
    def has_sigma(self) -> bool:
        """Whether the weights are inverse variances, and not merely relative."""
        return self.weighting in ("sigma", "counts")

    @property
    def known_noise(self) -> bool:
        return self.has_sigma and not self.rescale

    @property
    def penalised(self) -> bool:
        return self.bayes or self.ridge != 0

    @property
    def objective(self) -> Objective:
        return Objective(self.intercept and self.model.linear, self.penalised, self.penalty, self.gamma)


_COMPARED = tuple(name for name in field_names(Fit) if name != "earlier_models")
_compared = attrgetter(*_COMPARED)
