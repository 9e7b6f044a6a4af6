"""Names by which fits that are shown together can be told apart."""

from collections.abc import Sequence

from core.fitting.result import Result
from core.formatting import isolated
from core.text.models import WEIGHTING_NAMES, model_name
from core.text.notes import range_text


def _range(result: Result) -> str:
    return range_text(result, 4) if result.fit.has_range else "no range"


def _weights(result: Result) -> str:
    fit = result.fit
    if fit.weight_columns:
        return f"weights from {isolated(fit.weight_column)}"
    return f"{WEIGHTING_NAMES[fit.weighting].lower()} weights"


def distinct_names(results: Sequence[Result]) -> list[str]:
    """Each model's name. Those that share one gain the details in which they differ, or else a number."""
    names, namesakes = [model_name(each.resolved) for each in results], dict[str, list[int]]()
    for place, name in enumerate(names):
        namesakes.setdefault(name, []).append(place)
    for places in (each for each in namesakes.values() if len(each) > 1):
        for detail in _range, _weights:
            if len(set(texts := [detail(results[place]) for place in places])) > 1:
                for place, text in zip(places, texts, strict=True):
                    names[place] += f", {text}"
    earlier = [names[:place].count(name) for place, name in enumerate(names)]
    return [f"{name} ({count + 1})" if count else name for name, count in zip(names, earlier, strict=True)]
