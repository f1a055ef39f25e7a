"""Which level of detail the real engines draw."""

from dataclasses import replace

import numpy as np
from PIL import Image

import ogretool
from ogretool.model.mesh.renumbering import triangles_by_level, with_triangles
from tests.outside import TOOLS, run_ogre_live, run_probe


def drawn_at_each_level(*paths):
    """For each mesh, the triangles that OGRE 14.6 draws from nearby, and from just past each level's distance."""
    return run_ogre_live("python", TOOLS / "ogre-live" / "levels.py", *paths)


def level_shown_by_ogre_1_12(path, level, folder):
    """Stand just past a level's distance. Returns that level or 0, whichever alone looks more like the view."""
    mesh = replace(ogretool.load(path).root, skeleton=None)
    mesh.submeshes = [replace(each, material="BaseWhite") for each in mesh.submeshes]
    distance = np.hypot(1.1 * mesh.lods[level - 1].value, mesh.bounds.radius)
    fov = np.degrees(2 * np.arctan(1.5 * mesh.bounds.radius / distance))

    def picture(drawn):
        file = ogretool.save(drawn, folder / "seen" / "it.mesh").output
        run_probe("render", file, "-o", folder / "it.png", "--eye", f"0,0,{distance}", "--look", "0,0,0", "--fov", fov)
        return np.array(Image.open(folder / "it.png"))

    def alone(each):
        triangles = {number: {0: triangles_by_level(mesh, number)[each]} for number in range(len(mesh.submeshes))}
        return replace(with_triangles(mesh, triangles), lods=[], edge_lists=[])

    seen = picture(mesh)
    return min((level, 0), key=lambda each: np.count_nonzero(seen != picture(alone(each))))
