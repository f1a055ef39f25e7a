"""Reads the objects that draw something: entities, planes, billboard sets and particle systems."""

import math
from functools import partial

from ogretool.formats.dotscene.reading import BOOLEANS, Reading, leftover, put_back, take_all, take_merged
from ogretool.formats.dotscene.rotations import ROTATION_TAGS, UNIT_TOLERANCE, read_rotation
from ogretool.geometry.transform import WHITE, ZERO, float32
from ogretool.model.scene import Billboard, BillboardSet, Entity, ParticleSystem, Plane, Unknown, words_of
from ogretool.model.scene.element import Element

DEFAULT_MATERIAL = "BaseWhite"


def read_entity(reading: Reading, element: Element) -> Entity:
    attributes = element.attributes
    entity = Entity("", attributes.pop("meshFile", ""))
    if element.tag == "item":
        reading.warn("scene/old-spelling", "OGRE ignores Ogre-Next's <item>; it is read as <entity>", element)
        element.tag = "entity"
    reading.respell(element, "material", "materialFile")
    reading.respell(element, "material", "materialName")
    entity.material = attributes.pop("material", "") or None
    entity.variant_of = attributes.pop("variantOf", "") or None
    entity.cast_shadows = reading.flag(element, "castShadows", True)
    entity.visible = reading.flag(element, "visible", True)
    _static_flag(reading, element)
    if element.children:
        entity.submesh_materials = _submesh_materials(reading, element)
    return entity


def _static_flag(reading: Reading, element: Element) -> None:
    """`static` was a boolean, and now names a group. A name stays as extension data, and so does a true."""
    text = element.attributes.get("static", "")
    is_static = BOOLEANS.get(text.strip().lower())
    if is_static is None:
        return
    del element.attributes["static"]
    if is_static:
        element.attributes["isStatic"] = "true"
    outcome = 'converting keeps it as isStatic="true"' if is_static else "converting removes it"
    message = f'OGRE 14 takes static="{text}" as the name of a group and drops the entity; {outcome}'
    reading.warn("scene/static-flag", message, element)


def _submesh_materials(reading: Reading, element: Element) -> dict[int, str]:
    holder = take_merged(element, "subentities") or Element("subentities")
    listed = take_all(holder, "subentity") + take_all(element, "subentity", "subitem")
    materials: dict[int, str] = {}
    kept: dict[int, Element] = {}
    for position, each in enumerate(listed):
        index = reading.count(each, "index", position)
        name = each.attributes.pop("materialName", "") or each.attributes.pop("datablockName", "")
        if index in materials:
            said = reading.warn("scene/repeated-element", f"submesh {index} is given twice; the last one holds", each)
            if name not in ("", materials[index]):
                reading.overruled(f"submesh {index}", materials[index], said)
        if name:
            materials[index] = name
        if not each.is_empty:
            each.tag, each.attributes = "subentity", {"index": str(index)} | each.attributes
            kept[index] = each
    holder.children += [kept[index] for index in sorted(kept)]
    put_back(element, holder)
    return dict(sorted(materials.items()))


def read_plane(reading: Reading, element: Element) -> Plane:
    if missing := [name for name in ("xSegments", "ySegments") if not element.attributes.get(name)]:
        message = f"the plane has no {' or '.join(missing)}, for which OGRE takes 0; it is read as 1"
        reading.warn("scene/plane-segments", message, element)
    reading.respell(element, "hasNormals", "normals")
    reading.expect(element, ("numTexCoordSets", "uTile", "vTile", "hasNormals"), "OGRE takes 0, but 1 is read")
    reading.expect(element, ("width", "height"), "OGRE takes 0")
    reading.expect(element, ["material"], f"OGRE logs an error and takes {DEFAULT_MATERIAL}")
    normal = reading.child_vector(element, "normal", None)
    up = reading.child_vector(element, "upVector", None)
    if normal is None or up is None:
        message = f"the plane has no <{'upVector' if normal else 'normal'}>, so OGRE throws; converting adds one"
        reading.warn("scene/plane-axes", message, element)
    normal = normal or Plane().normal
    return Plane(
        material=element.attributes.pop("material", "") or DEFAULT_MATERIAL,
        normal=normal,
        up=up or Plane.up_for(normal),
        distance=reading.number(element, "distance"),
        width=reading.number(element, "width"),
        height=reading.number(element, "height"),
        x_segments=reading.count(element, "xSegments", 1),
        y_segments=reading.count(element, "ySegments", 1),
        uv_sets=reading.count(element, "numTexCoordSets", 1),
        u_tile=reading.number(element, "uTile", 1),
        v_tile=reading.number(element, "vTile", 1),
        has_normals=reading.flag(element, "hasNormals", True),
    )


def read_billboard_set(reading: Reading, element: Element) -> BillboardSet:
    found = BillboardSet(
        material=element.attributes.pop("material", ""),
        width=reading.number(element, "width", 10),
        height=reading.number(element, "height", 10),
        type=reading.word(element, "type", words_of(BillboardSet, "type"), "point"),
        origin=reading.word(element, "origin", words_of(BillboardSet, "origin"), "center"),
    )
    found.billboards = [_billboard(reading, each, found) for each in take_all(element, "billboard")]
    return found


def _billboard(reading: Reading, element: Element, owner: BillboardSet) -> Billboard:
    size = None
    if element.attributes.keys() & {"width", "height"}:
        size = (reading.number(element, "width", owner.width), reading.number(element, "height", owner.height))
    position = reading.child_vector(element, "position", ZERO)
    rotation = reading.part(element, ROTATION_TAGS, partial(_roll, reading), reading.number(element, "rotation"))
    colour = reading.child_colour(element, "colourDiffuse", WHITE, "colour")
    return Billboard(position, rotation, size, colour, leftover(element))


def _roll(reading: Reading, element: Element) -> float:
    """The DTD gives a billboard a whole rotation, but OGRE turns it only about the line of sight."""
    if element.attributes.keys() == {"angle"}:
        return float32(reading.angle(element, "angle", reading.dialect.axis_angle_unit))
    w, x, y, z = read_rotation(reading, element)
    if math.hypot(x, y) > UNIT_TOLERANCE:
        reading.warn("scene/ignored-value", "a billboard turns only about Z; the rest of this turn is dropped", element)
    return float32(2 * math.atan2(z, w))


def read_particle_system(_reading: Reading, element: Element) -> ParticleSystem:
    return ParticleSystem(template=element.attributes.pop("template", "") or element.attributes.pop("file", ""))


def read_unknown(_reading: Reading, element: Element) -> Unknown:
    return Unknown(type=element.attributes.pop("type", ""))
