"""Every corpus scene goes to `.bscene` and back, and OGRE 14 judges the original and the result.

    python -m sweeps.scenes [NAME...]

What each file means is worked out here a second time, by a plain reader that shares no code with ogretool's.
"""

import math
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from lxml import etree

from ogretool.checks.runner import validate
from ogretool.jobs.convert import convert, load, save
from tests.outside import CORPUS, run_probe
from tests.scenes.helpers import meaning, triangles

LIGHTS_FACE_PLUS_Z = ("ogremax", "easy-ogre-exporter", "lfa-maya")


def parse(path):
    """Latin-1 keeps the bytes, and recovery gets past repeated attributes."""
    return etree.parse(path, etree.XMLParser(encoding="ISO-8859-1", recover=True)).getroot()


def name_of(element, attribute):
    return element.get(attribute, "").encode("latin-1").decode(errors="surrogateescape")


def as_probed(name):
    """ogre-probe prints a byte that is not UTF-8 as the Latin-1 character."""
    return name.translate({0xDC00 + byte: byte for byte in range(0x80, 0x100)})


def numbers(element, names, default):
    return np.array(default if element is None else [element.get(name) for name in names], float)


def matrix(quaternion):
    w, x, y, z = np.array(quaternion) / np.linalg.norm(quaternion)
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def own_rotation(element):
    if element.find("quaternion") is not None:
        return matrix(numbers(element.find("quaternion"), "wxyz", None))
    return matrix(numbers(element.find("rotation"), ("qw", "qx", "qy", "qz"), (1, 0, 0, 0)))


def world_of(element):
    position, rotation, scale = np.zeros(3), np.eye(3), np.ones(3)
    for node in reversed([each for each in (element, *element.iterancestors()) if each.tag == "node"]):
        position = position + rotation @ (scale * numbers(node.find("position"), "xyz", (0, 0, 0)))
        rotation, scale = rotation @ own_rotation(node), scale * numbers(node.find("scale"), "xyz", (1, 1, 1))
    return position, rotation, scale


def meant_direction(light, producer):
    given = next((each for each in light if each.tag in ("direction", "directionVector")), None)
    local = numbers(given, "xyz", (0, 0, 1 if producer in LIGHTS_FACE_PLUS_Z else -1))
    direction = world_of(light)[1] @ own_rotation(light) @ local
    return direction / np.linalg.norm(direction)


def meant_materials(entity):
    listed = {int(each.get("index")): name_of(each, "materialName") for each in entity.iter("subentity")}
    return listed or ({0: name_of(entity, "materialFile")} if entity.get("materialFile") else {})


def write_stand_ins(root, folder):
    """A mesh, material or particle template for each name in the scene."""
    submeshes = {}
    for entity in root.iter("entity"):
        name = name_of(entity, "meshFile")
        submeshes[name] = max(submeshes.get(name, 1), max(meant_materials(entity), default=0) + 1)
    for name, count in submeshes.items():
        save(triangles(*["BaseWhite"] * count), folder / name, to="mesh")
    attributes = ("material", "materialName", "materialFile")
    materials = {name_of(each, name) for each in root.iter("*") for name in attributes} - {"", "BaseWhite"}
    templates = {name_of(each, "file") for each in root.iter("particleSystem")}
    for suffix, text in (
        ("material", "".join(f'material "{name}" {{ technique {{ pass {{ }} }} }}\n' for name in materials)),
        ("particle", "".join(f'particle_system "{name}" {{ }}\n' for name in templates)),
    ):
        (folder / f"stand-ins.{suffix}").write_text(text, errors="surrogateescape")


def has_stale_mesh_name(entity):
    """OGRE picks a mesh's reader by its suffix, so no stand-in can serve such a name."""
    return not entity.get("meshFile").lower().endswith(".mesh")


def misreadings(root, producer, seen):
    nodes = {node["name"]: node for node in seen["nodes"]}
    lights = {each["name"]: each for node in seen["nodes"] for each in node["objects"] if each["type"] == "Light"}
    for element in root.iter("node"):
        node = nodes[name_of(element, "name")]
        world = node["world"]
        found = (world["position"], matrix(world["orientation"]), world["scale"])
        if not all(np.allclose(a, b, rtol=1e-4, atol=1e-3) for a, b in zip(world_of(element), found, strict=True)):
            yield f"node {node['name']} is misplaced"
        entities = [each for each in node["objects"] if each["type"] == "Entity"]
        for number, entity in enumerate(each for each in element.findall("entity") if not has_stale_mesh_name(each)):
            if number >= len(entities):
                yield f"an entity of {node['name']} is missing"
            elif any(
                entities[number]["materials"][index] != as_probed(name)
                for index, name in meant_materials(entity).items()
            ):
                yield f"an entity of {node['name']} has other materials"
    for element in root.iter("light"):
        light = lights[name_of(element, "name")]
        if (
            element.get("type") != "point"
            and math.dist(light["world_direction"], meant_direction(element, producer)) > 1e-3
        ):
            yield f"light {light['name']} points elsewhere"


def sweep_one(path, folder):
    """Whether OGRE fails on the original, and the misses."""
    root, original = parse(path), Path(shutil.copyfile(path, folder / "original.scene"))
    write_stand_ins(root, folder)
    convert(original, folder / "binary.bscene")
    convert(folder / "binary.bscene", folder / "new.scene")
    convert(folder / "new.scene", folder / "again.scene")
    misses = [
        f"{name} differs"
        for name in ("binary.bscene", "new.scene")
        if meaning(load(original).root) != meaning(load(folder / name).root)
    ]
    if (folder / "new.scene").read_bytes() != (folder / "again.scene").read_bytes():
        misses.append("a second rewrite changes bytes")

    is_stale = any(map(has_stale_mesh_name, root.iter("entity")))
    before, after = (run_probe("scene", each) for each in (original, folder / "new.scene"))
    if after.get("exception") or "nodes" not in after or (after["errors"] and not is_stale):
        return True, [*misses, f"OGRE fails on the result: {after.get('exception') or after.get('errors')}"]
    misses += misreadings(root, path.parent.name, after)

    fails = bool(before.get("exception") or before.get("errors") or before.get("crash"))
    for scene, expected in ((original, fails), (folder / "new.scene", is_stale)):
        errors = sorted({each.rule for each in validate(scene).findings if each.severity == "error"})
        if bool(errors) != expected:
            misses.append(f"validate finds {errors or 'no error'} in {scene.name}, against OGRE")
    return fails, misses


def main(names):
    paths = [path for path in sorted((CORPUS / "dotscene").glob("*/*.scene")) if not names or path.stem in names]
    failing = missed = 0
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            fails, misses = sweep_one(path, Path(folder))
        failing, missed = failing + fails, missed + bool(misses)
        for miss in misses:
            print(f"{path.parent.name}/{path.stem}: {miss}")
    print(f"{len(paths) - missed} of {len(paths)} scenes are right; OGRE 14 fails on {failing} of the originals")
    return 1 if missed or not paths else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
