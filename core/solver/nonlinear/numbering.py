"""Which peak has which number, so that what is said of a peak by its number stays with that peak."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats


def claims(centres: Floats, places: Sequence[float]) -> dict[int, int]:
    """For each place that has a peak, the peak's index. The nearest pairs are made first."""
    distances = np.abs(np.subtract.outer(np.array(places), centres))
    claimed = {}
    for _ in range(min(distances.shape)):
        place, peak = divmod(int(distances.argmin()), len(centres))
        claimed[place] = peak
        distances[place] = distances[:, peak] = np.inf
    return claimed


def numbered(centres: Floats, claimed: dict[int, int]) -> list[int]:
    """The peaks' indices in the order of their numbers. The numbers that no place claims are given along x."""
    kept = {place: peak for place, peak in claimed.items() if place < len(centres)}
    others = (peak for peak in np.argsort(centres, kind="stable").tolist() if peak not in kept.values())
    return [kept[place] if place in kept else next(others) for place in range(len(centres))]
