"""A tiny game folder to convert levels from."""

import numpy as np

import ogretool
from ogretool.formats.images import write_image
from ogretool.model.scene import Entity
from tests.levels.building import WALL, Box, level_bytes, room

CRATE = "textures/test/crate"


def picture(colour=(200, 100, 50), kind="TGA", size=4):
    return write_image(np.full((size, size, len(colour)), colour, np.uint8), kind)


def crate(shader=CRATE, **fields):
    return Box((32, 32, 0), (96, 96, 64), shader, **fields)


def install(folder, level, script="", files=None):
    """Write the level as maps/test.bsp with a wall and a crate image, and return its path."""
    contents = {
        "maps/test.bsp": level_bytes(level),
        "scripts/test.shader": script.encode(),
        f"{WALL}.tga": picture(),
        f"{CRATE}.tga": picture((10, 200, 10, 128)),
    }
    for name, data in (contents | (files or {})).items():
        (folder / "game" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "game" / name).write_bytes(data)
    return folder / "game" / "maps" / "test.bsp"


def convert(folder, level, script="", files=None, **options):
    """The conversion's result, and the scene as read back from its files."""
    result = ogretool.convert(install(folder, level, script, files), folder / "out" / "test.scene", **options)
    return result, ogretool.load(result.output)


def crate_material(folder, body, files=None):
    """The material that a shader with this body becomes, and the conversion's messages."""
    result, bundle = convert(folder, room(crate()), f"{CRATE}\n{{\n{body}\n}}\n", files)
    return bundle.material(f"test/{CRATE}"), " | ".join(finding.message for finding in result.findings)


def node_named(bundle, name):
    return next(node for node in bundle.root.nodes() if node.name == name)


def mesh_on(bundle, name):
    return next(bundle.mesh(each.mesh) for each in node_named(bundle, name).objects if isinstance(each, Entity))
