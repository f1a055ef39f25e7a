"""Where ogretool keeps what it can always work out again."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("OGRETOOL_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/.cache"), "ogretool")  # noqa: PTH111 (Path's raises without a home)
