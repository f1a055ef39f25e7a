"""Images and their samplers. PNG and JPEG files are copied; all else becomes PNG, encoded on other threads."""

import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import quote

import numpy as np

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.marks import IMAGE_KEY
from ogretool.core.names import NameMaker, encode_name
from ogretool.core.parallel import core_count
from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.fields import json_number, json_numbers
from ogretool.formats.gltf.vocabulary import (
    ADDRESS_MODES,
    ENLARGING_FILTERS,
    SHRINKING_FILTERS,
    TEXTURE_TRANSFORM,
    to_linear,
)
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.formats.images import image_info, pixel_checksum, read_image, write_image
from ogretool.geometry.arrays import Array
from ogretool.model.material.pbr import Map

Use = Literal["colour", "add", "modulate", "occlusion"]

_COPIED = {"PNG": ("image/png", ".png"), "JPEG": ("image/jpeg", ".jpg")}
_WRAPS = {mode: number for number, mode in ADDRESS_MODES.items()}
_ENLARGING = {word: number for number, word in ENLARGING_FILTERS.items()}
_SHRINKING = {words: number for number, words in SHRINKING_FILTERS.items()}
_MOST_WAITING = 8
_TYPICAL_TEXEL = 0.35


class Textures:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._indices: dict[tuple[object, ...], int] = {}
        self._images: dict[tuple[str, Use], int | None] = {}
        self._drawn: set[Map] = set()
        self._contents: list[tuple[Json, str, bytes | Future[bytes]]] = []
        self._signed: list[tuple[int, Json, bool]] = []
        self._encoders = ThreadPoolExecutor(core_count())
        self._waiting: list[Future[bytes]] = []

    def reference(self, source: Map, use: Use = "colour") -> Json | None:
        """What a material says to draw this map, or None if its image cannot be had."""
        key = (source.image, use)
        if key not in self._images:
            self._images[key] = self._add_image(*key)
        if self._images[key] is None:
            return None
        self._drawn.add(source)
        sampler = self._add_once("samplers", _sampler(source))
        reference: Json = {"index": self._add_once("textures", {"source": self._images[key], "sampler": sampler})}
        if source.uv_set:
            reference["texCoord"] = source.uv_set
        if source.is_transformed:
            members = {"offset": json_numbers(source.offset), "scale": json_numbers(source.scale)}
            self._builder.extend(reference, TEXTURE_TRANSFORM, {**members, "rotation": json_number(-source.radians)})
        return reference

    def has(self, source: Map) -> bool:
        return source in self._drawn

    def sign(self, reference: Json | None, extras: Json, *, is_clear: bool) -> None:
        """Once the image is encoded, the extras will tell it from any other."""
        if reference:
            self._signed.append((self._builder.lists["textures"][reference["index"]]["source"], extras, is_clear))

    def store(self, names: NameMaker | None) -> None:
        """Put every image in the buffer, or in a side file if there are `names` to give it."""
        self._encoders.shutdown()
        encoded = [content if isinstance(content, bytes) else content.result() for _, _, content in self._contents]
        for number, extras, is_clear in self._signed:
            image = self._contents[number][0]
            # Blender turns the JPEG of a clear material into a PNG, so only its pixels stay.
            by_pixels = is_clear and image["mimeType"] == "image/jpeg"
            digest = pixel_checksum(encoded[number]) if by_pixels else zlib.crc32(encoded[number])
            extras[IMAGE_KEY] = f"{digest:08x} {image['name']}"
        for (image, suffix, _), data in zip(self._contents, encoded, strict=True):
            if names is None:
                image["bufferView"] = self._builder.view(data)
            else:
                name = names.file(image["name"].removeprefix(names.stem + "_"), suffix)
                self._builder.context.side_files[name] = data
                image["uri"] = quote(encode_name(name))

    def _add_once(self, kind: str, item: Json) -> int:
        key = (kind, *item.items())
        if key not in self._indices:
            self._indices[key] = self._builder.add(kind, item)
        return self._indices[key]

    def _add_image(self, name: str, use: Use) -> int | None:
        context = self._builder.context
        data = context.assets.file(name) if context.assets else None
        if data is None:
            context.report.add(
                "warning", "convert/missing-image", f"the image '{name}' was not found; -r adds a place to look"
            )
            return None
        content: bytes | Future[bytes] = data
        try:
            kind = image_info(data, name).format
            if use != "colour" or kind not in _COPIED:
                kind, content = "PNG", self._encode(read_image(data, name), use)
        except LimitError:
            raise
        except AssetError as error:
            context.report.loss(f"the image '{name}' is left out: {error.message}")
            return None
        label = PurePosixPath(name.replace("\\", "/")).stem
        image = {"name": label if use == "colour" else f"{label}_{use}", "mimeType": _COPIED[kind][0]}
        self._contents.append((image, _COPIED[kind][1], content))
        return self._builder.add("images", image)

    def _encode(self, pixels: Array, use: Use) -> Future[bytes]:
        if len(self._waiting) >= _MOST_WAITING:
            self._waiting.pop(0).result()  # decoding is the quicker, and its pixels would pile up
        self._waiting.append(self._encoders.submit(lambda: write_image(_PREPARATIONS[use](pixels))))
        return self._waiting[-1]


def _sampler(source: Map) -> Json:
    shrinking, enlarging, between = source.filtering
    filters = {"magFilter": _ENLARGING.get(enlarging), "minFilter": _SHRINKING.get((shrinking, between))}
    across, down = (_WRAPS.get(mode, _WRAPS["clamp"]) for mode in source.address_modes)
    return {key: number for key, number in filters.items() if number} | {"wrapS": across, "wrapT": down}


def _without_idle_alpha(pixels: Array) -> Array:
    return pixels[..., :3] if pixels[..., 3].min() == 255 else pixels


def _added_as_alpha(pixels: Array) -> Array:
    """Blended over a dark background, this looks as the image does when added to it."""
    peak = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])[..., None]
    colours = pixels[..., :3] * (np.float32(255) / np.maximum(peak, 1))
    return np.concatenate([(colours + 0.5).astype(np.uint8), peak], axis=-1)


def _multiplied_as_alpha(pixels: Array) -> Array:
    """Blended over a light background, this looks as the image does when multiplied into it."""
    result = _added_as_alpha(255 - pixels)
    result[..., :3] = 255 - result[..., :3]
    return result


def _as_occlusion(pixels: Array) -> Array:
    """A lightmap's brightness as linear grey, since a viewer reads only the red of an occlusion map."""
    red, green, blue = (pixels[..., channel].astype(np.uint16) for channel in range(3))
    # The engines multiply as the screen shows. In linear light no one factor does that for all colours.
    linear = to_linear(np.linspace(0, _TYPICAL_TEXEL, 256)[:, None]).ravel()
    factors = np.rint(linear / linear[-1] * 255).astype(np.uint8)
    result: Array = factors[(77 * red + 150 * green + 29 * blue) >> 8]
    return result


_PREPARATIONS: dict[Use, Callable[[Array], Array]] = {
    "colour": _without_idle_alpha,
    "add": _added_as_alpha,
    "modulate": _multiplied_as_alpha,
    "occlusion": _as_occlusion,
}
