import os
import subprocess
import sys

import pytest

from resources import FOLDER

NO_CONSOLE = "import sys, main; sys.stdout = sys.stderr = None; {}; sys.exit(main.main())"


@pytest.mark.skipif(sys.platform == "win32", reason="There a message box waits for an answer.")
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("sys.modules['PySide6'] = None", "PySide6"),
        ("sys.argv.append('--bogus')", "--bogus"),
        ("main.os.environ['QT_QPA_PLATFORM'] = 'absent'", "absent"),
    ],
)
def test_a_start_that_fails_with_no_console_says_why(tmp_path, fault, cause):
    command = [sys.executable, "-c", NO_CONSOLE.format(fault)]
    done = subprocess.run(command, cwd=FOLDER.parent, env=os.environ | {"HOME": str(tmp_path)}, timeout=60)
    assert done.returncode > 0
    assert cause in (tmp_path / "tugfit-start-error.log").read_text("utf-8")
