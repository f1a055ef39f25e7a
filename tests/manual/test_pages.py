"""Runs the manual. Each page's `sh` and `python` blocks run in order, in a folder with `examples/` and `baseoa/`.

A command that ends in `# exits with N` must do so. Blocks in other languages are not run.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

from ogretool.formats.bscene import records
from tests.outside import EXAMPLES, REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(sh|python)\n(.*?)^```")
STATUS = re.compile(r"#.*exits with (\d)")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _forget_registered_types():
    with patch.dict(records.OBJECTS_BY_IDENTIFIER), patch.dict(records._OBJECTS_BY_MODEL):
        yield


def run_commands(block, cli):
    for line in filter(str.strip, block.replace("\\\n", " ").splitlines()):
        expected = int(stated[1]) if (stated := STATUS.search(line)) else 0
        words = shlex.split(line, comments=True)
        if words[:1] == ["ogretool"] and not {"|", ">", "&&"} & set(words):
            result = cli(*words[1:])
            assert result.exit_code == expected, f"{line}\n{result.output}"
        elif words:
            shell = f'ogretool() {{ {shlex.quote(sys.executable)} -m ogretool "$@"; }}; {line}'
            environment = os.environ | {"PYTHONPATH": str(REPOSITORY)}
            result = subprocess.run(["sh", "-c", shell], capture_output=True, text=True, env=environment, check=False)
            assert result.returncode == expected, f"{line}\n{result.stderr}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_its_commands_work(page, cli, tmp_path, monkeypatch, request):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    if any("baseoa" in block for _, block in blocks):
        (tmp_path / "baseoa").symlink_to(request.getfixturevalue("openarena"))
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in blocks:
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            run_commands(block, cli)


@each_page
def test_its_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
