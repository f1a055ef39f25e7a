"""OGRE's binary `.skeleton`. Both versions and byte orders are read and written."""

import struct
from enum import IntEnum
from typing import Literal, get_args

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.formats.common.ogre_chunks import HEADER_SIZE, ChunkReader, ChunkWriter
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.formats.mesh.layout import BAD_INDEX
from ogretool.formats.mesh.reader import UNSUPPORTED_VERSION
from ogretool.geometry.arrays import Array
from ogretool.geometry.keys import KEY, in_order
from ogretool.geometry.transform import UNIT_SCALE, Transform
from ogretool.model.mesh.skeleton import BlendMode, Bone, BoneTrack, Clip, Link, Skeleton

BAD_SKELETON = "mesh/bad-skeleton"
BAD_PARENT = "mesh/bad-bone-parent"
BONE_ORDER = "mesh/bone-order"

OLD_VERSION, NEW_VERSION = "1.10", "1.80"
_BLEND_MODES: tuple[BlendMode, ...] = get_args(BlendMode)
# Only a longer chunk has a scale. A bone's stated length leaves its name out.
_BONE_WITHOUT_SCALE = 36
_KEY_WITHOUT_SCALE = 38
_SCALE_SIZE = 12
_KEY_CHUNK = np.dtype(
    [("id", "u2"), ("size", "u4"), ("time", "f4"), ("xyz", "f4", 3), ("w", "f4"), ("position", "f4", 3),
     ("scale", "f4", 3)]
)  # fmt: skip
_STORED_PAIRS = np.arange(0, _KEY_CHUNK.itemsize, 2) < [[_KEY_WITHOUT_SCALE], [_KEY_CHUNK.itemsize]]
_MOST_BONES = 4096


class _Id(IntEnum):
    BLEND_MODE = 0x1010
    BONE = 0x2000
    BONE_PARENT = 0x3000
    ANIMATION = 0x4000
    ANIMATION_BASE = 0x4010
    TRACK = 0x4100
    KEY = 0x4110
    LINK = 0x5000


def add_bone(skeleton: Skeleton, bone: Bone, *, line: int | None = None, offset: int | None = None) -> None:
    """For the readers of both forms, as is `add_parent`."""
    cause = None
    if twin := skeleton.bones.get(bone.handle):
        cause = f"the bones '{twin.name}' and '{bone.name}' both have handle {bone.handle}"
    elif bone.handle >= _MOST_BONES:
        cause = f"the bone '{bone.name}' has handle {bone.handle:,}, far past what any build of OGRE allows"
    if cause:
        raise AssetError(cause, line=line, offset=offset)
    skeleton.bones[bone.handle] = bone


def add_parent(skeleton: Skeleton, child: Bone, parent: Bone, report: Report, **place: int | None) -> None:
    if cause := skeleton.attach(child, parent):
        report.add("warning", BAD_PARENT, f"{cause}; that parent is left out", where=f"bone '{child.name}'", **place)


def refuse_faults(skeleton: Skeleton) -> None:
    for where, cause in skeleton.faults():
        raise AssetError(f"OGRE could not use the skeleton: {cause}", where=where, rule=BAD_SKELETON)


def read(data: bytes, context: ReadContext) -> Skeleton:
    chunks = ChunkReader(data, "Serializer", "skeleton")
    if chunks.version not in (OLD_VERSION, NEW_VERSION):
        message = f"skeleton version {chunks.version} is read neither by OGRE nor by ogretool; export it again"
        raise AssetError(message, offset=2, rule=UNSUPPORTED_VERSION)
    context.version = chunks.version
    return _Reader(chunks, context.report).read()


