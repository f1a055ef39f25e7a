"""Brings a level's images beside the scene, as they are wherever OGRE reads them as Quake does."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ogretool.core.errors import AssetError, LimitError
from ogretool.formats.images import image_info, read_image, write_image
from ogretool.model.material import TextureUnit
from ogretool.model.material.quake_shader import WHITE_IMAGE
from ogretool.resources.bundle import Bundle
from ogretool.resources.game import undecoded_type
from ogretool.resources.places import Entry

MISSING_IMAGE = "convert/missing-image"

_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "TGA": ".tga", "BMP": ".bmp"}
_LARGEST_CUBE = 2048
_TGA_DESCRIPTOR = 17
_TGA_ORIGIN_BITS = 0x30
# OGRE's name for each side of a cube map, and Quake's for the image that belongs there.
_CUBE_SIDES = {"rt": "ft", "lf": "bk", "up": "up", "dn": "dn", "fr": "rt", "bk": "lf"}


class Textures:
    def __init__(self, bundle: Bundle[Any]) -> None:
        self._game = bundle.resources.game
        self._generated = bundle.generated
        self._report = bundle.report
        self._names: dict[Entry | str, str] = {}
        self._maps: dict[tuple[str, object], str | None] = {}

    def name_of(self, image: str, shader: str) -> str:
        """The copy of an image, or its placeholder."""
        entry = self._game.image(image)
        key = entry or image.lower()
        if key not in self._names:
            label = PurePosixPath(entry.name if entry else image.replace("\\", "/")).stem
            data = self._fetch(image, shader, "it gets a placeholder")
            self._names[key] = self._add(label, data) if data else self._add(f"{label}_missing", _placeholder())
        return self._names[key]

    def map_of(self, image: str, shader: str, remake: Callable[[bytes], bytes | None] | None) -> str | None:
        """The copy of a normal or gloss map, which has no placeholder."""
        key = (image.lower(), remake)
        if image.lower() in self._game.rules.built_in_images:
            return None  # it stands for having none
        if key not in self._maps:
            data = self._fetch(image, shader, "the material does without")
            data = remake(data) if data and remake else data
            self._maps[key] = self._add(PurePosixPath(image.replace("\\", "/")).stem, data) if data else None
        return self._maps[key]

    def white(self) -> str:
        """A stand-in for stages that have only a colour: OGRE skips a texture unit without an image."""
        if WHITE_IMAGE not in self._names:
            self._names[WHITE_IMAGE] = self._add("white", write_image(np.full((1, 1, 3), 255, np.uint8)))
        return self._names[WHITE_IMAGE]

    def is_white(self, unit: TextureUnit) -> bool:
        return unit.images == [self._names.get(WHITE_IMAGE)]

    def sky_sides(self, box: str, shader: str) -> dict[str, bytes] | None:
        """The image of each side by OGRE's name for it; None if the engine would draw no box."""
        if self._fetch(f"{box}_rt.tga", shader, "the sky has no box") is None:
            return None
        return {
            ours: self._fetch(f"{box}_{theirs}.tga", shader, "it gets a placeholder") or _placeholder()
            for ours, theirs in _CUBE_SIDES.items()
        }

    def add_cube(self, sides: dict[str, bytes]) -> str:
        """Save six images as a cube map, whose sides must be squares alike in size and type."""
        kinds = {image_info(data) for data in sides.values()}
        lengths = {length for kind in kinds for length in (kind.width, kind.height)}
        if len(kinds) > 1 or len(lengths) > 1:
            size = min(max(lengths), _LARGEST_CUBE)
            sides = {side: write_image(read_image(data, size=(size, size))[..., :3]) for side, data in sides.items()}
        suffix = _SUFFIXES[image_info(sides["rt"]).format]
        stem = self._generated.names.file("sky", suffix).removesuffix(suffix)
        for side, data in sides.items():
            self._generated.files[self._generated.names.reserve(f"{stem}_{side}{suffix}")] = data
        return stem + suffix

    def _add(self, label: str, data: bytes) -> str:
        name = self._generated.names.file(label, _SUFFIXES[image_info(data).format])
        self._generated.files[name] = data
        return name

    def _fetch(self, image: str, shader: str, outcome: str) -> bytes | None:
        if colour := self._game.rules.built_in_images.get(image.lower()):
            return write_image(np.full((1, 1, 3), colour, np.uint8))
        entry = self._game.image(image)
        problem = "is missing"
        try:
            if entry and (kind := undecoded_type(entry)):
                problem = f"is a {kind} image, which ogretool cannot decode"
            elif entry:
                return _for_ogre(entry.read(), entry.path, self._game.rules.flips_tga)
        except LimitError:
            raise
        except AssetError as error:
            problem = f"is damaged ({error})"
        where = None if shader == image else f"shader {shader}"
        self._report.add("warning", MISSING_IMAGE, f"the image '{image}' {problem}; {outcome}", where=where)
        return None


def _for_ogre(data: bytes, path: str, flips_tga: bool) -> bytes:
    kind = image_info(data, path).format
    if kind not in _SUFFIXES:
        return write_image(read_image(data, path))
    if kind == "TGA" and data[_TGA_DESCRIPTOR] & _TGA_ORIGIN_BITS and not flips_tga:
        # Quake ignores these bits, and the level was made to look right in Quake.
        descriptor = bytes([data[_TGA_DESCRIPTOR] & ~_TGA_ORIGIN_BITS])
        return data[:_TGA_DESCRIPTOR] + descriptor + data[_TGA_DESCRIPTOR + 1 :]
    return data


def _placeholder() -> bytes:
    """Like the engine's own: a dark square with a light border."""
    return write_image(np.pad(np.full((14, 14, 3), 32, np.uint8), ((1, 1), (1, 1), (0, 0)), constant_values=255))
