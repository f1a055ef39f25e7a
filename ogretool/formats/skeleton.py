"""Reads OGRE's binary `.skeleton` as far as its bones and the outline of its animations."""

from enum import IntEnum

from ogretool.core.errors import AssetError
from ogretool.formats.common.ogre_chunks import HEADER_SIZE, ChunkReader
from ogretool.formats.context import ReadContext
from ogretool.formats.mesh.layout import BAD_INDEX
from ogretool.formats.mesh.reader import UNSUPPORTED_VERSION
from ogretool.geometry.transform import UNIT_SCALE, Transform
from ogretool.model.mesh.skeleton import Bone, SkeletalAnimation, Skeleton

_VERSIONS = ("1.10", "1.80")
# Only a longer chunk has a scale. A bone's stated length leaves its name out.
_BONE_WITHOUT_SCALE = 36
_KEY_WITHOUT_SCALE = 38
_SCALE_SIZE = 12


class _Id(IntEnum):
    BLEND_MODE = 0x1010
    BONE = 0x2000
    BONE_PARENT = 0x3000
    ANIMATION = 0x4000
    ANIMATION_BASE = 0x4010
    TRACK = 0x4100
    KEY = 0x4110
    LINK = 0x5000


def read(data: bytes, context: ReadContext) -> Skeleton:
    reader = ChunkReader(data, "Serializer", "skeleton")
    if reader.version not in _VERSIONS:
        message = f"skeleton version {reader.version} is read neither by OGRE nor by ogretool; export it again"
        raise AssetError(message, offset=2, rule=UNSUPPORTED_VERSION)
    context.version = reader.version
    skeleton = Skeleton()
    parts = {
        _Id.BLEND_MODE: _blend_mode,
        _Id.BONE: _bone,
        _Id.BONE_PARENT: _bone_parent,
        _Id.ANIMATION: _animation,
        _Id.LINK: _link,
    }
    while reader.remaining:
        kind = next((kind for kind in parts if reader.comes(kind)), None)
        if kind is None:
            raise reader.error(f"no chunk of id {reader.peek()[0]:04X} belongs here")
        with reader.chunk(kind) as chunk:
            parts[kind](reader, skeleton, chunk.stated_size)
    for chunk in reader.chunks:
        if chunk.kind == _Id.TRACK:
            reader.require_inside_file(chunk)
    return skeleton


def _blend_mode(reader: ChunkReader, _skeleton: Skeleton, _size: int) -> None:
    reader.skip(2, "the blend mode")


def _bone(reader: ChunkReader, skeleton: Skeleton, size: int) -> None:
    offset = reader.offset - HEADER_SIZE
    name = reader.text("a bone's name")
    handle, px, py, pz, x, y, z, w = reader.unpack("H7f", "a bone")
    scale = reader.unpack("3f", "a bone") if size > _BONE_WITHOUT_SCALE else UNIT_SCALE
    if handle in skeleton.bones:
        raise reader.error(f"the bones '{skeleton.bones[handle].name}' and '{name}' both have handle {handle}", offset)
    skeleton.bones[handle] = Bone(handle, name, Transform((px, py, pz), (w, x, y, z), scale))


def _known_bone(reader: ChunkReader, skeleton: Skeleton) -> Bone:
    offset = reader.offset
    (handle,) = reader.unpack("H", "a bone's handle")
    if handle not in skeleton.bones:
        raise AssetError(f"there is no bone with handle {handle}", offset=offset, rule=BAD_INDEX)
    return skeleton.bones[handle]


def _bone_parent(reader: ChunkReader, skeleton: Skeleton, _size: int) -> None:
    child = _known_bone(reader, skeleton)
    child.parent = _known_bone(reader, skeleton).handle


def _animation(reader: ChunkReader, skeleton: Skeleton, _size: int) -> None:
    animation = SkeletalAnimation(reader.text("an animation's name"), reader.unpack("f", "an animation")[0])
    for _ in reader.each(_Id.ANIMATION_BASE):
        reader.text("a base animation's name")
        reader.skip(4, "a base animation's time")
    for _ in reader.each(_Id.TRACK):
        _known_bone(reader, skeleton)
        animation.tracks += 1
        while reader.comes(_Id.KEY):
            has_scale = reader.peek()[1] > _KEY_WITHOUT_SCALE
            reader.skip(_KEY_WITHOUT_SCALE + has_scale * _SCALE_SIZE, "a key")
            animation.keys += 1
    skeleton.animations.append(animation)


def _link(reader: ChunkReader, skeleton: Skeleton, _size: int) -> None:
    skeleton.links.append(reader.text("a linked skeleton's name"))
    reader.skip(4, "a linked skeleton's scale")
