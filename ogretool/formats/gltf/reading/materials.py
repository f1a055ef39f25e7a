"""glTF materials as OGRE passes, and their images as files."""

from dataclasses import replace
from pathlib import PurePosixPath

from ogretool.core.limits import check_limit
from ogretool.formats.gltf.reading.document import Document, file_name_of
from ogretool.formats.gltf.vocabulary import (
    ADDRESS_MODES,
    LIGHTMAP,
    OURS,
    REPEAT,
    SPECULAR_GLOSSINESS,
    TEXTURE_TRANSFORM,
    UNLIT,
    Item,
    to_shown,
)
from ogretool.geometry.transform import WHITE, ZERO, Colour, float32
from ogretool.model.material import ADD, ALPHA_BLEND, REPLACE, Combine, Material, Pass, TextureUnit
from ogretool.model.material.uv_transform import UvTransform

_DEFAULT_MATERIAL = "BaseWhite"
_SUFFIXES = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"DDS ": ".dds"}
_NEAREST, _LINEAR = 9728, 9729
_SHINIEST = 128.0


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._generated = document.context.generated
        self._names: dict[tuple[str, bool], str] = {}
        self._renamed: dict[str, str] = {}
        self._images: dict[str, str] = {}
        self._image_bytes = 0

    def item_of(self, primitive: Item) -> Item:
        return self._document.follow(primitive, "material", "materials") if "material" in primitive else Item({})

    def name_of(self, item: Item, *, coloured: bool) -> str:
        """The generated material. OGRE needs one of its own for vertices that are `coloured`."""
        if item.extension(OURS).flag("undefined") or not (item.pointer or coloured):
            item.dismiss(*item.members)  # it only stands in for a material that was not found
            return item.name(_DEFAULT_MATERIAL)
        key = (item.pointer, coloured)
        if key not in self._names:
            names = self._generated.names
            label = item.name() or f"material{item.pointer.rpartition('/')[2]}"
            name = self._names[key] = names.material(label.removeprefix(names.stem + "/"))
            self._generated.materials[name] = Material(name, self._passes(item, coloured))
            self._renamed.setdefault(label, name)
        return self._names[key]

    def renamed(self, name: str) -> str | None:
        """What the material of this name in the file became, if a primitive has used it."""
        return self._renamed.get(name)

    def _passes(self, item: Item, coloured: bool) -> list[Pass]:
        older = item.extension(SPECULAR_GLOSSINESS)
        surface, prefix = (older, "diffuse") if older else (item.child("pbrMetallicRoughness"), "baseColor")
        colour = surface.numbers(f"{prefix}Factor", WHITE)
        base = _covering_pass(item)
        base.units = self._units(surface.child(f"{prefix}Texture"))
        glow, emission = self._units(item.child("emissiveTexture")), item.numbers("emissiveFactor", ZERO)
        if is_lit(item):
            _light(base, colour, surface.number("roughnessFactor", 1.0))
            base.vertex_colour = coloured
            base.emissive = (*(ZERO if glow else emission), 1.0)
            base.units += _tint(colour) if coloured else []  # the vertices take the place of the pass's colour
        else:
            base.lighting = False
            if base.units and not coloured:
                base.units[0].colour = base.units[0].alpha = REPLACE
            base.units += self._units(item.extension(LIGHTMAP)) + _tint(_shown(colour))
        if not is_lit(item):  # these are for programs that know no unlit material
            surface.dismiss("metallicFactor", "roughnessFactor")
            if lightmap := item.extension(LIGHTMAP):
                lightmap.dismiss(*(["intensity"] if lightmap.members.get("intensity") == 1 else []))
                self._dismiss_texture(item.child("occlusionTexture"))
        elif surface.members.get("metallicFactor") == 0:
            surface.dismiss("metallicFactor")
        if not (glow and any(emission)):
            return [base]
        glow[0].colour = REPLACE
        return [base, Pass(glow + _tint((*emission, 1.0)), False, blend=ADD, cull=base.cull, depth_write=False)]

    def _dismiss_texture(self, reference: Item) -> None:
        if reference:
            texture = self._document.follow(reference, "index", "textures")
            if "source" in texture:
                image = self._document.follow(texture, "source", "images")
                image.dismiss("uri", "bufferView")
            texture.dismiss("sampler")
            reference.dismiss(*reference.members)

    def _units(self, reference: Item) -> list[TextureUnit]:
        """The unit that draws a material's texture, or none."""
        texture = self._document.follow(reference, "index", "textures") if reference else reference
        if "source" not in texture:
            return []
        sampler = self._document.follow(texture, "sampler", "samplers") if "sampler" in texture else Item({})
        across, down = (ADDRESS_MODES[sampler.choice(key, ADDRESS_MODES, REPEAT)] for key in ("wrapS", "wrapT"))
        if across != down:
            self._document.losses.add("one way to wrap stands in for the two of {}", "texture")
        if sampler.integer("magFilter", 0) == _NEAREST:
            self._document.losses.add("smooth filtering stands in for the nearest texel in {}", "texture")
        transform = reference.extension(TEXTURE_TRANSFORM)
        unit = TextureUnit(
            [self._image(self._document.follow(texture, "source", "images"))],
            uv_set=transform.integer("texCoord", reference.integer("texCoord", 0)),
            address_mode=down if across == "clamp" else across,
            mipmaps=sampler.integer("minFilter", 0) not in (_NEAREST, _LINEAR),
        )
        if transform:
            scale, offset = transform.numbers("scale", (1.0, 1.0)), transform.numbers("offset", (0.0, 0.0))
            UvTransform(scale, -transform.number("rotation", 0.0), offset).set_on(unit)
        return [unit]

    def _image(self, item: Item) -> str:
        if item.pointer not in self._images:
            self._images[item.pointer] = self._add_image(item)
        return self._images[item.pointer]

    def _add_image(self, item: Item) -> str:
        uri = item.text("uri")
        path = PurePosixPath("" if uri[:5].lower() == "data:" else file_name_of(uri).replace("\\", "/"))
        data = self._document.open_uri(item) if uri else self._document.view(item)
        if data is None:
            message = f"the image '{uri[:200]}' was not found"
            self._document.context.report.add("warning", "convert/missing-image", message, where=item.pointer)
            return path.name
        self._image_bytes += len(data)
        check_limit("file_bytes", self._image_bytes, "bytes of images", where=item.pointer)
        suffix = next((suffix for magic, suffix in _SUFFIXES.items() if data[: len(magic)] == magic), None)
        if suffix is None:
            suffix = path.suffix if path.suffix[1:].isalnum() and len(path.suffix) < 6 else ".png"
        names = self._generated.names
        label = path.stem or item.text("name").removesuffix(suffix) or f"image{item.pointer.rpartition('/')[2]}"
        name = names.file(label.removeprefix(names.stem + "_"), suffix)
        self._generated.files[name] = bytes(data)
        return name


