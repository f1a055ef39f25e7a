"""Builds and runs the driver of the C++ header. Compiling OGRE's headers is slow, so what is built is kept."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from tests.outside import EXAMPLES, REPOSITORY

HEADER = EXAMPLES / "ogre-loader/bscene.h"
DRIVER = Path(__file__).with_name("driver.cpp")
OGRE_1_12 = Path("/usr/include/OGRE")
OGRE_14 = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ogre-probe/ogre-14.5.2/include/OGRE")

_FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations"]


def what_is_missing():
    """Why the driver cannot run here, or None."""
    if not (OGRE_1_12 / "Ogre.h").exists() or not all(map(shutil.which, ("g++", "xvfb-run", "xauth"))):
        return "needs g++, xvfb, xauth and libogre-1.12-dev"
    return None


def _compile(name, include, *flags):
    command = ["g++", *_FLAGS, "-I", HEADER.parent, "-isystem", include, "-isystem", include / "Plugins/DotScene"]
    command += [DRIVER, *flags]
    digest = hashlib.sha256(repr(command).encode() + HEADER.read_bytes() + DRIVER.read_bytes()).hexdigest()
    built = REPOSITORY / "build/loader" / f"{name}-{digest[:12]}"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        partial = built.with_suffix(f".{os.getpid()}")
        result = subprocess.run([*command, "-o", partial], capture_output=True, text=True, check=False)
        if result.returncode:
            raise RuntimeError(result.stderr)
        partial.replace(built)
    return built


def build_driver(optimisation="-O0"):
    system = subprocess.run(["g++", "-print-multiarch"], capture_output=True, text=True, check=True).stdout.strip()
    plugins = f"/usr/lib/{system}/OGRE"
    libraries = ["-lOgreMain", f"{plugins}/Plugin_DotScene.so", f"-Wl,-rpath,{plugins}", "-pthread"]
    return _compile("driver", OGRE_1_12, optimisation, f'-DPLUGIN_FOLDER="{plugins}"', *libraries)


def compile_for_ogre_14():
    return _compile("ogre14", OGRE_14, "-c", '-DPLUGIN_FOLDER=""')


def run_driver(driver, folder, *words):
    """The keys and values that it prints."""
    command = ["xvfb-run", "--auto-servernum", driver, folder, *words]
    environment = os.environ | {"LIBGL_ALWAYS_SOFTWARE": "1"}
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment, check=False)
    if result.returncode:
        raise RuntimeError(f"the driver exited with {result.returncode}: {result.stdout[-500:]}{result.stderr}")
    return dict(line.rstrip(" ").split("\t", 1) for line in result.stdout.split("\n") if "\t" in line)
