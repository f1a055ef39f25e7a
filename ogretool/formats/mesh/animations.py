"""Reads and writes poses and vertex animations."""

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.formats.common.ogre_chunks import HEADER_SIZE, ChunkReader, ChunkWriter
from ogretool.formats.mesh.layout import (
    BAD_INDEX,
    MORPH_TRACK,
    POSE_TRACK,
    POSE_VERTEX,
    POSE_VERTEX_WITH_NORMAL,
    Id,
    at_least,
    out_of_range,
    require_below,
)
from ogretool.model.mesh import Mesh, owner_name
from ogretool.model.mesh.extras import MorphKey, Pose, PoseKey, VertexAnimation, VertexTrack


def _read_target(reader: ChunkReader, mesh: Mesh) -> tuple[int | None, int]:
    """The submesh that a pose or track moves, and how many vertices that has."""
    offset = reader.offset
    (target,) = reader.unpack("H", "a target")
    if target > len(mesh.submeshes):
        raise out_of_range("submesh", target - 1, len(mesh.submeshes), offset, reader.where)
    submesh = target - 1 if target else None
    vertices = mesh.shared_vertices if submesh is None else mesh.vertices_of(mesh.submeshes[submesh])
    if vertices is None:
        message = f"its target is the {owner_name(submesh)}, and the mesh has none"
        raise AssetError(message, offset=offset, where=reader.where, rule=BAD_INDEX)
    return submesh, vertices.count


def _read_has_normals(reader: ChunkReader) -> bool:
    return at_least(reader.version, "1.8") and reader.unpack("?", "the flag for normals")[0]


def read_poses(reader: ChunkReader, mesh: Mesh) -> None:
    with reader.chunk(Id.POSES):
        for _ in reader.each(Id.POSE):
            reader.where = f"pose {len(mesh.poses)}"
            name = reader.text("a pose's name")
            submesh, vertex_count = _read_target(reader, mesh)
            has_normals = _read_has_normals(reader)
            first = reader.offset + HEADER_SIZE
            moves = reader.run(Id.POSE_VERTEX, POSE_VERTEX_WITH_NORMAL if has_normals else POSE_VERTEX)
            require_below(moves["vertex"], vertex_count, first, HEADER_SIZE + moves.itemsize, reader.where)
            normals = moves["normal"] if has_normals else None
            mesh.poses.append(Pose(name, submesh, moves["vertex"], moves["offset"], normals))


def read_animations(reader: ChunkReader, mesh: Mesh) -> None:
    with reader.chunk(Id.ANIMATIONS):
        for _ in reader.each(Id.ANIMATION):
            name = reader.text("an animation's name")
            reader.where = f"animation '{name}'"
            animation = VertexAnimation(name, reader.unpack("f", "an animation")[0])
            for _ in reader.each(Id.ANIMATION_BASE):
                animation.base = (reader.text("a base animation's name"), reader.unpack("f", "its time")[0])
            animation.tracks = [_track(reader, mesh, chunk.offset) for chunk in reader.each(Id.TRACK)]
            mesh.animations.append(animation)


def _track(reader: ChunkReader, mesh: Mesh, offset: int) -> VertexTrack:
    (kind,) = reader.unpack("H", "a track")
    if kind not in (MORPH_TRACK, POSE_TRACK):
        raise reader.error(f"a track's type is 1 (morph) or 2 (pose), not {kind}", offset)
    submesh, vertex_count = _read_target(reader, mesh)
    if kind == MORPH_TRACK:
        return VertexTrack(submesh, True, [_morph_key(reader, vertex_count) for _ in reader.each(Id.MORPH_KEY)])
    return VertexTrack(submesh, False, [], [_pose_key(reader, len(mesh.poses)) for _ in reader.each(Id.POSE_KEY)])


def _morph_key(reader: ChunkReader, vertex_count: int) -> MorphKey:
    (time,) = reader.unpack("f", "a morph key")
    has_normals = _read_has_normals(reader)
    rows = reader.floats(vertex_count, 6 if has_normals else 3, "a morph key")
    return MorphKey(time, rows[:, :3], rows[:, 3:] if has_normals else None)


def _pose_key(reader: ChunkReader, pose_count: int) -> PoseKey:
    key = PoseKey(reader.unpack("f", "a pose key")[0])
    for chunk in reader.each(Id.POSE_REFERENCE):
        pose, influence = reader.unpack("Hf", "a pose reference")
        if pose >= pose_count:
            raise out_of_range("pose", pose, pose_count, chunk.offset + HEADER_SIZE, reader.where)
        key.influences.append((pose, influence))
    return key


def _target(submesh: int | None) -> int:
    return 0 if submesh is None else submesh + 1


def write_poses(writer: ChunkWriter, mesh: Mesh) -> None:
    with writer.chunk(Id.POSES):
        for pose in mesh.poses:
            moves = np.empty(len(pose.vertices), POSE_VERTEX if pose.normals is None else POSE_VERTEX_WITH_NORMAL)
            moves["vertex"], moves["offset"] = pose.vertices, pose.offsets
            if pose.normals is not None:
                moves["normal"] = pose.normals
            with writer.chunk(Id.POSE):
                writer.text(pose.name)
                writer.pack("H", _target(pose.submesh))
                if at_least(writer.version, "1.8"):
                    writer.pack("?", pose.normals is not None)
                writer.run(Id.POSE_VERTEX, moves)


def write_animations(writer: ChunkWriter, mesh: Mesh) -> None:
    with writer.chunk(Id.ANIMATIONS):
        for animation in mesh.animations:
            with writer.chunk(Id.ANIMATION):
                writer.text(animation.name)
                writer.pack("f", animation.length)
                if animation.base:
                    with writer.chunk(Id.ANIMATION_BASE):
                        writer.text(animation.base[0])
                        writer.pack("f", animation.base[1])
                for track in animation.tracks:
                    _write_track(writer, track)


def _write_track(writer: ChunkWriter, track: VertexTrack) -> None:
    with writer.chunk(Id.TRACK):
        writer.pack("HH", MORPH_TRACK if track.morphs else POSE_TRACK, _target(track.submesh))
        for morph in track.morph_keys:
            with writer.chunk(Id.MORPH_KEY):
                writer.pack("f", morph.time)
                if at_least(writer.version, "1.8"):
                    writer.pack("?", morph.normals is not None)
                rows = morph.positions if morph.normals is None else np.hstack([morph.positions, morph.normals])
                writer.array(rows, "<f4")
        for key in track.pose_keys:
            with writer.chunk(Id.POSE_KEY):
                writer.pack("f", key.time)
                for pose, influence in key.influences:
                    with writer.chunk(Id.POSE_REFERENCE):
                        writer.pack("Hf", pose, influence)
