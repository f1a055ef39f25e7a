"""Builds and runs programs that use the C++ header. Compiling OGRE's headers is slow, so what is built is kept."""

import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.outside import EXAMPLES, REPOSITORY, TOOLS

HEADER = EXAMPLES / "ogre-loader/bscene.h"
DRIVER = Path(__file__).with_name("driver.cpp")

_NO_GPU = TOOLS / "ogre-probe/src/no_gpu.h"
_FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations", "-pthread"]


@dataclass(frozen=True)
class Engine:
    version: str
    prefix: Path
    draws: bool
    """conda-forge's OGRE 14 has no render system, and runs with the probe's stand-in for one."""

    @property
    def missing(self):
        """Why programs cannot run in it here, or None."""
        if (self.prefix / "include/OGRE/Ogre.h").exists() and all(map(shutil.which, ("g++", "xvfb-run", "xauth"))):
            return None
        return f"needs g++, xvfb, xauth and OGRE {self.version}, which `ogre-probe setup` installs"

    @property
    def plugins(self):
        return next(self.prefix.glob("lib/*/OGRE/Plugin_DotScene.so" if self.draws else "lib/OGRE/*.so")).parent

    def build(self, source=DRIVER, optimisation="-O0"):
        include, plugins = self.prefix / "include/OGRE", self.plugins
        command = ["g++", *_FLAGS, optimisation, f'-DPLUGIN_FOLDER="{plugins}"', "-I", HEADER.parent]
        command += [f"-isystem{folder}" for folder in (include, include / "Plugins/DotScene", _NO_GPU.parent)]
        command += [source, plugins.parent / "libOgreMain.so", plugins / "Plugin_DotScene.so"]
        command += ["-Wl,--allow-shlib-undefined,--disable-new-dtags", f"-Wl,-rpath,{plugins.parent}:{plugins}"]
        command += [] if self.draws else ["-fno-access-control"]
        inputs = b"".join(each.read_bytes() for each in (HEADER, source, _NO_GPU))
        digest = hashlib.sha256(repr(command).encode() + inputs).hexdigest()
        built = REPOSITORY / "build/loader" / f"{source.stem}-{digest[:12]}"
        built.parent.mkdir(parents=True, exist_ok=True)
        with built.with_suffix(".lock").open("w") as lock:
            os.lockf(lock.fileno(), os.F_LOCK, 0)  # tests that run side by side compile it once
            if not built.exists():
                partial = built.with_suffix(".part")
                result = subprocess.run([*command, "-o", partial], capture_output=True, text=True, check=False)
                if result.returncode:
                    raise RuntimeError(result.stderr)
                partial.replace(built)
        return built

    def run(self, program, *words):
        """The keys and values that it prints."""
        command = [*(["xvfb-run", "--auto-servernum"] if self.draws else []), program, *words]
        environment = os.environ | {"LIBGL_ALWAYS_SOFTWARE": "1"}
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment, check=False)
        if result.returncode:
            raise RuntimeError(f"{program.name} exited with {result.returncode}: {result.stdout[-500:]}{result.stderr}")
        return dict(line.rstrip(" ").split("\t", 1) for line in result.stdout.split("\n") if "\t" in line)

    def drive(self, folder, *words):
        return self.run(self.build(), folder, *words)


OGRE_1_12 = Engine("1.12", Path("/usr"), draws=True)
OGRE_14 = Engine(
    "14", Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ogre-probe/ogre-14.5.2"), draws=False
)
