"""Where compiled code is kept, and the notice when there is none yet."""

import os
import subprocess
import sys

import pytest

from tests.outside import REPOSITORY

KERNELS = """
from ogretool.geometry.jit import compile_notice, kernel
from ogretool.core.findings import Report
from helpers import amount

@kernel
def add(number):
    return number + amount()

report = Report()
with compile_notice(report, 0):
    print(add(1))
print(*(finding.rule for finding in report.findings))
"""
HELPERS = "from ogretool.geometry.jit import helper\n@helper\ndef amount():\n    return {}\n"
NOTICE = "convert/first-run"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    (folder / "kernels.py").write_text(KERNELS)
    (folder / "helpers.py").write_text(HELPERS.format(1))
    return folder


def run(package, **variables):
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY), "NUMBA_CACHE_DIR": ""} | variables
    command = [sys.executable, "-B", package / "kernels.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split()


def test_only_a_first_run_says_so_and_a_change_in_another_file_is_noticed(package):
    assert run(package) == ["2", NOTICE]
    assert run(package) == ["2"]
    (package / "helpers.py").write_text(HELPERS.format(5))
    assert run(package) == ["6", NOTICE]


def test_an_install_that_cannot_be_written_uses_the_users_cache_or_none(package, tmp_path):
    (package / "__pycache__").touch()  # unlike permissions, this stops root too
    assert run(package, OGRETOOL_CACHE_DIR=str(tmp_path / "cache")) == ["2", NOTICE]
    assert list((tmp_path / "cache").rglob("*.nbc"))
    assert run(package, OGRETOOL_CACHE_DIR=str(package / "__pycache__" / "cache")) == ["2", NOTICE]
