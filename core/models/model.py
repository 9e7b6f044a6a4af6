"""What a family of models supplies. Everything else is the same for all of them."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, get_type_hints

import numpy as np

from core.arrays import Floats
from core.formula.equation import Equation
from core.formula.tree import Node, Variable, variables_in
from core.formula.units import unit_in_sum
from core.models.settings import Extent, FormulaText, Length, Limits, Setting
from core.records import Record, replace
from core.solver.basis import Basis, Span
from core.solver.curve import Curve
from core.solver.parameter import Parameter
from core.solver.robust.s_estimate import Start
from core.solver.sample import Inputs, Sample
from core.solver.triangle import Reduction

MAX_TERMS = 1001
MAX_WORK = 1e11  # points × terms², which bounds both the time of a fit and the memory of its triangles


class Data(Record, eq=False):
    """What a model is fitted to."""

    sample: Sample
    inputs: tuple[str, ...]  # the names of the sample's inputs
    variables: Callable[[], Mapping[str, str]]  # each name that a formula may use, with the column that it stands for
    intercept: bool = True
    robust: bool = False

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(Span(*extent) for extent in self.sample.ranges)


class Model(Record):
    """A family, with its settings as fields annotated with a `Setting`. A setting of None is automatic."""

    family: ClassVar[str]  # as options and files name it
    label: ClassVar[str]
    description: ClassVar[str]
    featured: ClassVar[bool] = False  # has a button of its own in the window
    linear: ClassVar[bool] = True  # in its parameters; only such a model takes a penalty or a prior
    addable: ClassVar[str] = ""  # what a click on the plot can add to it
    default_ridge: ClassVar[float | None] = 0.0
    default_penalty: ClassVar[str] = "scaled"
    size_setting: ClassVar[str] = ""  # the one that makes the curve more or less flexible
    removable_terms: ClassVar[bool] = False  # so it helps to name those that depend on each other

    def __post_init__(self) -> None:
        for key, setting in self.settings().items():
            setting.check(getattr(self, key))

    @classmethod
    @cache
    def settings(cls) -> dict[str, Setting]:
        hints = get_type_hints(cls, include_extras=True)
        return {key: hint.__metadata__[0] for key, hint in hints.items() if hasattr(hint, "__metadata__")}

    @property
    def kind(self) -> str:
        """Its key in the list of models."""
        return self.family

    @property
    def name(self) -> str:
        """In a list of models."""
        return self.label

    @property
    def help(self) -> str:
        return self.description

    @property
    def typed(self) -> str | None:
        """Its text, if it is a model that the user types."""
        return next(
            (getattr(self, key) for key, each in self.settings().items() if isinstance(each, FormulaText)), None
        )

    @property
    def written(self) -> str:
        """The formula of a model that has a name."""
        return ""

    @property
    def values(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.settings()}

    @property
    @abstractmethod
    def title(self) -> str:
        """With its settings, and short enough for a legend."""

    # Fitting

    def named_columns(self, variables: Callable[[], Mapping[str, str]]) -> tuple[str, ...]:
        """The columns that its formulas use. They are inputs too."""
        return ()

    @abstractmethod
    def most_terms(self, inputs: int, points: int) -> int:
        """Known without building the basis."""

    @property
    def searches(self) -> bool:
        """Whether the basis itself has to be found from the data."""
        return self.has_automatic_settings

    @property
    def has_automatic_settings(self) -> bool:
        return None in self.values.values()

    def search(self, data: Data) -> Found:
        return Found(self)

    @abstractmethod
    def basis(self, data: Data) -> ModelBasis:
        """For a model with no automatic setting left."""

    def usual_penalty(self, inputs: int) -> str:
        """The one to start with, where λ is left as it comes."""
        return self.default_penalty

    def newly_chosen(self, given: Collection[str]) -> Self:
        """With the defaults that follow from which of its settings were given."""
        return self

    def for_other_x(self) -> Self:
        """With whatever is in the unit of x left to be found again."""
        return replace(self, **{key: None for key, each in self.settings().items() if isinstance(each, Length)})

    def continues(self, earlier: Model) -> bool:
        """Whether what was found for an earlier model is a good start for this one."""
        return self == earlier

    def with_one_more(self, x: float, values: Mapping[str, float]) -> Self:
        """With another of what is `addable`, at x, given the present parameters."""
        return self

    # Holding parameters, which only a nonlinear model can do

    @property
    def fixed_values(self) -> Mapping[str, float]:
        return {}

    @property
    def bounds(self) -> Mapping[str, Limits]:
        return {}

    def fixing(self, name: str, value: float | None) -> Self:
        """None frees the parameter."""
        return self

    def bounding(self, name: str, low: float | None, high: float | None) -> Self:
        return self

    def keeping_names(self, values: Mapping[str, float]) -> Self:
        """So that what is held goes on meaning the same part of the curve, which now has these parameters."""
        return self

    def freed(self) -> Self:
        """With nothing fixed or bounded."""
        return self

    # Comparing

    def contains(self, other: Model) -> bool:
        """For a nonlinear model: whether the other is this one with more of its parameters fixed."""
        return False

    def resized(self, size: int, resolved: Self) -> Self:
        """`resolved` is this model with its automatic settings filled in."""
        return replace(self, **{self.size_setting: size})

    def sizes_to_compare(self, terms: int) -> Sequence[int]:
        """For the plot of error against size, around a fit of so many terms."""
        return ()

    def sizes_to_overlay(self, extent: Extent) -> Sequence[int]:
        """A few that show what the size does."""
        return ()

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        """The models worth suggesting, in runs of rising size. `resolve` fills in automatic settings, if it can."""
        yield [self]


class Found(Record, eq=False):
    """A model with its automatic settings filled in."""

    model: Model
    notes: tuple[str, ...] = ()

    @property
    def rivals(self) -> Mapping[str, tuple[float, ...]]:
        """For a setting, other values that stand out in the data."""
        return {}

    def details(self, shape_parameters: Sequence[Parameter]) -> dict[str, Any]:
        """What the JSON says of the search."""
        return {}

    def basis(self, data: Data) -> ModelBasis:
        return self.model.basis(data)

    def continued(self, model: Model, data: Data) -> Found:
        """Brought up to date within a frame, for a model that `continues` this one."""
        return self


class Components(NamedTuple):
    """Like parts of a curve, such as its harmonics, each described by the same few quantities."""

    key: str  # in the JSON
    noun: str  # for one of them
    headings: tuple[str, ...]
    rows: list[list[Parameter]]
    remark: str = ""


class Grip(NamedTuple):
    """A place on the curve at which a parameter can be taken hold of."""

    parameter: str
    x: float
    y: float
    sideways: bool
    value_at: Callable[[float, float], float]  # the parameter's, with the grip dragged to an x and a y


def input_symbols(count: int) -> list[str]:
    """As scripts know the inputs."""
    return [f"x{number}" for number in range(1, count + 1)] if count > 1 else ["x"]


class ModelBasis(Basis):
    """A basis that can also say what its terms, and a curve made of them, mean."""

    @abstractmethod
    def names(self, symbols: Sequence[str]) -> list[str]:
        """The terms' names, in the given symbols for the inputs."""

    @property
    def titles(self) -> Mapping[str, str]:
        """By name, the terms that people call by a word."""
        return {"1": "Constant"}

    def short_names(self) -> Mapping[int, str]:
        """For the terms whose names are too long for a panel."""
        return {}

    @abstractmethod
    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        """The terms of the equation, given the user's coefficients and the working ones."""

    @property
    def as_written(self) -> ModelBasis:
        """The same working columns, with the user's terms as the equation has them."""
        return self

    def shape_parameters(self, curve: Curve) -> list[Parameter]:
        """The settings that stand in the equation, such as a period or a width."""
        return []

    def components(self, curve: Curve) -> Components | None:
        return None

    @property
    def details(self) -> dict[str, Any]:
        """What the JSON says of the model besides its settings."""
        return {}

    @property
    def is_straight_line(self) -> bool:
        return False

    @property
    def fixed(self) -> frozenset[str]:
        """The parameters whose values were given."""
        return frozenset()

    @property
    def derived_formulas(self) -> Mapping[str, Node]:
        """Derived quantities that go with the model, in its parameters."""
        return {}

    def units(self, inputs: Sequence[str], output: str, wanted: Sequence[Node]) -> Sequence[str]:
        """Of some formulas in the parameters, given the columns' units."""
        if not output:
            return [""] * len(wanted)
        symbols = input_symbols(len(inputs))
        places = [f"[{number}]" for number in range(len(inputs))]
        terms = dict(zip(self.names(symbols), self.dimensioned_terms(list(map(Variable, places))), strict=True))
        known = tuple(zip(places, inputs, strict=True))
        return [
            unit_in_sum(each, tuple((name, terms[name]) for name in variables_in(each) if name in terms), output, known)
            for each in wanted
        ]

    def dimensioned_terms(self, inputs: Sequence[Node]) -> Sequence[Node]:
        """For each term, a formula that has its unit."""
        return [1.0] * self.terms

    # What only a nonlinear model has to do for other points

    def converged(self, sample: Sample) -> Self:
        return self

    def found_as(self, found: Found) -> Found:
        """What was found, with this basis's values."""
        return found

    def resistant_start(self, sample: Sample, known_noise: bool) -> Start | None:
        return None

    def profile(self, reduction: Reduction, level: float, noise: float | Floats, dof: float) -> Floats | None:
        """The ends of each parameter's profile interval."""
        return None

    # For drawing

    def parts_to_draw(self, x: Inputs, values: Floats) -> Floats:
        """The parts that make up the curve, (parts, points). Without a constant, `values` lack the first."""
        return np.asarray((self.user_design(x)[:, -len(values) :] * values).T)

    def grips(self, values: Floats) -> list[Grip]:
        return []

    @property
    def drawing_step(self) -> float:
        """The longest step in x that still draws the curve smoothly."""
        return math.inf

    @property
    def cycle(self) -> float:
        """The distance after which the curve's fine detail repeats."""
        return math.inf

    @property
    def landmarks(self) -> Floats:
        """Places to mark on the x axis."""
        return np.empty(0)
