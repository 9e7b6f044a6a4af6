import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
FIT = [sys.executable, str(ROOT / "main.py"), "fit"]


def test_files_are_written_although_the_reader_has_gone(tmp_path):
    command = [*FIT, str(ROOT / "resources/examples/co2.csv"), "--points", "--export", str(tmp_path / "out.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert (tmp_path / "out.py").exists()


def test_wildcards_work_without_a_shell(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("x,y\n1,2\n2,4\n3,7\n")
    done = subprocess.run([*FIT, "*.csv", "--summary"], cwd=tmp_path, capture_output=True, check=True)
    assert [line[:5] for line in done.stdout.splitlines()[1:]] == [b"a.csv", b"b.csv"]


def test_the_abrupt_exit_loses_neither_buffered_output_nor_the_status(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,4\n3,7\n")
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run([*FIT, "a.csv", "b.csv", "--json"], cwd=tmp_path, env=buffered, capture_output=True)
    assert (done.returncode, len(json.loads(done.stdout)["fits"])) == (2, 1)
    assert b"b.csv" in done.stderr
