"""Cameras, to and from glTF."""

from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import json_number
from ogretool.formats.gltf.vocabulary import Item
from ogretool.geometry.transform import float32
from ogretool.model.scene import Camera

_DEFAULT = Camera()
_NEAREST, _FARTHEST = 0.01, 1e30
_NARROWEST, _WIDEST = 1e-3, 3.14


def read_camera(item: Item) -> Camera:
    kind = item.choice("type", ("perspective", "orthographic"))
    lens = item.child(kind)
    camera = Camera(item.text("name"), near=lens.number("znear", _NEAREST), far=lens.number("zfar", 0.0))
    if kind == "perspective":
        camera.fov_y = lens.number("yfov", camera.fov_y)
        camera.aspect = lens.number("aspectRatio", camera.aspect)
    else:
        width, height = (min(abs(lens.number(key, 1.0)), _FARTHEST) or 1.0 for key in ("xmag", "ymag"))
        camera.projection = "orthographic"
        camera.aspect, camera.ortho_height = float32(min(width / height, _FARTHEST)), 2 * height
        camera.near = camera.near or float32(_NEAREST)  # OGRE throws on a near plane at zero
    return camera


def write_camera(camera: Camera) -> Json:
    near = camera.near if camera.near > 0 else _NEAREST
    aspect = camera.aspect if camera.aspect > 0 else _DEFAULT.aspect
    if camera.projection == "perspective":
        lens = {"yfov": min(max(camera.fov_y, _NARROWEST), _WIDEST), "aspectRatio": aspect}
    else:
        half = camera.ortho_half_height
        lens = {"xmag": half * aspect, "ymag": half, "zfar": near * 2 + _DEFAULT.far}
    lens["znear"] = near
    if camera.far > near:
        lens["zfar"] = camera.far
    numbers = {key: json_number(value) for key, value in lens.items()}
    return {"name": camera.name, "type": camera.projection, camera.projection: numbers}
