"""A short list of models, led by the simplest that predicts as well as the best."""

import math

from core.analysis.selection.scores import Score
from core.analysis.selection.trials import as_good_as_the_best, counted_size, models_to_try, ranked, thinned, try_model
from core.document.document import Document
from core.errors import Refusal

_LEADERS = 5
_ENOUGH_POINTS = 30  # for the flexible linear models to show how well any curve can predict


def suggest(document: Document) -> list[Score]:
    """The best fits and the best of each family. Once a law does as well as any other, no larger one is tried."""
    document, found = thinned(document), list[Score]()
    for model in sorted(models_to_try(document.fit), key=lambda model: not model.linear and model.typed is None):
        trial_size = model.most_terms(1, 0) - 1
        if model.linear or model.typed or len(document) < _ENOUGH_POINTS or trial_size <= _size_needed(found):
            found += try_model(document, model).results
    order = ranked([each for each in found if math.isfinite(each.loo_rmse)])
    if not order:
        raise Refusal("There are too few points to compare models by how well they predict.")
    best_of_family = {type(each.fit.model): each for each in reversed(order)}
    shown = {*order[:_LEADERS], *best_of_family.values()} - {order[0]}
    return [order[0], *sorted((each for each in order if each in shown), key=lambda each: each.loo_rmse)]


def _size_needed(found: list[Score]) -> float:
    """That of the smallest sound law or straight line which predicts as well as the best so far."""
    simple = (each for each in as_good_as_the_best(found) if each.is_straight_line or not each.fit.model.linear)
    return min((counted_size(each) for each in simple if not each.doubtful), default=math.inf)
