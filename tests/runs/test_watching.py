import subprocess
import sys

import pytest


def test_documents_are_checked_again_when_a_file_that_they_need_is_saved(tmp_path):
    (tmp_path / "main.tex").write_text("\\documentclass{article}\\begin{document}\\input{part}\\end{document}")
    command = [sys.executable, "-m", "eqverify", "doc", "main.tex", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watch:

        def wait_for(words):
            while words not in (watch.stderr.readline() or pytest.fail("the watch ended")):
                pass

        try:
            wait_for("0 false steps. Watching")
            (tmp_path / "part.tex").write_text("$2 + 2 = 5$")
            wait_for("1 false step. Watching")
            (tmp_path / "main.tex").rename(tmp_path / "away")
            wait_for("cannot be checked")
            (tmp_path / "away").rename(tmp_path / "main.tex")
            (tmp_path / "part.tex").write_text("$2 + 2 = 4$")
            wait_for("0 false steps. Watching")
        finally:
            watch.terminate()
