"""A ranking of the families by leave-one-out error, under the one-standard-error rule."""

import math
from collections.abc import Iterable, Iterator

from core.analysis.selection.scores import Score, scores_of
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.models import MODELS
from core.models.model import Model

_PATIENCE = 3  # larger models in a row that may bring nothing
_SEARCH_COST = 2  # parameters: a period or a width found from the data is one too, and leave-one-out does not see it
_LEADERS = 5


def as_suggested(fit: Fit, model: Model) -> Fit:
    """The fit's own points and levels, under a model as it comes."""
    return fit.with_changes(model=model, ridge=model.default_ridge, penalty=model.default_penalty, bayes=False)


def suggest(document: Document) -> list[Score]:
    """The best fits and the best of each family, but with the simplest that predicts as well as the best first."""

    def scores(models: Iterable[Model]) -> Iterator[Score]:
        return scores_of(document, (as_suggested(document.fit, model) for model in models))

    def resolve(model: Model) -> Model | None:
        return next((each.resolved.model for each in scores([model])), None)

    runs = (run for model in MODELS.values() for run in model.candidates(len(document.fit.x), resolve))
    found = [each for run in runs for each in _while_improving(scores(run))]
    ranked = sorted((each for each in found if math.isfinite(each.loo_rmse)), key=lambda each: each.loo_rmse)
    if not ranked:
        raise Refusal("There are too few points to compare models by how well they predict.")
    rounding = 1e-12 * max(each.rmse for each in ranked)
    good = [each for each in ranked if each.loo_rmse <= ranked[0].loo_rmse + ranked[0].margin + rounding]
    simplest = min(good, key=_complexity)
    best_of_family = {type(each.fit.model): each for each in reversed(ranked)}
    shown = {*ranked[:_LEADERS], *best_of_family.values()} - {simplest}
    return [simplest, *(each for each in ranked if each in shown)]


def _while_improving(scores: Iterable[Score]) -> Iterator[Score]:
    least, since = math.inf, 0
    for each in scores:
        yield each
        least, since = (each.loo_rmse, 0) if each.loo_rmse < least - each.margin / 4 else (least, since + 1)
        if since > _PATIENCE:
            return


def _complexity(score: Score) -> tuple[bool, int, bool, float]:
    """Among models of one size a straight line is the simplest, and otherwise the better prediction decides."""
    size = score.parameters + (_SEARCH_COST if MODELS[score.fit.model.kind].has_automatic_settings else 0)
    return score.doubtful, round(size), not score.is_straight_line, score.loo_rmse