class _Reader:
    def __init__(self, chunks: ChunkReader, report: Report) -> None:
        self.chunks = chunks
        self.report = report
        self.skeleton = Skeleton(is_big_endian=chunks.order == ">")

    def read(self) -> Skeleton:
        chunks = self.chunks
        parts = {
            _Id.BLEND_MODE: self.blend_mode,
            _Id.BONE: self.bone,
            _Id.BONE_PARENT: self.bone_parent,
            _Id.ANIMATION: self.animation,
            _Id.LINK: self.link,
        }
        while chunks.remaining:
            kind = next((kind for kind in parts if chunks.comes(kind)), None)
            if kind is None:
                raise chunks.error(f"no chunk of id {chunks.peek()[0]:04X} belongs here")
            with chunks.chunk(kind):
                parts[kind]()
        for chunk in chunks.chunks:
            if chunk.kind == _Id.TRACK:
                chunks.require_inside_file(chunk)
        self._note_order()
        chunks.report_lengths(self.report)
        return self.skeleton

    def _note_order(self) -> None:
        """Where handles have gaps, that is the greater fault."""
        handles = list(self.skeleton.bones)
        if handles != sorted(handles) == list(range(len(handles))):
            place, handle = next(pair for pair in enumerate(handles) if pair[0] != pair[1])
            offset = [chunk.offset for chunk in self.chunks.chunks if chunk.kind == _Id.BONE][place]
            message = f"the bone with handle {handle} comes before those with lower ones; converting sorts them"
            self.report.add("note", BONE_ORDER, message, offset=offset, where="bones")

    def blend_mode(self) -> None:
        (number,) = self.chunks.unpack("H", "the blend mode")
        if number >= len(_BLEND_MODES):
            raise self.chunks.error(f"the blend mode is 0 or 1, not {number}", self.chunks.offset - 2)
        self.skeleton.blend_mode = _BLEND_MODES[number]

    def bone(self) -> None:
        chunk, name = self.chunks.chunks[-1], self.chunks.text("a bone's name")
        handle, px, py, pz, x, y, z, w = self.chunks.unpack("H7f", "a bone")
        scale = self.chunks.unpack("3f", "a bone") if chunk.stated_size > _BONE_WITHOUT_SCALE else UNIT_SCALE
        add_bone(self.skeleton, Bone(handle, name, Transform((px, py, pz), (w, x, y, z), scale)), offset=chunk.offset)

    def known_bone(self) -> Bone:
        offset = self.chunks.offset
        (handle,) = self.chunks.unpack("H", "a bone's handle")
        if handle not in self.skeleton.bones:
            raise AssetError(f"there is no bone with handle {handle}", offset=offset, rule=BAD_INDEX)
        return self.skeleton.bones[handle]

    def bone_parent(self) -> None:
        offset = self.chunks.offset - HEADER_SIZE
        add_parent(self.skeleton, self.known_bone(), self.known_bone(), self.report, offset=offset)

    def name_and_number(self, what: str) -> tuple[str, float]:
        return self.chunks.text(f"the name of {what}"), self.chunks.unpack("f", what)[0]

    def animation(self) -> None:
        clip = Clip(*self.name_and_number("an animation"))
        if self.chunks.comes(_Id.ANIMATION_BASE):
            with self.chunks.chunk(_Id.ANIMATION_BASE):
                clip.base = self.name_and_number("a base animation")
        clip.tracks = [BoneTrack(self.known_bone().handle, self.keys()) for _ in self.chunks.each(_Id.TRACK)]
        self.skeleton.animations.append(clip)

    def keys(self) -> Array:
        """Keys differ in length, so each is found in turn and padded with a scale of 1. Then all are read at once."""
        chunks, data = self.chunks, self.chunks.data
        header = struct.Struct(chunks.order + "HI").unpack_from
        no_scale = struct.pack(chunks.order + "3f", *UNIT_SCALE)
        offset, last, key_id = chunks.offset, len(data) - _KEY_CHUNK.itemsize, int(_Id.KEY)
        pieces = bytearray()
        while offset <= last or self._has_whole_key_at(offset):
            identifier, size = header(data, offset)
            if identifier != key_id:
                break
            if not HEADER_SIZE <= size <= _KEY_WITHOUT_SCALE + _SCALE_SIZE:
                chunks.note_member(_Id.KEY, offset, size)
            if size > _KEY_WITHOUT_SCALE:
                pieces += data[offset : (offset := offset + _KEY_WITHOUT_SCALE + _SCALE_SIZE)]
            else:
                pieces += data[offset : (offset := offset + _KEY_WITHOUT_SCALE)] + no_scale
        chunks.offset = offset
        stored = np.frombuffer(pieces, _KEY_CHUNK.newbyteorder(chunks.order))
        keys = np.empty(len(stored), KEY)
        keys["time"], keys["position"], keys["scale"] = stored["time"], stored["position"], stored["scale"]
        keys["rotation"][:, 0], keys["rotation"][:, 1:] = stored["w"], stored["xyz"]
        return in_order(keys)

    def _has_whole_key_at(self, offset: int) -> bool:
        """Near the end of the file, where a key that is cut off is an error."""
        self.chunks.offset = offset
        if not self.chunks.comes(_Id.KEY):
            return False
        self.chunks.skip(_KEY_WITHOUT_SCALE + _SCALE_SIZE * (self.chunks.peek()[1] > _KEY_WITHOUT_SCALE), "a key")
        return True

    def link(self) -> None:
        self.skeleton.links.append(Link(*self.name_and_number("a linked skeleton")))


