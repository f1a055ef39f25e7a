"""The hooks under real pre-commit. It is told to use the installed command, so that nothing is downloaded."""

import os
import subprocess
import sys

import pytest

from tests.outside import REPOSITORY
from tests.validate.assets import project, write

yaml = pytest.importorskip("yaml", reason="needs pre-commit")


def run(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def test_the_hooks_gate_a_commit(here):
    pytest.importorskip("pre_commit")
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    local = [hook | {"language": "system", "entry": f"'{sys.executable}' -m {hook['entry']}"} for hook in hooks]
    write(
        here,
        project(
            {"stone.png": None, ".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": local}]})}
        ),
    )
    run("git", "init")
    run("git", "add", ".")

    def commit():
        return run(
            sys.executable, "-m", "pre_commit", "run", PYTHONPATH=str(REPOSITORY), PRE_COMMIT_HOME=str(here / ".cache")
        )

    refused = commit()
    assert (refused.returncode, refused.stdout.count("stone.material:10: error")) == (1, 2)
    write(here, project())
    assert commit().returncode == 0
