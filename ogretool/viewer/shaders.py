"""Quake shaders for the page. It draws their stages itself, with the motion that a converted material lacks."""

from dataclasses import asdict, replace

from ogretool.converters.level_to_scene.textures import Textures
from ogretool.model.level import Level, quake_number
from ogretool.model.material import OPAQUE
from ogretool.model.material.quake_shader import LIGHTMAP, WHITE_IMAGE, Shader, Stage
from ogretool.resources.bundle import Bundle
from ogretool.viewer.exhibit import Fields
from ogretool.viewer.images import Images

_SORTS = {
    "portal": 1, "sky": 2, "opaque": 3, "decal": 4, "seethrough": 5, "banner": 6, "fog": 7, "underwater": 8,
    "blend": 9, "additive": 10, "nearest": 16,
}  # fmt: skip


class Shaders:
    def __init__(self, bundle: Bundle[Level], textures: Textures, images: Images) -> None:
        self._game, self._textures, self._images = bundle.resources.game, textures, images
        self._boxes: dict[str, int | None] = {}

    def describe(self, shader: Shader, lightmap: int | None) -> Fields:
        """`lightmap` is the number of an image."""
        return {
            "stages": [self._stage(stage, shader, lightmap) for stage in shader.stages],
            "cull": shader.cull,
            "polygon_offset": shader.polygon_offset,
            "mipmaps": shader.mipmaps,
            "sort": _sort_of(shader),
            "motions": shader.motions,
            "is_fog": shader.fog is not None,
            "sky": shader.sky and {"box": self._box(shader), "cloud_height": abs(shader.sky.cloud_height)},
        }

    def _stage(self, stage: Stage, shader: Shader, lightmap: int | None) -> Fields:
        is_lightmap = stage.images == [LIGHTMAP]
        images = [self._image(name, shader) for name in stage.images if name not in (LIGHTMAP, WHITE_IMAGE)]
        if is_lightmap and lightmap is not None:
            images = [lightmap]
        writes_depth = stage.depth_write or stage.blend == OPAQUE
        return asdict(replace(stage, depth_write=writes_depth)) | {"images": images, "is_lightmap": is_lightmap}

    def _image(self, name: str, shader: Shader) -> int:
        found = self._game.image(name)
        copy = self._textures.name_of(name, shader.name)
        return self._images.flat(copy, label=name, origin=found.path if found else None)

    def _box(self, shader: Shader) -> int | None:
        if not (shader.sky and (box := shader.sky.box)):
            return None
        if box not in self._boxes:
            sides = self._textures.sky_sides(box, shader.name)
            self._boxes[box] = self._images.cube(self._textures.add_cube(sides)) if sides else None
        return self._boxes[box]


def _sort_of(shader: Shader) -> float:
    """Its place in the order of drawing, as the engine works that out."""
    if shader.sky:
        return _SORTS["sky"]
    if shader.sort:
        return _SORTS.get(shader.sort) or quake_number(shader.sort)
    if shader.portal:
        return _SORTS["portal"]
    if shader.polygon_offset:
        return _SORTS["decal"]
    if not shader.stages:
        return _SORTS["fog"]
    first = shader.stages[0]
    return _SORTS["opaque" if first.blend == OPAQUE else "seethrough" if first.depth_write else "blend"]
