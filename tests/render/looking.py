"""Small pictures of squares, for tests that read single pixels."""

import numpy as np

from ogretool.formats.images import write_image
from ogretool.model.material import Material, Pass
from ogretool.model.scene import Entity, Node
from ogretool.render.picture import draw_picture
from ogretool.render.shot import Shot
from tests.gltf.building import bundle_of

SIZE = 40
MIDDLE = SIZE // 2
# From here a square of the scene, from (0, 0) to (1, 1), fills the picture exactly.
FACING = {"eye": (0.5, 0.5, 0.5), "look": (0.5, 0.5, 0), "fov": 90}


def draw(bundle, **choices):
    return draw_picture(bundle, Shot(**{"size": (SIZE, SIZE), **choices})).astype(int)


def image(*rows):
    return write_image(np.array(rows, np.uint8))


def unlit(*units, **fields):
    return Pass(list(units), lighting=False, **fields)


def layers(*materials, spacing=1e-3, **fields):
    """A square for each list of passes, the first at the back."""
    nodes = [
        Node(str(n), (0, 0, n * spacing), objects=[Entity(str(n), "square.mesh", str(n))])
        for n in range(len(materials))
    ]
    return bundle_of(*nodes, materials=[Material(str(n), passes) for n, passes in enumerate(materials)], **fields)


def centre(bundle, **choices):
    return draw(bundle, **FACING | choices)[MIDDLE, MIDDLE].tolist()