def version_for(mesh_version: str) -> str:
    """The newest that an OGRE reads which reads no newer meshes."""
    return OLD_VERSION if mesh_version in ("1.40", "1.41") else NEW_VERSION


def write(skeleton: Skeleton, context: WriteContext) -> bytes:
    refuse_faults(skeleton)
    writer = ChunkWriter(
        "Serializer", version_for(context.options.mesh_version), ">" if skeleton.is_big_endian else "<"
    )
    is_old = writer.version == OLD_VERSION
    if not is_old:
        writer.leaf(_Id.BLEND_MODE, "H", _BLEND_MODES.index(skeleton.blend_mode))
    elif skeleton.blend_mode != "average":
        context.report.loss(f"skeleton version {OLD_VERSION} has no blend mode, so '{skeleton.blend_mode}' is left out")
    bones = [bone for _, bone in sorted(skeleton.bones.items())]
    for bone in bones:
        _write_bone(writer, bone)
    for bone in bones:
        if bone.parent is not None:
            writer.leaf(_Id.BONE_PARENT, "HH", bone.handle, bone.parent)
    for clip in skeleton.animations:
        _write_clip(writer, skeleton.without_base(clip) if is_old else clip)
    for link in skeleton.links:
        with writer.chunk(_Id.LINK):
            writer.text(link.skeleton)
            writer.pack("f", link.scale)
    return writer.finish()


def _write_bone(writer: ChunkWriter, bone: Bone) -> None:
    position, (w, *axis), scale = bone.rest
    numbers = (*position, *axis, w, *(scale if scale != UNIT_SCALE else ()))
    writer.pack("HI", _Id.BONE, HEADER_SIZE + 2 + 4 * len(numbers))
    writer.text(bone.name)
    writer.pack(f"H{len(numbers)}f", bone.handle, *numbers)


def _write_clip(writer: ChunkWriter, clip: Clip) -> None:
    with writer.chunk(_Id.ANIMATION):
        writer.text(clip.name)
        writer.pack("f", clip.length)
        if clip.base:
            with writer.chunk(_Id.ANIMATION_BASE):
                writer.text(clip.base[0])
                writer.pack("f", clip.base[1])
        for track in clip.tracks:
            with writer.chunk(_Id.TRACK):
                writer.pack("H", track.bone)
                writer.array(_key_chunks(track.keys, writer.order), "=u2")


def _key_chunks(keys: Array, order: Literal["<", ">"]) -> Array:
    stored = np.empty(len(keys), _KEY_CHUNK.newbyteorder(order))
    x, y, z = (keys["scale"] != 1).T
    is_scaled = (x | y | z).astype(int)
    stored["id"], stored["size"] = int(_Id.KEY), _KEY_WITHOUT_SCALE + _SCALE_SIZE * is_scaled
    stored["time"], stored["position"], stored["scale"] = keys["time"], keys["position"], keys["scale"]
    stored["w"], stored["xyz"] = keys["rotation"][:, 0], keys["rotation"][:, 1:]
    # In pairs of bytes, which both lengths are whole numbers of.
    return np.asarray(stored.view(np.uint16)[_STORED_PAIRS[is_scaled].ravel()])
