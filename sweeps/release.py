"""Installs the wheel, the sdist and the git URL outside the checkout, and runs every command from each.

python -m sweeps.release FOLDER [PYTHON]

The last install is mounted read-only, which needs root on Linux.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.outside import EXAMPLES, REPOSITORY

SCENE = "examples/courtyard/courtyard.scene"
COMMANDS = [
    f"convert {SCENE} out/a.bscene",
    f"convert {SCENE} out/a.pk3 --vis none",
    "convert examples/courtyard --out-dir out/all --to ply",
    "inspect out/a.pk3 --lumps",
    "validate examples/courtyard",
    f"diff {SCENE} out/a.bscene",
    f"render {SCENE} out/a.png --size 80x60",
    f"view {SCENE} --export out/a.html",
    "simulate examples/terrain/world.terrain.csv --path a3,b3",
]
READ_ONLY = ["unshare", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && ! touch "$0/x" 2>&- && exec "$@"']


def run(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["OGRETOOL_CACHE_DIR"] = str(folder / "cache")
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {result.returncode}:\n{result.stderr}")


def main(folder, python=sys.executable):
    folder = Path(folder).resolve()
    shutil.copytree(EXAMPLES, folder / "examples")
    run(sys.executable, "-m", "build", "--outdir", "dist", REPOSITORY, folder=folder)
    run(python, "-m", "venv", "venv", folder=folder)
    pip, ogretool = (folder / "venv" / "bin" / name for name in ("pip", "ogretool"))
    for source in (*sorted((folder / "dist").iterdir()), f"git+{REPOSITORY.as_uri()}"):
        run(pip, "uninstall", "--yes", "ogretool", folder=folder)
        run(pip, "install", source, folder=folder)
        for command in COMMANDS:
            run(ogretool, *command.split(), folder=folder)
        print(f"{source}: {len(COMMANDS)} commands work", flush=True)
    for command in (*COMMANDS, f"convert {SCENE} out/culled.bsp"):
        run(*READ_ONLY, folder / "venv", ogretool, *command.split(), folder=folder)
    print("read-only: they work, and so does compiling with visibility")


if __name__ == "__main__":
    main(*sys.argv[1:])
