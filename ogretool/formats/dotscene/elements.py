"""The parts of a scene as elements, in the loader's spellings and with no value left to its defaults."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, singledispatch

from ogretool.core.errors import AssetError
from ogretool.formats.common.numbers import format_float
from ogretool.formats.context import WriteContext
from ogretool.formats.dotscene.objects import DEFAULT_MATERIAL
from ogretool.formats.dotscene.rotations import at_unit_length
from ogretool.geometry.transform import Colour, Quaternion, Vector, float32
from ogretool.model import scene as model
from ogretool.model.scene.element import Element

# The attribute that tells which of its like a piece of extension data belongs to.
_KEYS = {"property": "name", "subentity": "index"}
_PLAIN_LIGHT = model.Light()


def make(tag: str, /, *children: Element | None, **values: model.UserValue | None) -> Element:
    """An element of the children and attributes that are not None."""
    attributes = {name: _text(value) for name, value in values.items() if value is not None}
    return Element(tag, attributes, [child for child in children if child])


def _text(value: model.UserValue) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int) else _number(value)


def _number(value: float) -> str:
    return _cached_number(value) if value else "-0" if math.copysign(1, value) < 0 else "0"


@lru_cache(maxsize=1024)
def _cached_number(value: float) -> str:
    if not math.isfinite(float32(value)):
        raise AssetError(f"the number {value} cannot be written as a finite float32", rule="scene/bad-number")
    return format_float(value)


def vector(tag: str, value: Vector) -> Element:
    return Element(tag, {"x": _number(value[0]), "y": _number(value[1]), "z": _number(value[2])})


def rotation(value: Quaternion) -> Element:
    w, x, y, z = at_unit_length(value)
    return Element("rotation", {"qw": _number(w), "qx": _number(x), "qy": _number(y), "qz": _number(z)})


def colour(tag: str, value: Colour | None) -> Element | None:
    return Element(tag, dict(zip("rgba", map(_number, value), strict=True))) if value else None


def group(tag: str, children: Iterable[Element | None]) -> Element | None:
    """An element around some others, or None around nothing."""
    element = make(tag, *children)
    return element if element.children else None


def extended(element: Element, extension: Element | None) -> Element:
    """Put extension data back in its places. The extension itself is not changed."""
    pending = [(element, extension)] if extension else []
    while pending:
        written, kept = pending.pop()
        written.attributes |= kept.attributes
        written.text = kept.text
        places = {_place(child): child for child in reversed(written.children)}
        for child in kept.children:
            if place := places.pop(_place(child), None):
                pending.append((place, child))
            else:
                written.children.append(child)
    return element


def _place(element: Element) -> tuple[str, str | None]:
    return element.tag, element.attributes.get(_KEYS.get(element.tag, ""))


def user_data(values: model.UserData) -> Element | None:
    return group("userData", (_property(name, value) for name, value in values.items())) if values else None


def _property(name: str, value: model.UserValue) -> Element:
    kind = next((each.__name__ for each in (bool, int, float) if isinstance(value, each)), "str")
    return make("property", name=name, type=kind, data=str(value) if kind == "str" else value)


def transform(owner: model.Node | model.Keyframe) -> list[Element]:
    return [vector("position", owner.position), rotation(owner.rotation), vector("scale", owner.scale)]


def look_target(target: model.Target) -> Element:
    point = vector("position", target.position) if any(target.position) or not target.node else None
    direction = vector("localDirection", target.local_direction)
    return make("lookTarget", point, direction, nodeName=target.node or None, relativeTo=target.relative_to)


def track_target(target: model.Target) -> Element:
    direction, offset = vector("localDirection", target.local_direction), vector("offset", target.position)
    return make("trackTarget", direction, offset, nodeName=target.node)


def animation(value: model.Animation) -> Element:
    keyframes = sorted(value.keyframes, key=lambda keyframe: keyframe.time)
    element = make(
        "animation",
        *(extended(make("keyframe", *transform(each), time=each.time), each.extension) for each in keyframes),
        name=value.name,
        length=value.length,
        enable=value.enabled,
        loop=value.loop,
        interpolationMode=value.interpolation,
        rotationInterpolationMode=value.rotation_interpolation,
    )
    return extended(element, value.extension)


def fog(value: model.Fog) -> Element:
    tint = colour("colour", value.colour)
    return make("fog", tint, mode=value.mode, density=value.density, start=value.start, end=value.end)


def sky(value: model.Sky) -> Element:
    common: model.UserData = {
        "material": value.material or DEFAULT_MATERIAL,
        "active": value.active,
        "drawFirst": value.draw_first,
    }
    if isinstance(value, model.SkyBox):
        return make("skyBox", rotation(value.rotation), **common, distance=value.distance)
    if isinstance(value, model.SkyDome):
        shape = {"curvature": value.curvature, "tiling": value.tiling, "distance": value.distance}
        return make("skyDome", rotation(value.rotation), **common, **shape)
    plane = dict(zip(("planeX", "planeY", "planeZ", "planeD"), (*value.normal, value.distance), strict=True))
    return make("skyPlane", **common, **plane, scale=value.scale, bow=value.bow, tiling=value.tiling)


@singledispatch
def object_element(thing: model.SceneObject, context: WriteContext) -> Element | None:
    """The object without its user data and extension; None if DotScene has no element for it."""
    return None


@object_element.register
def _entity(entity: model.Entity, _context: WriteContext) -> Element | None:
    if not isinstance(entity.mesh, str):
        return None
    listed = [make("subentity", index=at, materialName=name) for at, name in sorted(entity.submesh_materials.items())]
    return make(
        "entity",
        make("subentities", *listed) if listed else None,
        name=entity.name,
        meshFile=entity.mesh,
        material=entity.material or None,
        castShadows=entity.cast_shadows,
        visible=None if entity.visible else False,
        variantOf=entity.variant_of,
    )


@object_element.register
def _light(light: model.Light, context: WriteContext) -> Element:
    angle = _degrees if context.options.release.angle_unit == "degrees" else _number
    cone = make("lightRange", inner=angle(light.inner_angle), outer=angle(light.outer_angle), falloff=light.falloff)
    plain = replace(light, **{name: getattr(_PLAIN_LIGHT, name) for name in ("inner_angle", "outer_angle", "falloff")})
    width, height = light.source_size
    return make(
        "light",
        colour("colourDiffuse", light.diffuse),
        colour("colourSpecular", light.specular),
        cone if light.type == "spot" or light != plain else None,
        make(
            "lightAttenuation",
            range=light.range,
            constant=light.constant,
            linear=light.linear,
            quadratic=light.quadratic,
        ),
        make("lightSourceSize", width=width, height=height) if width or height else None,
        name=light.name,
        type=light.type,
        visible=light.visible,
        castShadows=light.cast_shadows,
        powerScale=light.power,
    )


def _degrees(radians: float) -> str:
    """The shortest degrees that are read back as the same float32 radians."""
    single = float32(float(_number(radians)))
    texts = (f"{math.degrees(single):.{digits}g}" for digits in range(6, 18))
    return next(text for text in texts if float32(math.radians(float(text))) == single)


@object_element.register
def _camera(camera: model.Camera, _context: WriteContext) -> Element:
    return make(
        "camera",
        make("clipping", near=camera.near, far=camera.far),
        name=camera.name,
        projectionType=camera.projection,
        fov=camera.fov_y,
        aspectRatio=None if camera.aspect == model.Camera().aspect else camera.aspect,
        orthoHeight=camera.ortho_height or None,
    )


@object_element.register
def _billboard_set(billboards: model.BillboardSet, _context: WriteContext) -> Element:
    return make(
        "billboardSet",
        *map(_billboard, billboards.billboards),
        name=billboards.name,
        material=billboards.material,
        width=billboards.width,
        height=billboards.height,
        type=billboards.type,
        origin=billboards.origin,
    )


def _billboard(billboard: model.Billboard) -> Element:
    width, height = billboard.size or (None, None)
    children = vector("position", billboard.position), colour("colourDiffuse", billboard.colour)
    element = make("billboard", *children, width=width, height=height, rotation=billboard.rotation)
    return extended(element, billboard.extension)


@object_element.register
def _particle_system(particles: model.ParticleSystem, _context: WriteContext) -> Element:
    return make("particleSystem", name=particles.name, template=particles.template)


@object_element.register
def _plane(plane: model.Plane, _context: WriteContext) -> Element:
    return make(
        "plane",
        vector("normal", plane.normal),
        vector("upVector", plane.up),
        name=plane.name,
        material=plane.material or DEFAULT_MATERIAL,
        distance=plane.distance,
        width=plane.width,
        height=plane.height,
        xSegments=plane.x_segments,
        ySegments=plane.y_segments,
        numTexCoordSets=plane.uv_sets,
        uTile=plane.u_tile,
        vTile=plane.v_tile,
        hasNormals=plane.has_normals,
    )


@object_element.register
def _unknown(unknown: model.Unknown, _context: WriteContext) -> Element | None:
    return None if unknown.record else make("unknown", name=unknown.name, type=unknown.type)
