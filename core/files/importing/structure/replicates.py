"""Headings that span their replicates, as merged cells do when a sheet is copied or saved as text."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

_COUNTER = re.compile(r"(?:(?:rep(?:licate|eat)?|trial|[ny#])[ _.#]*)?\d{1,2}|[a-h]", re.IGNORECASE)


def _filled_rightwards(cells: list[str]) -> list[str]:
    filled: Iterator[str] = accumulate(cells, lambda before, cell: cell or before)
    return list(filled)


def spanned(cells: list[str]) -> list[str]:
    """`x, a, , , b, , ` with a name in every place. Empty unless several names span equal numbers of columns."""
    starts = [place for place, cell in enumerate(cells) if cell and place]
    widths = {end - start for start, end in pairwise([*starts, len(cells)])}
    return _filled_rightwards(cells) if len(starts) > 1 and starts[0] == 1 and len(widths) == 1 else []


def under_groups(groups: list[str], names: list[str]) -> list[str]:
    """Where the names only count each group's replicates, as `1, 2, 3, 1, 2, 3` do, the group names them."""
    counted = [place for place, name in enumerate(names) if place and _COUNTER.fullmatch(name)]
    if len(groups) != len(names) or not counted:
        return names
    starts = [place for place in counted if groups[place]]
    if len(starts) < 2 or starts != [place for place in counted if names[place] == names[counted[0]]]:
        return names
    return [
        group if place in counted else name or groups[place]
        for place, (group, name) in enumerate(zip(_filled_rightwards(groups), names, strict=True))
    ]
