"""The comparison of series as plain data, for the JSON."""

from typing import Any

from core.export.summary import described, for_json
from core.series.fits import SeriesFits
from core.text.series import differences_from, verdict_of


def comparison_summary(fits: SeriesFits, reference: int) -> dict[str, Any]:
    """What the JSON says of the series together."""
    summary: dict[str, Any] = {}
    if test := fits.comparison:
        shared = list(fits.split.table.fit.share)
        summary["comparison"] = {"shared": shared, "f": test.f, "df": test.df, "p": test.p}
        summary["comparison"] |= {"delta_aicc": test.delta_aicc, "says": verdict_of(fits)}
    summary["differences"] = [
        {"series": fits.name(index), "minus": fits.name(reference)} | described(each)
        for index, found in differences_from(fits, reference)
        for each in found
    ]
    return {key: for_json(value) for key, value in summary.items()}
