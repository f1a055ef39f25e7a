"""A small, sound file of every format, and the commands that read each."""

import io
import shutil
import struct
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ogretool
from ogretool.formats.images import write_image
from tests.levels.building import START, WALL, Box, arch, build_level, level_bytes
from tests.maps import sources
from tests.outside import EXAMPLES, REPOSITORY
from tests.rigs.building import dressed, save_arm
from tests.terrain.test_pages import heights_of, page
from tests.terrain.worlds import grid, table

MATERIAL = """import * from "base.material"
material Stone : Base
{
    set $image wall.png
    technique { pass { diffuse 1 0.5 0.25 1
        scene_blend alpha_blend
        texture_unit { anim_texture wall.png 2 1.5
            scroll_anim 0.1 0
            colour_op_ex modulate src_texture src_manual 1 1 0.5 }
        rtshader_system { lighting_stage normal_map wall_0.png tangent_space 0
            lighting_stage metal_roughness texture wall_1.png occlusion } } }
}
"""
BASE = "abstract material Base { technique { pass { texture_unit { texture $image } } } }\n"
LATER_SHADER = f"""{WALL} {{
    template base wall
}}
base {{
    if deluxe && ! GLSL || maxTextureUnits >= 2
    {{ material $1 $1 - $1 }}
    endif
    {{ diffuseMap wall
      specularMap wall }}
}}
""".encode()
SHADER = f"""{WALL}
{{
    cull none
    {{ map $lightmap }}
    {{ map wall.tga
      blendFunc GL_SRC_ALPHA GL_ONE
      rgbGen wave sin 0.5 0.5 0 1
      tcMod scale 2 2
      tcMod stretch sin 1 0.2 0 1 }}
    {{ animMap 2 wall.tga wall.tga
      tcGen vector ( 1 0 0 ) ( 0 1 0 ) }}
}}
textures/test/sky
{{
    skyParms - 512 -
    {{ map wall.tga }}
}}
"""


@dataclass(frozen=True)
class Sample:
    """`file` is what gets damaged. The commands read `subject`, which is that file unless it is only a resource."""

    file: str
    output: str
    subject: str | None = None
    flags: tuple = ()

    def commands(self):
        subject = self.subject or self.file
        convert = ["convert", subject, f"out/a.{self.output}", "--vis", "none", *self.flags]
        return [convert, ["inspect", subject, "--json", *self.flags], ["validate", subject, *self.flags]]


SAMPLES = {
    "dotscene": Sample("scene/a.scene", "bscene"),
    "bscene": Sample("scene/a.bscene", "scene"),
    "bsp": Sample("game/a.bsp", "scene"),
    "pk3": Sample("packed/a.pk3", "bscene"),
    "shader": Sample("game/scripts/a.shader", "bscene", "game/a.bsp"),
    "later-shader": Sample("basewsw/scripts/a.shader", "glb", "basewsw/a.bsp"),
    "level-data": Sample("carried/a.level.json", "bsp", "carried/a.scene"),
    "edit-data": Sample("edited/a.edit.json", "bsp", "edited/a.gltf"),
    "edit-marks": Sample("edited/a.gltf", "bsp"),
    "map": Sample("drawn/maps/a.map", "bsp"),
    "md3": Sample("drawn/models/t/a.md3", "mesh"),
    "ase": Sample("drawn/models/t/a.ase", "mesh"),
    "mesh": Sample("mesh/a.mesh", "mesh.xml"),
    "mesh-xml": Sample("mesh/a.mesh.xml", "mesh"),
    "skeleton": Sample("mesh/a.skeleton", "skeleton.xml"),
    "skeleton-xml": Sample("mesh/a.skeleton.xml", "skeleton"),
    "rig": Sample("rigged/arm.skeleton", "glb", "rigged/arm.mesh"),
    "skin": Sample("rigged/arm.glb", "mesh"),
    "foreign-skin": Sample("rigged/in.gltf", "scene"),
    "material": Sample("mesh/a.material", "gltf", "mesh/a.mesh"),
    "image": Sample("mesh/wall.png", "glb", "mesh/a.mesh"),
    "glb": Sample("exchange/a.glb", "scene"),
    "gltf": Sample("exchange/b.gltf", "mesh"),
    "obj": Sample("exchange/c.obj", "mesh"),
    "mtl": Sample("exchange/c.mtl", "mesh", "exchange/c.obj"),
    "ply": Sample("exchange/d.ply", "mesh"),
    "stl": Sample("exchange/e.stl", "mesh"),
    "off": Sample("exchange/f.off", "mesh"),
    "terrain": Sample("terrain/a.terrain.csv", "scene"),
    "terrain-page": Sample("pages/a_00000000.dat", "terrain.csv", "pages"),
    "resources-cfg": Sample("resources.cfg", "mesh", "mesh/a.mesh", ("-r", "resources.cfg")),
    "config": Sample("configured/ogretool.toml", "mesh", "configured/a.mesh"),
}