def is_lit(material: Item) -> bool:
    extensions = material.child("extensions")
    return UNLIT not in extensions and LIGHTMAP not in extensions


def _covering_pass(item: Item) -> Pass:
    mode = item.choice("alphaMode", ("OPAQUE", "MASK", "BLEND"), "OPAQUE")
    base = Pass(cull="none" if item.flag("doubleSided") else "clockwise")
    if mode == "MASK":
        base.alpha_test = ("greater_equal", round(min(max(item.number("alphaCutoff", 0.5), 0), 1) * 255))
    return replace(base, blend=ALPHA_BLEND, depth_write=False) if mode == "BLEND" else base


def _light(base: Pass, colour: Colour, roughness: float) -> None:
    base.ambient = base.diffuse = colour
    if roughness < 1:
        gleam = float32((1 - max(roughness, 0)) / 2)
        base.specular = (gleam, gleam, gleam, 1.0)
        base.shininess = float32(min(2 / max(roughness, 0.1) ** 4 - 2, _SHINIEST))


def _shown(colour: Colour) -> Colour:
    red, green, blue, alpha = (float32(round(channel, 6)) for channel in to_shown(colour).tolist())
    return (red, green, blue, alpha)


def _tint(colour: Colour) -> list[TextureUnit]:
    """A unit that multiplies by a colour, for passes whose own colour is not used."""
    if colour == WHITE:
        return []
    rgb, alpha = (Combine("modulate", "src_manual", "src_current", part) for part in (colour[:3], colour[3:]))
    return [TextureUnit(colour=rgb, alpha=alpha)]
