"""Each model tried on the user's points, at the size that predicts best. Of many points a sample stands for all."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.analysis.selection.scores import Score, score
from core.document.block_array import BlockArray
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.pipeline import fit_document
from core.fitting.points import sample_of
from core.fitting.result import Result
from core.models import MODELS
from core.models.model import Model
from core.progress import checkpoint
from core.records import Record, replace

MOST_TRIED = 2000  # points: they tell the errors of two models apart to under 2%

_PATIENCE = 3  # larger models in a row that may bring nothing
_SEARCH_COST = 2  # parameters: a period or a width found from the data is one too, and leave-one-out does not see it
_X_A_PARAMETER = 2  # different x, below which a period or a width that was searched for may fit by chance
_ROUNDING = 1e-12  # of the worst error


class Trial(Record, eq=False):
    model: Model  # as the user gets it on choosing this trial
    results: dict[Score, Result]  # one for each size that could be fitted
    refusal: str = ""  # why there is none

    @property
    def best(self) -> Score | None:
        return next(iter(ranked(list(self.results))), None)


def as_suggested(fit: Fit, model: Model) -> Fit:
    """The fit's own points and levels, under a model as it comes. Errors in x would take many fits of each."""
    return fit.with_changes(
        model=model,
        ridge=model.default_ridge,
        penalty=model.usual_penalty(len(fit.x)),
        bayes=False,
        sigma_x="",
        derive=(),
        area=None,
    )


def models_to_try(fit: Fit) -> list[Model]:
    """The quickest first: by size, but last a nonlinear one whose size is searched for too.

    A typed one counts only once something has been typed.
    """
    models = [model if model.typed is None else fit.model_of_kind(kind) for kind, model in MODELS.items()]
    typed_or_given = (model for model in models if model.typed is None or model != MODELS[model.kind])
    return sorted(
        typed_or_given, key=lambda m: (m.has_automatic_settings and not m.linear, m.most_terms(1, MOST_TRIED))
    )


def thinned(document: Document) -> Document:
    """The fitted points, or about `MOST_TRIED` of them. They are drawn as if by chance: a stride could alias a wave."""
    if len(document) <= MOST_TRIED:
        return document
    # Points that repeat exactly are drawn together, which can give far more than were asked for.
    rows = np.flatnonzero(sample_of(document, document.fit).drawn(MOST_TRIED))
    rows = rows[:: max(len(rows) // MOST_TRIED, 1)]
    columns = [
        replace(column, values=(kept := BlockArray.of(column.values.take(rows))), measured=kept, labels=None)
        for column in document.columns
    ]
    return replace(Document.of(columns, document.fit), weight=BlockArray.of(document.weight.take(rows)))


def try_model(document: Document, model: Model) -> Trial:
    results: dict[Score, Result] = {}
    refusals = []

    def fitted(models: Iterable[Model]) -> Iterator[Result]:
        for each in models:
            checkpoint()
            try:
                yield fit_document(document, as_suggested(document.fit, each), refined=False)
            except Refusal as refusal:
                refusals.append(str(refusal))

    def resolve(each: Model) -> Model | None:
        return next((result.resolved.model for result in fitted([each])), None)

    for run in model.candidates(len(document.fit.x), resolve) if model.typed is None else [[model]]:
        results |= _while_improving(fitted(run))
    trial = Trial(model, results, "" if results else next(iter(refusals), "It takes one input."))
    return replace(trial, model=trial.best.fit.model) if trial.best else trial


def for_all_points(model: Model, document: Document) -> Model:
    """A period or a width that was found on a sample has to be found again on all the points."""
    return model.for_other_x() if model.linear and len(document) > MOST_TRIED else model


def ranked(scores: Sequence[Score]) -> list[Score]:
    """Those that predict as well as the best, the simplest first (the one-standard-error rule), and then the rest."""
    good = as_good_as_the_best(scores)
    rest = (each for each in scores if each not in good)
    return [*sorted(good, key=_complexity), *sorted(rest, key=lambda each: (_error(each), _complexity(each)))]


def as_good_as_the_best(scores: Sequence[Score]) -> list[Score]:
    if not (judged := [each for each in scores if math.isfinite(each.loo_rmse)]):
        return []
    best = min(judged, key=lambda each: (each.doubtful and each.fit.model.linear, _error(each)))  # as `_judged` says
    limit = best.loo_rmse + best.margin + _ROUNDING * max(each.rmse for each in judged)
    return [each for each in judged if each.loo_rmse <= limit]


def counted_size(score: Score) -> int:
    return round(score.parameters + (_SEARCH_COST if MODELS[score.fit.model.kind].has_automatic_settings else 0))


def _error(score: Score) -> float:
    return score.loo_rmse if math.isfinite(score.loo_rmse) else math.inf


def _judged(result: Result) -> Score:
    """A search finds some period or width that suits any few x, and leave-one-out does not see the search."""
    each, model = score(result, by_x=True), result.resolved.model
    if not model.linear or model.for_other_x() == model:
        return each
    levels = len(np.unique(whole_sample(result).used().x[0]))
    return replace(each, doubtful=True) if levels < _X_A_PARAMETER * counted_size(each) else each


def _while_improving(results: Iterable[Result]) -> Iterator[tuple[Score, Result]]:
    least, since = math.inf, 0
    for result in results:
        yield (each := _judged(result)), result
        least, since = (each.loo_rmse, 0) if each.loo_rmse < least - each.margin / 4 else (least, since + 1)
        if since > _PATIENCE:
            return


def _complexity(score: Score) -> tuple[bool, int, bool, bool, float]:
    """Among models of one size a straight line is the simplest, then a law, and last a sum of terms."""
    return score.doubtful, counted_size(score), not score.is_straight_line, score.fit.model.linear, _error(score)
