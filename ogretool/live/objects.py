"""Each type of object, both ways: `set_...` gives a new one its values, and `describe_...` reads them back.

The latter is given the object that it was loaded from, if any. Where the engine has only rounded a value or put a
default in its place, the loaded one stands.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from ogretool.geometry.transform import Colour
from ogretool.live import bindings as ogre
from ogretool.live.assets import find_material, group_of_material
from ogretool.live.bindings import colour, engine_name, vector
from ogretool.model.scene import Billboard, BillboardSet, Camera, Entity, Light, Plane, SceneObject, words_of

_LIGHT_TYPES: tuple[Any, ...] = ("point", "directional", "spot", "rect")  # in OGRE's order
_DEFAULT_ORTHO_HEIGHT = 1000.0
_plane_numbers = count(1)


class OwnType(NamedTuple):
    create: Callable[[Any, Any], Any]
    describe: Callable[[Any], SceneObject | None]


OWN_TYPES: dict[type, OwnType] = {}
"""The types that programs have registered."""


def create_plane_mesh(plane: Plane) -> ogre.MeshPtr:
    return ogre.MeshManager.getSingleton().createPlane(
        f"{engine_name(plane.name)}_plane{next(_plane_numbers)}", group_of_material(plane.material) or ogre.RGN_DEFAULT,
        ogre.Plane(plane.normal, plane.distance), plane.width, plane.height, plane.x_segments, plane.y_segments,
        plane.has_normals, plane.uv_sets, plane.u_tile, plane.v_tile, plane.up,
    )  # fmt: skip


def set_entity(made: ogre.Entity, entity: Entity) -> None:
    made.setCastShadows(entity.cast_shadows)
    made.setVisible(entity.visible)
    if entity.material or entity.submesh_materials:
        for index, part in enumerate(made.getSubEntities()):
            if material := entity.material_of(index, ""):
                part.setMaterialName(engine_name(material))


def describe_entity(live: ogre.Entity, source: Entity | None) -> Entity:
    """All but its mesh."""
    entity = Entity(cast_shadows=ogre.MovableObject.getCastShadows(live), visible=live.getVisible())
    parts = live.getSubEntities()
    shown = [part.getMaterialName() for part in parts]
    usual = [part.getSubMesh().getMaterialName() or _default_material() for part in parts]
    if source and shown == [_shown_for(source.material_of(index, name)) for index, name in enumerate(usual)]:
        entity.material, entity.submesh_materials = source.material, source.submesh_materials
        entity.variant_of = source.variant_of
    elif shown != usual and len(set(shown)) == 1:
        entity.material = shown[0]
    else:
        entity.submesh_materials = {index: name for index, name in enumerate(shown) if name != usual[index]}
    return entity


def _default_material() -> str:
    return str(ogre.MaterialManager.getSingleton().getDefaultMaterial().getName())


def _shown_for(material: str) -> str:
    return engine_name(material) if find_material(material) else _default_material()


def set_light(made: ogre.Light, light: Light) -> None:
    made.setType(_LIGHT_TYPES.index(light.type))
    made.setCastShadows(light.cast_shadows)
    made.setVisible(light.visible)
    made.setDiffuseColour(light.diffuse)
    made.setSpecularColour(light.specular)
    made.setPowerScale(light.power)
    made.setAttenuation(light.range, light.constant, light.linear, light.quadratic)
    made.setSpotlightRange(light.inner_angle, light.outer_angle, light.falloff)
    made.setSourceSize(*light.source_size)


def describe_light(live: ogre.Light) -> Light:
    width, height = live.getSourceSize()
    return Light(
        type=_LIGHT_TYPES[live.getType()],
        diffuse=colour(live.getDiffuseColour()),
        specular=colour(live.getSpecularColour()),
        power=live.getPowerScale(),
        range=live.getAttenuationRange(),
        constant=live.getAttenuationConstant(),
        linear=live.getAttenuationLinear(),
        quadratic=live.getAttenuationQuadric(),
        inner_angle=live.getSpotlightInnerAngle().valueRadians(),
        outer_angle=live.getSpotlightOuterAngle().valueRadians(),
        falloff=live.getSpotlightFalloff(),
        cast_shadows=live.getCastShadows(),
        visible=live.getVisible(),
        source_size=(width, height),
    )


def set_camera(made: ogre.Camera, camera: Camera) -> None:
    made.setProjectionType(ogre.PT_ORTHOGRAPHIC if camera.projection == "orthographic" else ogre.PT_PERSPECTIVE)
    made.setFOVy(camera.fov_y)
    made.setAspectRatio(camera.aspect)
    made.setNearClipDistance(camera.near)
    made.setFarClipDistance(camera.far)
    made.setOrthoWindowHeight(camera.ortho_height or _DEFAULT_ORTHO_HEIGHT)


def describe_camera(live: ogre.Camera, source: Camera | None) -> Camera:
    is_orthographic, height = live.getProjectionType() == ogre.PT_ORTHOGRAPHIC, live.getOrthoWindowHeight()
    camera = Camera(
        projection="orthographic" if is_orthographic else "perspective",
        fov_y=live.getFOVy().valueRadians(),
        aspect=live.getAspectRatio(),
        near=live.getNearClipDistance(),
        far=live.getFarClipDistance(),
        ortho_height=height if is_orthographic else None,
    )
    if source and math.isclose(height, source.ortho_height or _DEFAULT_ORTHO_HEIGHT, rel_tol=1e-6):
        camera.ortho_height = source.ortho_height
    return camera


def set_billboards(made: ogre.BillboardSet, billboards: BillboardSet) -> None:
    if group := group_of_material(billboards.material):  # unlike an entity, it throws at a missing one
        made.setMaterialName(engine_name(billboards.material), group)
    made.setDefaultDimensions(billboards.width, billboards.height)
    made.setBillboardType(words_of(BillboardSet, "type").index(billboards.type))
    made.setBillboardOrigin(words_of(BillboardSet, "origin").index(billboards.origin))
    for each in billboards.billboards:
        billboard = made.createBillboard(each.position, each.colour)
        billboard.setRotation(each.rotation)
        if each.size:
            billboard.setDimensions(*each.size)


def describe_billboards(live: ogre.BillboardSet, source: BillboardSet | None) -> BillboardSet:
    material = live.getMaterialName()
    loaded = source.billboards if source else []
    billboards = [_describe_billboard(live.getBillboard(number)) for number in range(live.getNumBillboards())]
    # While their number stays, they keep their order. Otherwise one is known by its position.
    by_position = {each.position: each for each in loaded}
    for number, billboard in enumerate(billboards):
        if earlier := loaded[number] if len(loaded) == len(billboards) else by_position.get(billboard.position):
            billboard.extension = earlier.extension
            if _as_bytes(earlier.colour) == _as_bytes(billboard.colour):
                billboard.colour = earlier.colour
    return BillboardSet(
        material=source.material if source and material == _shown_for(source.material) else material,
        width=live.getDefaultWidth(),
        height=live.getDefaultHeight(),
        billboards=billboards,
        type=words_of(BillboardSet, "type")[live.getBillboardType()],
        origin=words_of(BillboardSet, "origin")[live.getBillboardOrigin()],
    )


def _as_bytes(tint: Colour) -> int:
    """A billboard keeps a byte for each channel."""
    return int(ogre.ColourValue(*tint).getAsBYTE())


def _describe_billboard(live: ogre.Billboard) -> Billboard:
    size = (live.getOwnWidth(), live.getOwnHeight()) if live.hasOwnDimensions() else None
    return Billboard(vector(live.getPosition()), live.getRotation().valueRadians(), size, colour(live.getColour()))


def particle_settings(system: ogre.ParticleSystem) -> list[dict[str, str]]:
    """All that a template sets, so that a system can be told from which one it was made."""
    parts = [system, system.getRenderer()]
    parts += [system.getEmitter(number) for number in range(system.getNumEmitters())]
    parts += [system.getAffector(number) for number in range(system.getNumAffectors())]
    return [{name: part.getParameter(name) for name in part.getParameters()} for part in parts if part]
