"""Installs exactly the oldest version that pyproject.toml allows of each dependency, and runs every command on those.

python -m sweeps.lower_bounds FOLDER [PYTHON]
"""

import shutil
import sys
import tomllib
from pathlib import Path

from sweeps.release import COMMANDS, SCENE, run
from tests.outside import EXAMPLES, REPOSITORY

# Between them, these reach numba's kernels and every use of trimesh.
FURTHER = [f"convert {SCENE} out/{suffix}/a.{suffix}" for suffix in ("bsp", "glb", "stl", "off", "mesh.xml")]


def main(folder, python=sys.executable):
    folder = Path(folder).resolve()
    shutil.copytree(EXAMPLES, folder / "examples")
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    oldest = [each.replace(">=", "==") for each in project["dependencies"]]
    run(python, "-m", "venv", "venv", folder=folder)
    run(folder / "venv" / "bin" / "pip", "install", REPOSITORY, *oldest, folder=folder)
    for command in (*COMMANDS, *FURTHER):
        run(folder / "venv" / "bin" / "ogretool", *command.split(), folder=folder)
    versions = ", ".join(each.partition(";")[0] for each in oldest if "==" in each.partition(";")[0])
    print(f"{len(COMMANDS) + len(FURTHER)} commands work with {versions}")


if __name__ == "__main__":
    main(*sys.argv[1:])
