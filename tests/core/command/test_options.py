import pytest

from core.command.configure import configure
from core.command.options import parse_fit, parse_window
from core.errors import Refusal
from tests.core.fitting.support import table


def fit_with(options):
    return configure(table([1, 2, 3], [2, 4, 7]), parse_fit(["data.csv", *options.split()])).fit


def test_after_two_dashes_a_name_may_start_with_a_dash():
    assert parse_fit(["a.csv", "--degree", "2", "b.csv", "--", "-dash.csv", "--json"]).files == [
        "a.csv", "b.csv", "-dash.csv", "--json"
    ]  # fmt: skip
    assert parse_fit(["--", "-dash.csv"]).files == ["-dash.csv"]
    assert parse_window(["--", "-dash.csv"]).file == "-dash.csv"


def test_a_value_may_start_with_a_minus():
    options = parse_fit(["--json", "-", "--at", "-1e-3", "--at", "-1.5,2", "--y", "-ln(T)"])
    assert (options.files, options.at, options.y) == (["-"], ["-1e-3", "-1.5,2"], ["-ln(T)"])


def test_a_file_is_needed():
    with pytest.raises(Refusal, match="FILE"):
        parse_fit(["--json"])


@pytest.mark.parametrize("options", ["--period 3 --width 2", "--model polynomial --period 3", "--terms x --period 3"])
def test_no_option_of_a_model_is_ignored(options):
    with pytest.raises(Refusal, match="--period is for --model fourier"):
        fit_with(options)


def test_an_option_of_one_family_chooses_it_with_its_own_ridge():
    fit = fit_with("--width 2")
    assert (fit.model.kind, fit.model.width, fit.ridge) == ("rbf", 2, None)


def test_fixes_and_bounds_add_to_a_projects_and_can_be_lifted():
    document = configure(
        table([1, 2], [2, 4]),
        parse_fit(["a", "--model", "exponential", "--fix", "c=1", "--fix", "A=2", "--bound", "tau=0:"]),
    )
    model = configure(document, parse_fit(["a", "--fix", "A=", "--fix", "tau=-3e0"])).fit.model
    assert (model.fix, model.bound) == ((("c", 1), ("tau", -3)), (("tau", (0, None)),))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--fix c=1", "for nonlinear models"),
        ("--model exponential --fix c", "NAME=V"),
        ("--model exponential --bound c=3:1", "lower end first"),
        ("--model exponential --ridge 1", "no ridge"),
        ("--range 3", "not a range"),
        ("--range 3:1", "lower end first"),
        ("--sigma-x x", "known errors in y"),
    ],
)
def test_a_mistaken_option_names_its_cause(options, words):
    with pytest.raises(Refusal, match=words):
        fit_with(options)
