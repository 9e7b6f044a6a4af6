import re
import shutil
import subprocess

import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.export.equations import equations_as
from core.fitting.pipeline import fit_document

COMPILER = shutil.which("gcc")
STEPS = np.linspace(0, 10, 80)


def code(x, noise, scale=1.0, **settings):
    y = scale * (np.sin(STEPS / 2) + np.random.default_rng(0).normal(0, noise, len(x)))
    return equations_as(
        [fit_document(Document.of([Column.of("x", x), Column.of("y", y)], Fit().with_changes(**settings)))], "c"
    )


def test_the_test_values_are_those_of_the_curve():
    tests = np.array(re.findall(r"//   curve\((.*)\) = (.*)", code(STEPS, 0, degree=2)), float)
    assert tests[[0, -1], 0].tolist() == [0, 10] and len(tests) == 5
    assert tests[:, 1] == pytest.approx(np.polyval(np.polyfit(STEPS, np.sin(STEPS / 2), 2), tests[:, 0]), rel=1e-10)


def test_single_precision_is_judged_against_the_scatter():
    assert "far less than the scatter" in code(STEPS, 0.1, degree=3)
    assert "keep double" in code(1.7e9 + 60 * STEPS, 0.1, degree=3)
    assert "overflows" in code(STEPS, 0.1, 1e50, degree=3)


@pytest.mark.skipif(not COMPILER, reason="needs gcc")
@pytest.mark.parametrize("settings", [{"degree": 4}, {"kind": "rbf", "centers": 6, "width": 200.0}])
def test_the_stated_error_is_what_a_compiler_gives_with_floats(tmp_path, settings):
    x = 1e6 + 60 * STEPS
    text = code(x, 0.1, **settings)
    main = (
        f"#include <stdio.h>\nint main(void) {{ {''.join(f'printf(FORM, curve({each!r}));' for each in x.tolist())} }}"
    )

    def run(*flags):
        (tmp_path / "a.c").write_text(f'#include <math.h>\n{flags[0]}\n#define FORM "%.17g\\n"\n{text}{main}', "utf-8")
        subprocess.run([COMPILER, *flags[1:], "a.c", "-o", "a", "-lm"], cwd=tmp_path, check=True)
        return np.array(subprocess.check_output([tmp_path / "a"]).split(), float)

    error = np.abs(run("#include <stdio.h>\n#define double float", "-fsingle-precision-constant") - run("")).max()
    assert float(re.search(r"off by up to (\S+)", text)[1]) == pytest.approx(error, rel=0.4)