def make_samples(folder):
    picture = np.full((2, 2, 3), 128, np.uint8)
    level = level_bytes(_level())
    frozen = REPOSITORY / "tests" / "scenes" / "data"
    game = {"a.bsp": level, "scripts/a.shader": SHADER.encode(), "wall.tga": write_image(picture, "TGA")}
    files = {
        "scene/a.scene": (frozen / "everything.scene").read_bytes(),
        "scene/a.bscene": (frozen / "version-1.bscene").read_bytes(),
        **{f"game/{name}": data for name, data in game.items()},
        **{f"basewsw/{name}": data for name, data in (game | {"scripts/a.shader": LATER_SHADER}).items()},
        "packed/a.pk3": _zipped({name.replace("a.bsp", "maps/a.bsp"): data for name, data in game.items()}),
        **{f"drawn/{name}": data for name, data in sources.game_files(_map()).items()},
        "mesh/a.material": MATERIAL.encode(),
        "mesh/base.material": BASE.encode(),
        "mesh/a.skeleton": _skeleton(),
        **{f"mesh/wall{frame}.png": write_image(picture) for frame in ("", "_0", "_1")},
        "terrain/a.terrain.csv": table(grid(2, 2)).encode(),
        "pages/a_00000000.dat": page(heights_of()),
        "resources.cfg": b"# places\n[General]\nFileSystem=./mesh\nZip=./packed/a.pk3\n",
        "configured/ogretool.toml": (EXAMPLES / "ci" / "ogretool.toml").read_bytes().replace(b'"assets"', b'"."'),
    }
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data)
    for name in ("a.mesh", "a.mesh.xml"):
        ogretool.save(_mesh(), folder / "mesh" / name)
    ogretool.convert(folder / "mesh" / "a.skeleton", folder / "mesh" / "a.skeleton.xml")
    ogretool.convert(save_arm(folder / "rigged"), folder / "rigged" / "arm.glb")
    dressed().save(folder / "rigged")
    shutil.copy(folder / "mesh" / "a.mesh", folder / "configured")
    for name in ("a.glb", "b.gltf", "c.obj", "d.ply", "e.stl", "f.off"):
        ogretool.convert(folder / "mesh" / "a.mesh", folder / "exchange" / name)
    ogretool.convert(folder / "game" / "a.bsp", folder / "carried" / "a.scene")
    ogretool.convert(folder / "game" / "a.bsp", folder / "edited" / "a.gltf", editable=True)


def _level():
    """Without lightmaps or a grid, whose bytes would take nearly all of the damage and mean nothing."""
    things = [Box((-160, -32, -16), (0, 32, 0)), Box((-160, -32, 90), (0, 32, 99), "textures/test/sky"), arch(0)]
    door = {"classname": "func_door", "model": "*1", "origin": "1 2 3", "target": "x"}
    level = build_level(things, entities=[START, door], models=[[Box((0, 0, 0), (8, 8, 8), drawn=False)]])
    level.lightmaps, level.light_grid, level.faces["lightmap"] = [], level.light_grid[:0], -3
    return level


def _map():
    """Without lights, which would take long to bake and add nothing to read."""
    valve = sources.box((0, 0, 0), (8, 8, 8), "t/mist", "[ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1")
    door = sources.entity("func_door", sources.primitive_box((0, 0, 0), (8, 8, 8), "( ( 1 0 0 ) ( 0 1 0 ) )"))
    model = sources.entity("misc_model", model="models/t/a.md3", origin="0 0 9", modelscale=2, angles="1 2 3")
    return sources.entity("worldspawn", sources.walls()[4], valve, sources.ARCH) + sources.START + door + model


def _mesh():
    builder = ogretool.ManualObject("quad")
    builder.begin("Stone")
    for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)):
        builder.position(x, y, 0)
        builder.normal(0, 0, 1)
        builder.colour(1, x, y)
        builder.texture_coord(x, y)
    builder.quad(0, 1, 2, 3)
    builder.end()
    mesh = builder.convert_to_mesh()
    mesh.skeleton, mesh.submeshes[0].name = "a.skeleton", "face"
    return mesh


def _zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _skeleton():
    def chunk(kind, body, uncounted=0):
        return struct.pack("<HI", kind, 6 + len(body) - uncounted) + body

    bones = b"".join(chunk(0x2000, b"b%d\n" % n + struct.pack("<H7f", n, 0, n, 0, 0, 0, 0, 1), 3) for n in range(2))
    track = chunk(0x4100, struct.pack("<H", 1) + chunk(0x4110, struct.pack("<8f", 0, 0, 0, 0, 1, 0, 0, 0)))
    parent, walk = chunk(0x3000, struct.pack("<2H", 1, 0)), chunk(0x4000, b"walk\n" + struct.pack("<f", 1) + track)
    return b"\x00\x10[Serializer_v1.10]\n" + bones + parent + walk
