"""Small `.map`, MD3 and ASE files, and the game that they need."""

import struct

import numpy as np

import ogretool
from ogretool.formats.images import write_image

SCRIPT = """textures/t/water { surfaceparm water
 surfaceparm trans
 { map textures/t/wall.tga
 blendFunc blend } }
textures/t/mist { surfaceparm fog
 surfaceparm trans
 fogparms ( 1 1 1 ) 200 }
textures/t/sized { q3map_textureSize 16 8
 q3map_globalTexture
 { map textures/t/wall.tga } }
textures/t/red { { map $whiteimage
 rgbGen const ( 1 0 0 ) } }
textures/t/rock { q3map_shadeAngle 60
 tessSize 64
 { map textures/t/wall.tga } }
"""
CLASSIC = "0 0 0 0.5 0.5"


def corners(low, high):
    """Three points of each side of a box, clockwise from outside."""
    for axis in range(3):
        for point, order in ((low, 1), (high, -1)):
            steps = [np.eye(3, dtype=int)[(axis + turn) % 3] for turn in (1, 2)][::order]
            yield " ".join("( {} {} {} )".format(*each) for each in (point, *np.add(point, steps)))


def box(low, high, shader="t/wall", texture=CLASSIC, contents=0):
    return "{\n" + "".join(f"{points} {shader} {texture} {contents} 0 0\n" for points in corners(low, high)) + "}\n"


def primitive_box(low, high, matrix):
    return "{\nbrushDef\n{\n" + "".join(f"{each} {matrix} t/wall 0 0 0\n" for each in corners(low, high)) + "}\n}\n"


def walls(low=(-256, -128, 0), high=(256, 128, 128)):
    """Six brushes round a room, the floor fifth."""
    made = []
    for axis in range(3):
        for start in (low[axis] - 16, high[axis]):
            least, most = np.subtract(low, 16), np.add(high, 16)
            least[axis], most[axis] = start, start + 16
            made.append(box(least, most))
    return made


def entity(classname, *shapes, **keys):
    pairs = "".join(f'"{key}" "{value}"\n' for key, value in {"classname": classname, **keys}.items())
    return "{\n" + pairs + "".join(shapes) + "}\n"


START = entity("info_player_deathmatch", origin="-200 0 25")
ARCH = """{
patchDef2
{
t/wall
( 3 3 0 0 0 )
(
( ( 100 -32 0 0 0 ) ( 100 0 0 0 0.5 ) ( 100 32 0 0 1 ) )
( ( 132 -32 64 0.5 0 ) ( 132 0 64 0.5 0.5 ) ( 132 32 64 0.5 1 ) )
( ( 164 -32 0 1 0 ) ( 164 0 0 1 0.5 ) ( 164 32 0 1 1 ) )
)
}
}
"""


def room(*shapes, entities=""):
    return "// Game: Quake 3\n" + entity("worldspawn", *walls(), *shapes) + START + entities


def md3(frames=1):
    """One triangle that faces up, and points along x."""
    vertices = b"".join(struct.pack("<3h2B", 64 * x, 64 * y, 0, 0, 0) for x, y in ((0, -8), (0, 8), (32, 0))) * frames
    body = struct.pack("<3i64si6f", 0, 1, 2, b"models/t/skin.tga", 0, 0, 0, 0, 1, 1, 0.5) + vertices
    surface = struct.pack("<4s64s10i", b"IDP3", b"tip", 0, frames, 1, 3, 1, 108, 120, 188, 212, 108 + len(body)) + body
    start = 108 + 56 * frames
    header = struct.pack("<4si64s9i", b"IDP3", 15, b"", 0, frames, 0, 1, 0, 108, start, start, start + len(surface))
    return header + bytes(56 * frames) + surface


ASE = """*3DSMAX_ASCIIEXPORT 200
*MATERIAL_LIST {
  *MATERIAL 0 {
    *MATERIAL_NAME "Material #1"
    *MAP_DIFFUSE { *BITMAP "C:\\quake3\\baseq3\\models\\t\\skin.tga" }
  }
}
*GEOMOBJECT {
  *NODE_NAME "tip"
  *MESH {
    *MESH_VERTEX_LIST {
      *MESH_VERTEX 0 0.0 -8.0 0.0
      *MESH_VERTEX 1 32.0 0.0 0.0
      *MESH_VERTEX 2 0.0 8.0 0.0
    }
    *MESH_FACE_LIST {
      *MESH_FACE 0: A: 0 B: 1 C: 2 AB: 1 BC: 1 CA: 1 *MESH_SMOOTHING *MESH_MTLID 0
    }
    *MESH_TVERTLIST {
      *MESH_TVERT 0 0 1 0
      *MESH_TVERT 1 1 0.5 0
      *MESH_TVERT 2 0 0 0
    }
    *MESH_TFACELIST {
      *MESH_TFACE 0 0 1 2
    }
  }
  *MATERIAL_REF 0
}
"""


def game_files(text):
    image = write_image(np.full((32, 64, 3), 128, np.uint8), "TGA")
    files = {"maps/a.map": text.encode(), "scripts/t.shader": SCRIPT.encode(), "models/t/a.md3": md3()}
    return files | {"models/t/a.ase": ASE.encode(), "textures/t/wall.tga": image, "models/t/skin.tga": image}


def save_game(folder, text):
    for name, data in game_files(text).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / "maps" / "a.map"


def compiled(folder, text, **options):
    """The level, and the findings."""
    options = {"light": "none", "vis": "none"} | options
    result = ogretool.convert(save_game(folder, text), folder / "out" / "a.bsp", **options)
    return ogretool.load(result.output).root, [each for each in result.findings if each.rule != "convert/first-run"]
