"""Makes examples/grub, a small character with bones, a pose and a normal map: python examples/make_grub.py

Its skeleton and the rest of its mesh are written as OGRE's XML, as an exporter would, and then compiled.
"""

import math
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import ogretool

FOLDER = Path(__file__).parent / "grub"
BONES, RINGS, SIDES, HEIGHT = 5, 25, 16, 2.0
MATERIAL = """material Grub
{
    technique
    {
        pass
        {
            specular 0.4 0.4 0.4 1 40
            texture_unit
            {
                texture grub_skin.png
            }
            rtshader_system
            {
                lighting_stage normal_map grub_normals.png
            }
        }
    }
}
"""


def paint():
    """Ribs that are only in the normal map, and a face."""
    u, v = np.meshgrid(*[(np.arange(128) + 0.5) / 128] * 2)
    ribs = 2 * np.pi * 14 * v
    slope = 0.7 * np.sin(ribs) * (v > 0.22)
    normals = np.stack([0 * u, slope, np.ones_like(u)], axis=-1) / np.hypot(slope, 1)[..., None]
    Image.fromarray(np.rint(127.5 + 127.5 * normals).astype(np.uint8)).save(FOLDER / "grub_normals.png", optimize=True)
    belly = np.exp(-(((u - 0.5) / 0.16) ** 2))[..., None]
    skin = (1 - belly) * (110, 170, 70) + belly * (235, 220, 150)
    skin[np.hypot(np.abs(u - 0.5) - 0.07, v - 0.13) < 0.025] = (25, 20, 20)
    Image.fromarray(skin.astype(np.uint8)).save(FOLDER / "grub_skin.png", optimize=True)


def body():
    """An upright spindle."""
    up, around = np.divmod(np.arange(RINGS * (SIDES + 1)), SIDES + 1)
    latitude, longitude = np.pi * up / (RINGS - 1), 2 * np.pi * around / SIDES
    height, radius = (1 - np.cos(latitude)) / 2, 0.3 * np.sin(latitude).clip(1e-6) ** 0.5
    outward = np.stack([-np.sin(longitude), 0 * longitude, -np.cos(longitude)], axis=1)
    points = outward * radius[:, None] + np.outer(height * HEIGHT, (0, 1, 0))
    normals = outward * np.sin(latitude)[:, None] ** 1.5 - np.outer(0.15 * np.cos(latitude), (0, 1, 0))
    cells = np.flatnonzero((up < RINGS - 1) & (around < SIDES))
    builder = ogretool.ManualObject("grub")
    builder.begin("Grub")
    builder.position(points)
    builder.normal(normals / np.linalg.norm(normals, axis=1, keepdims=True))
    builder.texture_coord(np.stack([around / SIDES, 1 - height], axis=1))
    builder.triangle(np.add.outer(cells, [0, 1, SIDES + 2, SIDES + 2, SIDES + 1, 0]).reshape(-1, 3))
    builder.end()
    return builder.convert_to_mesh()


def weights(points):
    """Each vertex follows the two bones whose middles it lies between."""
    for vertex, (_, y, _) in enumerate(points):
        share, lower = math.modf(min(max(y / HEIGHT * BONES - 0.5, 0), BONES - 1))
        for bone, weight in ((int(lower), 1 - share), (int(lower) + 1, share)):
            if weight:
                yield f'<vertexboneassignment vertexindex="{vertex}" boneindex="{bone}" weight="{weight}"/>'


def breathing(points):
    """The pose `Full`, and the clip `Breathe` that blends it in and out."""
    swelling = points * (1, 0, 1) * 0.5 * np.exp(-((points[:, 1:2] - 0.7) ** 2) * 6)
    offsets = (f'<poseoffset index="{n}" x="{x}" y="0" z="{z}"/>' for n, (x, _, z) in enumerate(swelling))
    keys = (f'<keyframe time="{n}"><poseref poseindex="0" influence="{n % 2}"/></keyframe>' for n in range(3))
    return f"""<poses><pose name="Full" target="submesh" index="0">{"".join(offsets)}</pose></poses>
        <animations><animation name="Breathe" length="2"><tracks><track target="submesh" index="0" type="pose">
        <keyframes>{"".join(keys)}</keyframes></track></tracks></animation></animations>"""


def clip(name, axis, angle_of):
    """Two seconds in which each bone turns about one axis. `angle_of` takes a bone and a phase."""
    tracks = []
    for bone in range(1, BONES):
        turns = (f'<rotate angle="{angle_of(bone, math.tau * n / 16)}"><axis {axis}/></rotate>' for n in range(17))
        keys = "".join(f'<keyframe time="{n / 8}">{turn}</keyframe>' for n, turn in enumerate(turns))
        tracks.append(f'<track bone="segment{bone}"><keyframes>{keys}</keyframes></track>')
    return f'<animation name="{name}" length="2"><tracks>{"".join(tracks)}</tracks></animation>'


def skeleton():
    step = HEIGHT / BONES
    bones = (f'<bone name="segment{n}"><position x="0" y="{step if n else 0}" z="0"/></bone>' for n in range(BONES))
    parents = (f'<boneparent bone="segment{n}" parent="segment{n - 1}"/>' for n in range(1, BONES))
    sway = clip("Sway", 'x="0" y="0" z="1"', lambda bone, phase: 0.5 * math.sin(phase - bone))
    bow = clip("Bow", 'x="1" y="0" z="0"', lambda _, phase: 0.2 * (1 - math.cos(phase)))
    return f"""<skeleton><bones>{"".join(bones)}</bones><bonehierarchy>{"".join(parents)}</bonehierarchy>
        <animations>{sway}{bow}</animations></skeleton>"""


def main(scratch):
    FOLDER.mkdir(exist_ok=True)
    paint()
    (FOLDER / "grub.material").write_text(MATERIAL, newline="\n")
    (scratch / "grub.skeleton.xml").write_text(skeleton())
    ogretool.convert(scratch / "grub.skeleton.xml", FOLDER / "grub.skeleton", strict=True)

    mesh = body()
    mesh.skeleton = "grub.skeleton"
    xml = ogretool.save(mesh, scratch / "grub.mesh.xml", tangents=True).output
    points = ogretool.load(xml).root.submeshes[0].vertices.positions
    text = xml.read_text().replace(
        "</submesh>", f"<boneassignments>{''.join(weights(points))}</boneassignments></submesh>"
    )
    xml.write_text(text.replace("</mesh>", breathing(points) + "</mesh>"))
    ogretool.convert(xml, FOLDER / "grub.mesh", strict=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
