"""Runs `driver.py`, or any script, in the Python that has OGRE's bindings."""

import json
import os
import subprocess
import tempfile

from tests.outside import OGRE_LIVE, REPOSITORY


def run_python(*arguments, folder=REPOSITORY):
    """The driver ends without Python's clean-up, so its temporary files get a folder that is removed here."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PYTHONPATH": str(REPOSITORY), "TMPDIR": scratch}
        command = [OGRE_LIVE, "python", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, errors="replace", env=environment, cwd=folder, check=False)


def drive(*words):
    """The JSON that the driver prints."""
    result = run_python("-m", "tests.live.driver", *words)
    if result.returncode:
        raise RuntimeError(f"the driver exited with {result.returncode}: {result.stdout[-8000:]}{result.stderr}")
    return json.loads(result.stdout.splitlines()[-1])
