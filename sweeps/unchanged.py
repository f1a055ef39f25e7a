"""Whether this checkout gives the same outputs as another: for the examples, the corpus and ten of OpenArena's maps.

python -m sweeps.unchanged CHECKOUT BEFORE [AFTER]

CHECKOUT's outputs go into the folder BEFORE, unless an earlier run has left them there. With AFTER, this checkout's go
there, and the two are compared: files and stdout by their bytes, but a PNG by its pixels, also inside a GLB or pk3.
Messages on stderr may be reworded, so their changes are only counted: `diff -r BEFORE AFTER` shows them.
"""

import contextlib
import io
import json
import multiprocessing
import os
import shlex
import shutil
import struct
import sys
import tempfile
import zipfile
from pathlib import Path

from click.testing import CliRunner
from PIL import Image

from tests.outside import CORPUS, OPENARENA, REPOSITORY, maps_in_effect

MAPS = ["aggressor", "am_galmevish", "ce1m7", "dm4ish", "fan", "oa_ctf2", "oa_dm1", "oa_dm5", "oa_shine", "wrackdm17"]
COMPILED_MAPS = MAPS[:3]
SCENE_FORMATS = ["scene", "bscene", "glb", "gltf"]
MESH_FORMATS = ["mesh", "mesh.xml", "obj", "ply", "stl", "off"]
EDITS = ["--scale 2.5", "--up-axis z", "--prefix left/", "--bundle", "--ogre 1.12"]
SMALL = "--size 200x150"
INDEX = "unchanged-commands.txt"


def reports_on(source):
    yield f"inspect {source}"
    for view in ("--json", "--dump", "--tree"):
        yield f"inspect {source} {view}"
    yield f"validate {source} --format json --jobs 1"


def quoted(paths):
    return [shlex.quote(str(path)) for path in sorted(paths)]


def example_commands(examples):
    yard, ramp, terrain, broken = (
        shlex.quote(str(examples / name))
        for name in (
            "courtyard/courtyard.scene",
            "ramp/ramp.scene",
            "terrain/world.terrain.csv",
            "terrain/broken/world.terrain.csv",
        )
    )
    for scene in (yard, ramp):
        yield from (f"convert {scene} OUT/a.{suffix}" for suffix in [*SCENE_FORMATS, *MESH_FORMATS, "pk3"])
        for suffix in ("scene", "bscene", "glb", "mesh"):
            yield from (f"convert {scene} OUT/a.{suffix} {edit}" for edit in EDITS)
        yield from reports_on(scene)
        yield f"inspect {scene} --deps"
        yield from (f"render {scene} OUT/a.png {SMALL} --mode {mode}" for mode in ("shaded", "wireframe", "collision"))
    for flags in ("--vis none --light none", "--vis fast --texel-size 32", "--vis none --scale 0.5"):
        yield f"convert {yard} OUT/a.bsp {flags}"
    yield f"convert {ramp} OUT/a.mesh --object ramp"
    yield f"convert {yard} OUT/a.obj --object colonnade"
    yield f"convert {ramp} OUT/a.bscene --manual-objects placeholder"
    for suffix in ("bscene", "glb", "gltf", "obj", "ply", "stl", "off", "mesh.xml"):
        yield f"convert {yard} OUT/a.{suffix} ; convert OUT/a.{suffix} OUT/back/b.scene ; diff {yard} OUT/back/b.scene"
    for table in (terrain, broken):
        yield from reports_on(table)
        yield from (f"render {table} OUT/a.{suffix}" for suffix in ("png", "svg"))
        yield f"convert {table} OUT/a.scene ; convert OUT/a.scene OUT/b.terrain.csv"
        yield f"simulate {table} --path a3,b3,c2 --strategy directional --json"


def corpus_commands():
    for scene in quoted(CORPUS.glob("dotscene/*/*.scene")):
        yield from (f"convert {scene} OUT/a.{suffix}" for suffix in ("scene", "bscene", "glb"))
        yield f"convert {scene} OUT/a.scene --scale 2.5 --up-axis z --prefix left/ --ogre 1.12"
        yield from reports_on(scene)
    for mesh in quoted(path for path in CORPUS.glob("mesh/**/*") if path.suffix.lower() in (".mesh", ".xml")):
        yield from (f"convert {mesh} OUT/a.{suffix}" for suffix in [*MESH_FORMATS, "glb"])
        yield from (f"convert {mesh} OUT/a.mesh --mesh-version {version}" for version in ("1.8", "1.41", "1.40"))
        yield f"convert {mesh} OUT/a.mesh --scale 2.5 --up-axis z"
        yield f"render {mesh} OUT/a.png {SMALL}"
        yield from reports_on(mesh)
    for path in sorted(CORPUS.glob("projects/**/*.scene")):
        project = CORPUS.joinpath(*path.relative_to(CORPUS).parts[:2])
        scene = shlex.join([str(path), "-r", str(project)])
        yield from (f"convert {scene} OUT/a.{suffix}" for suffix in ("scene --bundle", "glb", "obj", "pk3 --vis fast"))
        yield f"render {scene} OUT/a.png {SMALL}"
        yield from reports_on(scene)
    for path in quoted([*CORPUS.glob("terrain/**/*.dat"), *CORPUS.rglob("*.material"), *CORPUS.rglob("*.skeleton")]):
        yield from reports_on(path)


