"""What holds for every model in the list. Its written forms are checked beside the exports."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.outliers.influence import Influence
from core.analysis.review import review
from core.command.configure import configure
from core.command.options import parse_fit
from core.document import edits
from core.errors import Refusal
from core.export.summary import summarise
from core.files.project import Project, open_project, save_project
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from core.models import MODELS
from core.models.settings import Count, FormulaText, Length, OneOf
from core.records import replace
from tests.core.fitting.support import table

ROOT = Path(__file__).parents[3]
FAMILIES = list({type(model): kind for kind, model in reversed(MODELS.items())}.values())
each_family = pytest.mark.parametrize("kind", FAMILIES)
RANDOM = np.random.default_rng(5)
X, W = RANDOM.uniform(0.5, 10, 40), RANDOM.uniform(0.5, 2, 40)
Y = 1 + 5 * np.exp(-X / 3) + 2 * np.exp(-((X - 6) ** 2)) + RANDOM.normal(0, 0.1, 40) / W**0.5


def document_of(kind, rows=slice(None)):
    return table(X[rows], Y[rows], w=W[rows], kind=kind)


def typed_settings(kind):
    """For each setting, a text that is not its default."""
    texts = {
        Count: lambda setting: str(setting.least + 2),
        Length: lambda _: "2.5",
        OneOf: lambda setting: setting.choices[-1],
        FormulaText: lambda _: "x^2; sin(x); exp(-x/3)" if MODELS[kind].linear else "A*exp(-x/tau) + c",
    }
    settings = MODELS[kind].settings().items()
    return {key: texts[type(setting)](setting) for key, setting in settings if type(setting) in texts}


def configured(kind):
    options = [f"--{key}={text}" for key, text in typed_settings(kind).items()]
    return configure(table(X, Y), parse_fit(["data.csv", "--model", kind, *options]))


@each_family
def test_the_curve_leaves_the_reported_residuals(kind):
    result = fit_document(document_of(kind))
    assert result.sse == pytest.approx(W @ (Y - result.predict((X,))) ** 2, rel=1e-9)
    assert result.sse < W @ (Y - np.average(Y, weights=W)) ** 2


@each_family
def test_the_parts_add_up_to_the_curve(kind):
    result = fit_document(document_of(kind))
    parts = result.basis.parts_to_draw((X,), result.values)
    if not result.fit.model.linear:
        parts[1:] -= parts[0]  # each stands on the baseline
    assert_allclose(parts.sum(axis=0), result.predict((X,)), rtol=1e-8)


@each_family
def test_the_order_of_rows_changes_nothing(kind):
    one, other = (fit_document(document_of(kind, rows)) for rows in (slice(None), np.argsort(Y)))
    assert_allclose(other.predict((X,)), one.predict((X,)), rtol=1e-7)


@each_family
def test_typing_in_the_automatic_settings_gives_the_same_curve(kind):
    found = fit_document(document_of(kind))
    assert_allclose(fit_document(found.document, found.resolved).predict((X,)), found.predict((X,)), rtol=1e-7)


@each_family
def test_a_point_is_followed_as_its_leverage_says(kind):
    result, row, rise = fit_document(document_of(kind)), np.array([7]), 1e-4
    moved = Holdout(result, row).refit(edits.set_values(result.document, row, {"y": Y[row] + rise}))
    followed = (moved.predict((X[row],)) - result.predict((X[row],))) / rise
    assert_allclose(followed, Influence.of(result, row).leverage, rtol=1e-3)


@each_family
def test_each_setting_is_an_option_and_a_json_key(kind):
    described = json.loads(json.dumps(summarise(review(fit_document(configured(kind))))))["model"]
    assert described["kind"] == kind
    assert {key: str(described[key]) for key in typed_settings(kind)} == typed_settings(kind)


@each_family
def test_each_setting_is_saved(kind, tmp_path):
    document = configured(kind)
    save_project(Project(document), tmp_path / "work.tugfit")
    assert open_project(tmp_path / "work.tugfit").document.fit == document.fit


@each_family
def test_settings_are_kept_while_another_model_is_tried(kind):
    fit = configured(kind).fit
    other = next(each for each in MODELS if each != kind)
    assert fit.with_changes(kind=other).with_changes(kind=kind).model == fit.model


@each_family
def test_a_number_out_of_range_is_refused_by_name(kind):
    numbers = {key: each for key, each in MODELS[kind].settings().items() if isinstance(each, Count | Length)}
    for key, setting in numbers.items():
        with pytest.raises(Refusal, match=setting.noun or setting.label.lower()):
            replace(MODELS[kind], **{key: -1})
    assert replace(MODELS[kind]) == MODELS[kind]


def sources():
    paths = [path for folder in ("core", "gui", "resources") for path in (ROOT / folder).rglob("*.py")]
    return {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}


def test_few_files_know_of_any_one_family():
    assert len([name for name, text in sources().items() if "fourier" in text.lower()]) <= 6


def test_only_the_fitting_and_the_analyses_read_the_solver_of_a_result():
    inside = "core/solver/", "core/models/", "core/fitting/", "core/series/", "core/analysis/"
    internals = ".problem.", ".solution.", ".error_root", ".reduction."
    reading = [name for name, text in sources().items() if any(f"result{each}" in text for each in internals)]
    assert [name for name in reading if not name.startswith(inside)] == []
