"""Which peak has which number, so that what is said of a peak by its number stays with that peak."""

from collections.abc import Collection, Sequence

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.formatting import short


def numbered(centres: Floats, places: Sequence[float], held: Collection[int], moved: Collection[int]) -> list[int]:
    """The peaks' indices in the order of their numbers: along x, but those that are `held` keep that of their place.

    The user has `moved` some of these, so that their places may be far from where the search finds them.
    """
    paired = _paired(centres, places, moved)
    for index in held:
        peak = f"Peak {index + 1}, at {short(places[index])}, is fixed or bounded"
        if index not in paired:
            raise Refusal(f"{peak}, but is not among the {len(centres)} found. Free it, or bring its points back.")
        if index >= len(centres):
            raise Refusal(f"{peak}, but now there are only {len(centres)}. Free it, or give a greater number.")
    kept = {index: paired[index] for index in held}
    others = (peak for peak in np.argsort(centres, kind="stable").tolist() if peak not in kept.values())
    return [kept[index] if index in kept else next(others) for index in range(len(centres))]


def _paired(centres: Floats, places: Sequence[float], moved: Collection[int]) -> dict[int, int]:
    """For each place that has a peak, its index. The nearest pairs come first, and none leaps over another place."""
    distances, paired = np.abs(np.subtract.outer(np.array(places), centres)), {}
    leaps = distances > distances.min(axis=0, initial=np.inf)
    leaps[list(moved)] = False
    distances[leaps] = np.inf
    while np.isfinite(distances).any():
        place, peak = divmod(int(distances.argmin()), len(centres))
        paired[place] = peak
        distances[place] = distances[:, peak] = np.inf
    return paired
