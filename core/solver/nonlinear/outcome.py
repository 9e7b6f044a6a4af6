"""What a search or a descent found."""

from core.arrays import Floats
from core.records import Record


class Outcome(Record, eq=False):
    values: Floats  # of every parameter, the fixed ones too
    sse: float  # Σ w·r²; infinite if a descent began where the formula is undefined
    converged: bool
    on_bound: tuple[str, ...] = ()
    runaway: tuple[str, ...] = ()  # the fit is best as these go to infinity; only a search looks for them
    unlimited: tuple[str, ...] = ()  # the fit is as good, within the noise, with these far larger
    rival: Floats | None = None  # a separate minimum that fits as well, within the noise
