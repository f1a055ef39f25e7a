"""glTF's textures as maps, and their images as generated files."""

from pathlib import PurePosixPath

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.formats.gltf.reading.document import Document, file_name_of
from ogretool.formats.gltf.vocabulary import (
    ADDRESS_MODES,
    ENLARGING_FILTERS,
    REPEAT,
    SHRINKING_FILTERS,
    TEXTURE_TRANSFORM,
    WEBP,
    Item,
)
from ogretool.model.material.pbr import Map

_SUFFIXES = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"DDS ": ".dds"}


class Textures:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._images: dict[str, str] = {}
        self._image_bytes = 0

    def map_of(self, reference: Item) -> Map | None:
        """What a material says to draw."""
        if not reference:
            return None
        document = self._document
        texture = document.follow(reference, "index", "textures")
        sampler = document.follow(texture, "sampler", "samplers") if "sampler" in texture else Item({})
        transform = reference.extension(TEXTURE_TRANSFORM)
        holder = texture if "source" in texture else texture.extension(WEBP)
        if "source" not in holder:
            return None
        across, down = (ADDRESS_MODES[sampler.choice(key, ADDRESS_MODES, REPEAT)] for key in ("wrapS", "wrapT"))
        shrinking, between = SHRINKING_FILTERS.get(sampler.integer("minFilter", 0), ("", ""))
        return Map(
            self._image(document.follow(holder, "source", "images")),
            uv_set=transform.integer("texCoord", reference.integer("texCoord", 0)),
            address_modes=(across, down),
            filtering=(shrinking, ENLARGING_FILTERS.get(sampler.integer("magFilter", 0), ""), between),
            scale=transform.numbers("scale", (1.0, 1.0)),
            radians=0.0 - transform.number("rotation", 0.0),
            offset=transform.numbers("offset", (0.0, 0.0)),
        )

    def _image(self, item: Item) -> str:
        if item.pointer not in self._images:
            self._images[item.pointer] = self._add_image(item)
        return self._images[item.pointer]

    def _add_image(self, item: Item) -> str:
        uri = item.text("uri")
        path = PurePosixPath("" if uri[:5].lower() == "data:" else file_name_of(uri).replace("\\", "/"))
        data = bytes((self._document.open_uri(item) if uri else self._document.view(item)) or b"")
        if not data:
            message = f"the image '{uri[:200]}' was not found"
            self._document.context.report.add("warning", "convert/missing-image", message, where=item.pointer)
            return path.name
        self._image_bytes += len(data)
        check_limit("file_bytes", self._image_bytes, "bytes of images", where=item.pointer)
        if data[8:12] == b"WEBP":
            data = _as_png(data, item)
        suffix = next((suffix for magic, suffix in _SUFFIXES.items() if data.startswith(magic)), None)
        if suffix is None:
            suffix = path.suffix if path.suffix[1:].isalnum() and len(path.suffix) < 6 else ".png"
        generated = self._document.context.generated
        label = path.stem or item.text("name").removesuffix(suffix) or f"image{item.pointer.rpartition('/')[2]}"
        name = generated.names.file(label.removeprefix(generated.names.stem + "_"), suffix)
        generated.files[name] = data
        return name


def _as_png(data: bytes, item: Item) -> bytes:
    """OGRE has no decoder for WebP."""
    from ogretool.formats.images import read_image, write_image

    try:
        return write_image(read_image(data))
    except AssetError as error:
        error.where, error.offset = item.pointer, None
        raise
