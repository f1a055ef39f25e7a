"""Models to paint on, and a hand that paints on them with real pointer events."""

import numpy as np

import ogretool
from ogretool.formats.images import read_image, write_image
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from tests.viewer.browser import open_page, picture, wait_for

RED = (255, 0, 0)
_SCRIPT = """material {name}
{{
    technique
    {{
        pass
        {{
            lighting off
{units}        }}
    }}
}}
"""


def script(name="Skin", *images):
    units = "".join(f"            texture_unit\n            {{\n texture {each}\n            }}\n" for each in images)
    return _SCRIPT.format(name=name, units=units)


def plain(side, value=255):
    return np.full((side, side, 3), value, np.uint8)


def noise(height=64, width=64, channels=4):
    return np.random.default_rng(1).integers(1, 255, (height, width, channels), np.uint8)


def submesh(squares, material="Skin"):
    """Each square is a grid of positions and one of UVs, row by row from its top left."""
    positions, uvs = (np.array([square[part] for square in squares], np.float32) for part in (0, 1))
    count, side = positions.shape[:2]
    corner = np.arange(count * side * side).reshape(count, side, side)[:, :-1, :-1].reshape(-1, 1)
    indices = corner + np.array([0, side, 1, 1, side, side + 1])
    vertices = VertexData.from_arrays(positions.reshape(-1, 3), uvs=[uvs.reshape(-1, 2)])
    return SubMesh(material, vertices, indices.ravel().astype(np.uint32))


def square(left=-50, right=50, top=50, bottom=-50, z=0, uvs=(0, 0, 1, 1)):
    """Facing +Z."""
    positions = [[(x, y, z) for x in (left, right)] for y in (top, bottom)]
    return positions, [[(u, v) for u in uvs[::2]] for v in uvs[1::2]]


def charts(cuts=1, *, steps=1, is_round=False):
    """A cube or a ball whose sides are cut into UV islands, which lie shuffled and turned, a few texels apart."""
    across = int(np.ceil(np.sqrt(6 * cuts * cuts)))
    places = iter(np.random.default_rng(2).permutation(across * across))
    t, s = np.mgrid[: steps + 1, : steps + 1] / steps
    for back in [*np.eye(3), *-np.eye(3)]:
        right = np.roll(back, 1)
        for row, column in np.ndindex(cuts, cuts):
            x, y = 2 * (column + s) / cuts - 1, 1 - 2 * (row + t) / cuts
            points = back + x[..., None] * right + y[..., None] * np.cross(back, right)
            points = points / np.linalg.norm(points, axis=2, keepdims=True) if is_round else points
            place = next(places)
            uvs = np.rot90(np.dstack([s, t]), place)
            yield 50 * points, (0.03 + 0.94 * uvs + divmod(place, across)) / across


def model(folder, squares, pixels=None, image="skin.png"):
    """Without pixels, its material has no texture."""
    folder.mkdir(exist_ok=True)
    if pixels is not None:
        (folder / image).write_bytes(write_image(pixels))
    (folder / "skin.material").write_text(script("Skin", *[image] * (pixels is not None)))
    return ogretool.save(Mesh([submesh([*squares])]), folder / "model.mesh").output


class Hand:
    def __init__(self, page, address):
        self.page = page
        open_page(page, address)
        page.evaluate("viewer.switches.grid = false")
        self.wait()

    def wait(self):
        self.page.evaluate("painter.later(() => {})")

    def look(self, eye, target=(0, 0, 0), slope=0.25):
        aim = "([eye, target, slope]) => { viewer.camera.aim(eye, target); viewer.camera.slope = slope; viewer.draw() }"
        self.page.evaluate(aim, [eye, target, slope])

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def take(self, tool, **settings):
        self.press(tool)
        for name, value in settings.items():
            control = self.page.get_by_label(name.replace("_", " ").capitalize(), exact=True)
            if isinstance(value, bool):
                control.set_checked(value)
            elif isinstance(value, str):
                control.select_option(value)
            else:
                control.fill("#{:02x}{:02x}{:02x}".format(*value) if isinstance(value, tuple) else str(value))

    def drag(self, *places):
        """In the pixels of the window."""
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*place)
        self.page.mouse.up()
        self.wait()

    def place_of(self, point):
        return self.page.evaluate(
            """(point) => {
                const [[x, y], box] = [viewer.camera.project(point), viewer.canvas.getBoundingClientRect()];
                return [box.left + (1 + x) / 2 * box.width, box.top + (1 - y) / 2 * box.height];
            }""",
            point,
        )

    def on_card(self, *texels):
        """Where texels of 64 by 64 are on a whole `square`."""
        return [self.place_of([x / 0.64 - 50, 50 - y / 0.64, 0]) for x, y in texels]

    def stroke(self, *texels):
        self.drag(*self.on_card(*texels))

    def wait_until_saved(self):
        """And until the page has read the saved file."""
        wait_for(self.page, "!painter.shelf.unsaved.length")
        self.page.evaluate(
            """async () => {
                const onDisk = async () => JSON.parse((await (await fetch("data/0/state")).text()).slice(4));
                while ((await onDisk()) !== viewer.shown.world.asset.state) {
                    await new Promise((go) => setTimeout(go, 50));
                }
            }"""
        )
        self.wait()

    def save(self, path):
        self.press("Save")
        self.wait_until_saved()
        return read_image(path.read_bytes()).astype(int)

    def red_pixels(self):
        """What is painted, in the picture of a white model."""
        seen = picture(self.page)
        return (seen[..., 0] > 200) & (seen[..., 1] < 128)

    @property
    def text(self):
        return self.page.locator("#panel").inner_text()
