"""What a match needs beside the map: its entry and picture in the menu, and the file by which bots find their way."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import Report
from ogretool.core.names import NameMaker, decode_name, encode_name
from ogretool.core.options import ReadOptions, WriteOptions
from ogretool.formats import bsp, pk3
from ogretool.formats.context import Generated, WriteContext
from ogretool.formats.images import write_image
from ogretool.geometry.rays import rays_available
from ogretool.model.level import Level
from ogretool.render.picture import draw_picture
from ogretool.render.shot import Shot
from ogretool.resources.bundle import Bundle
from ogretool.resources.inputs import open_source

_LEVELSHOT = Shot(size=(256, 192))
# Quake 3 and OpenArena both have bots of these names.
_BOTS = "sarge grunt major"
_LONGEST_TITLE = 63
_BSPC_MINUTES = 30


def add_menu_files(bundle: Bundle[Level]) -> Bundle[Level]:
    stem, files = bundle.generated.names.stem, bundle.generated.files
    if rays_available():
        files.setdefault(f"levelshots/{stem}.jpg", _levelshot(bundle))
    files.setdefault(f"scripts/{stem}.arena", _arena(bundle.root, stem))
    return bundle


def _arena(level: Level, stem: str) -> bytes:
    has_flags = {"team_CTF_redflag", "team_CTF_blueflag"} <= {entity.classname for entity in level.entities}
    keys = {
        "map": stem,
        "longname": level.entities[0].get("message", stem)[:_LONGEST_TITLE],
        "bots": _BOTS,
        "fraglimit": "20",
        "type": "ffa tourney team ctf" if has_flags else "ffa tourney team",
    }
    # The game keeps these in an info string, which cannot hold the three.
    lines = [key + ' "' + re.sub(r'[";\\]', "", value) + '"\n' for key, value in keys.items()]
    return encode_name("{\n" + "".join(lines) + "}\n")


def _levelshot(bundle: Bundle[Level]) -> bytes:
    """The view from the first start. It is drawn from a pk3, where the level finds its new shaders as the game will."""
    bundle.report.progress("Drawing the levelshot", 0.9)
    with TemporaryDirectory() as folder:
        path = Path(folder, "level.pk3")
        context = replace(_quiet_context(bundle, None), names=NameMaker("level"))
        path.write_bytes(pk3.write(_without_brushes(bundle.root), context, compress=False))
        packed = open_source(path).load(ReadOptions(), Report(), Generated(NameMaker("level")))
        return write_image(draw_picture(packed, _LEVELSHOT), "JPEG")


def _without_brushes(level: Level) -> Level:
    """They are not in the picture, and would take most of the time."""
    models, leaves, faces = level.models.copy(), level.leaves.copy(), level.faces.copy()
    for records in (models, leaves):
        records["first_brush"] = records["brush_count"] = 0
    faces["fog"] = -1
    emptied = {lump: getattr(level, lump)[:0] for lump in ("brushes", "brush_sides", "leaf_brushes", "fogs")}
    return replace(level, models=models, leaves=leaves, faces=faces, **emptied)


def find_bspc() -> str:
    if program := shutil.which("bspc"):
        return program
    raise JobError("--aas runs bspc, which is not on the PATH; it comes with GtkRadiant and NetRadiant")


def add_bot_file(bundle: Bundle[Level], folder: str, bsp_version: int | None) -> Bundle[Level]:
    """The `.aas` holds a checksum of the map, so bspc is given the very bytes that will be written."""
    bundle.report.progress("Running bspc", 0.92)
    with TemporaryDirectory() as scratch:
        Path(scratch, "level.bsp").write_bytes(bsp.write(bundle.root, _quiet_context(bundle, bsp_version)))
        command = [find_bspc(), "-forcesidesvisible", "-optimize", "-bsp2aas", "level.bsp"]
        try:
            run = subprocess.run(
                command,
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=60 * _BSPC_MINUTES,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise AssetError(
                f"bspc did not finish in {_BSPC_MINUTES} minutes; a larger --collision-error helps it"
            ) from None
        made = Path(scratch, "level.aas")
        if run.returncode or not made.exists():
            raise AssetError(
                f"bspc made no .aas file: {_complaint(decode_name(run.stdout + run.stderr), run.returncode)}"
            )
        bundle.generated.files[f"{folder}{bundle.generated.names.stem}.aas"] = made.read_bytes()
    return bundle


def _complaint(output: str, status: int) -> str:
    if "leaked" in output:
        return "the level leaks; look for a gap in what is solid, or for a player start inside a wall"
    errors = [line.strip() for line in output.splitlines() if "error" in line.lower()]
    return errors[-1] if errors else f"it ended with status {status}"


def _quiet_context(bundle: Bundle[Level], bsp_version: int | None) -> WriteContext:
    """What the writer has to say, it says when the output is written."""
    generated = bundle.generated
    return WriteContext("", Report(), WriteOptions(bsp_version=bsp_version), generated.names, bundle, generated.files)
