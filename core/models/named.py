"""A curve from the library, as a model."""

from core.models.library import LIBRARY, NamedCurve
from core.models.model import Data
from core.models.nonlinear import Minimum, Nonlinear, one_input


class Named(Nonlinear, kw_only=True):
    key: str

    @property
    def _curve(self) -> NamedCurve:
        return LIBRARY[self.key]

    @property
    def kind(self) -> str:
        return self.key

    @property
    def name(self) -> str:
        return self._curve.title

    @property
    def help(self) -> str:
        return f"{self._curve.help}\n{self._curve.formula}"

    @property
    def written(self) -> str:
        return self._curve.formula

    @property
    def title(self) -> str:
        return self._title(self.name)

    def most_terms(self, inputs: int, points: int) -> int:
        return len(self._curve.function().parameters) + 1

    def _minimum(self, data: Data) -> Minimum:
        curve, sample = self._curve, one_input(data, self.name)
        outcome, origin = curve.fit(sample, self.constraints), curve.origin(sample)
        return Minimum(model=self, curve=curve, function=curve.function(origin), outcome=outcome, origin=origin)


NAMED = tuple(Named(key=key) for key in LIBRARY)
