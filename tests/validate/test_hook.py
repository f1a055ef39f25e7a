"""The hooks under real pre-commit. It is told to use the installed command, so that nothing is downloaded."""

import os
import re
import subprocess
import sys

import pytest

from ogretool.checks.roles import IMAGE_SUFFIXES
from ogretool.formats.registry import format_named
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


def test_the_pattern_takes_scripts_images_and_shaders():
    pattern = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())[0]["files"]
    suffixes = (*IMAGE_SUFFIXES, *format_named("material").suffixes, ".shader", ".SCENE", ".py")
    assert [suffix for suffix in suffixes if not re.search(pattern, f"a{suffix}")] == [".py"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("a\n{\n{\nmap a.tga\n}\n}\n", "no findings"),
        ("a\n{\n{\nmap a.tga\n}\n", "a.shader:1: warning [level/bad-shader] the whole script"),
        ("a\n{\n}\nb\n{\nsparkle\n}\n", "a.shader:6: warning [level/bad-shader] shader b"),
        ('Shader "Custom/A" { SubShader { } }', "1 note"),
    ],
)
def test_a_shader_script_that_is_named_is_checked(cli, here, script, words):
    write(here, {"a.shader": script})
    assert words in cli("validate", "a.shader").stdout
