from core.text.pins import distinct_names


def test_only_namesakes_gain_what_tells_them_apart(fit_of):
    fits = [fit_of(), fit_of(weighting="sigma", weight_column="u"), fit_of(degree=2)]
    assert distinct_names(fits)[:2] == ["Linear fit, equal weights", "Linear fit, weights from u"]
    assert "weights" not in distinct_names(fits)[2]


def test_any_other_difference_gives_a_number(fit_of):
    assert distinct_names([fit_of(), fit_of(errors="textbook")]) == ["Linear fit", "Linear fit (2)"]