def map_commands():
    archives = maps_in_effect()
    for name in MAPS:
        level = shlex.join([str(archives[name]), "--map", name])
        yield from (f"convert {level} OUT/a.{suffix}" for suffix in ("scene", "glb", "mesh", "bsp"))
        yield f"render {level} OUT/a.png {SMALL}"
        yield from reports_on(level)
        if name in COMPILED_MAPS:
            back = f"convert OUT/a.bscene OUT/b.pk3 --vis fast -r {shlex.quote(str(OPENARENA))}"
            yield f"convert {level} OUT/a.bscene ; {back}"
            yield f"convert {level} OUT/a.scene --scale 0.5 --prefix left/ --patch-error 4"
            yield f"convert {level} OUT/a.pk3"
            yield f"render {level} OUT/a.png {SMALL} --plan"


def record(checkout, folder, commands):
    """Runs every line of commands with that checkout's package, in this process, each into a numbered folder."""
    sys.path.insert(0, str(checkout))
    from ogretool.cli import main

    if not Path(main.__file__).is_relative_to(checkout):
        sys.exit(f"{checkout} is not a checkout of ogretool")
    for number, line in enumerate(commands):
        output = folder / f"{number:04}"
        output.mkdir()
        with contextlib.chdir(output):
            for step, command in enumerate(line.split(" ; ")):
                result = CliRunner().invoke(main.ogretool, shlex.split(command.replace(" OUT/", " out/")))
                stdout, stderr = (text.replace(str(output), ".") for text in (result.stdout, result.stderr))
                Path(f"{step}.stdout").write_text(f"{stdout}exit status {result.exit_code}\n", "utf-8", "replace")
                Path(f"{step}.stderr").write_text(stderr, "utf-8", "replace")
    (folder / INDEX).write_text(index_of(commands), "utf-8")


def index_of(commands):
    return "".join(f"{number:04} {line}\n" for number, line in enumerate(commands))


def record_afresh(checkout, folder, commands):
    if (folder / INDEX).exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        sys.exit(f"{folder} is neither empty nor the result of a finished run")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["OGRETOOL_CACHE_DIR"] = cache
        process = multiprocessing.Process(target=record, args=(checkout, folder, commands))
        process.start()
        process.join()
    if process.exitcode:
        sys.exit(f"the run of {checkout} failed")


def meaning(data):
    """The file, with each PNG in it replaced by its pixels."""
    if data.startswith(b"\x89PNG"):
        picture = Image.open(io.BytesIO(data))
        return picture.size, picture.convert("RGBA").tobytes()
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [(name, meaning(archive.read(name))) for name in archive.namelist()]
    if data.startswith(b"glTF"):
        (length,) = struct.unpack_from("<I", data, 12)
        document, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
        document.pop("buffers", None)
        for view in document.get("bufferViews", []):
            start = view.pop("byteOffset", 0)
            view["content"] = meaning(binary[start : start + view.pop("byteLength")])
        return document
    return data


def changes(before, after):
    """The files of one line of commands that differ, each with a word for how."""
    old, new = ({path.relative_to(side) for path in side.rglob("*") if path.is_file()} for side in (before, after))
    yield from ((name, "gone") for name in sorted(old - new))
    yield from ((name, "new") for name in sorted(new - old))
    for name in sorted(old & new):
        first, second = (before / name).read_bytes(), (after / name).read_bytes()
        if first != second and meaning(first) != meaning(second):
            yield name, "differs"


def compare(before, after, commands):
    changed = reworded = 0
    for number, line in enumerate(commands):
        found = list(changes(before / f"{number:04}", after / f"{number:04}"))
        outputs = [f"{name} ({how})" for name, how in found if name.suffix != ".stderr"]
        reworded += len(outputs) < len(found)
        if outputs:
            changed += 1
            print(f"{number:04} {line}\n     {', '.join(outputs)}")
    print(f"{changed} of {len(commands)} cases have other outputs; {reworded} have other messages.")
    return changed


def main(checkout, before, after=None):
    commands = [*example_commands(checkout / "examples"), *corpus_commands(), *map_commands()]
    if not CORPUS.is_dir():
        print("No corpus: only the examples and the maps are compared.")
    if not (before / INDEX).exists() or (before / INDEX).read_text("utf-8") != index_of(commands):
        record_afresh(checkout, before, commands)
    if after is None:
        return 0
    record_afresh(REPOSITORY, after, commands)
    return 1 if compare(before, after, commands) else 0


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    sys.exit(main(*(Path(each).resolve() for each in sys.argv[1:])))
