"""Poses and morph keys as morph targets, and the animations that use them as tracks of weights."""

from typing import NamedTuple

import numpy as np

from ogretool.core.limits import check_limit
from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.writing.animations import Animations, Channel, clock_of
from ogretool.formats.gltf.writing.builder import VERTICES, Builder
from ogretool.geometry.arrays import Array, unit_vectors
from ogretool.geometry.keys import interpolated
from ogretool.model.mesh import Mesh, VertexData
from ogretool.model.mesh.extras import MorphKey, Pose, VertexAnimation
from ogretool.model.mesh.posing import pose_amounts


class _Shape(NamedTuple):
    name: str
    owner: int | None
    source: Pose | MorphKey


class Morphs:
    """One mesh's targets. Every primitive has them all, so a pose is a target of zeros in the other submeshes."""

    def __init__(self, builder: Builder, mesh: Mesh, label: str) -> None:
        self._builder = builder
        self._mesh = mesh
        self._sets = mesh.vertex_sets()
        self._shapes = [_Shape(pose.name or f"pose{n}", pose.submesh, pose) for n, pose in enumerate(mesh.poses)]
        for animation in mesh.animations:
            for track in animation.tracks:
                keys = enumerate(sorted(track.morph_keys, key=lambda key: key.time))
                self._shapes += [_Shape(f"{animation.name}.{number}", track.submesh, key) for number, key in keys]
        self._column_of = {shape.source: number for number, shape in enumerate(self._shapes)}
        curves = {}
        for animation in mesh.animations:
            times, weights = self._curve(animation)
            if self._shapes and np.isfinite(times).all() and np.isfinite(weights).all():
                curves[animation] = (times, weights)
            else:
                builder.losses.add("glTF cannot hold {} without shapes or finite keys", "animation", animation.name)
        for shape in self._shapes:
            if shape.owner not in self._sets:
                builder.losses.add("a pose or morph key moves no vertices in {}", "mesh", label)
        self._targets = self._grouped([weights for _, weights in curves.values()])
        vertex_count = sum(each.count for each in self._sets.values())
        check_limit("triangles", len(self._shapes) * vertex_count // (4 * len(self._sets) or 1), "vertices in morphs")
        check_limit("objects", len(self._targets) * len(mesh.submeshes), "morph targets in all submeshes")
        columns = [self._column_of[next(iter(target.values())).source] for target in self._targets]
        self._channels = {
            animation: Channel(
                0, "weights", builder.accessor(times, bounded=True),
                builder.accessor(weights[:, columns].ravel().astype("<f4")),
            )
            for animation, (times, weights) in curves.items()
        }  # fmt: skip
        self._written: dict[VertexData, list[Json]] = {}

    @property
    def names(self) -> list[str]:
        return [next(iter(target.values())).name for target in self._targets]

    def animate(self, node: int | None, animations: Animations) -> None:
        """`node` is the one that shows the mesh, if any does."""
        for animation, channel in self._channels.items():
            if node is None:
                self._builder.losses.add("glTF cannot hold {} of a hidden mesh", "animation", animation.name)
            else:
                animations.add_channels(animation.name, [channel], node, animation.length)

    def targets(self, vertices: VertexData) -> list[Json]:
        if vertices not in self._written:
            owner = next(owner for owner, each in self._sets.items() if each is vertices)
            shapes = [target.get(owner) for target in self._targets]
            has_normals = vertices.normals is not None and any(each.source.normals is not None for each in self._shapes)
            nothing = self._write(np.zeros((2, vertices.count, 3)), has_normals) if None in shapes else {}
            self._written[vertices] = [
                self._write(_offsets(shape.source, vertices), has_normals) if shape else nothing for shape in shapes
            ]
        return self._written[vertices]

    def _write(self, offsets: Array, has_normals: bool) -> Json:
        positions, normals = np.nan_to_num(offsets.astype("<f4"), posinf=0, neginf=0)
        target = {"POSITION": self._builder.accessor(positions, VERTICES, bounded=True)}
        return target | {"NORMAL": self._builder.accessor(normals, VERTICES)} if has_normals else target

    def _curve(self, animation: VertexAnimation) -> tuple[Array, Array]:
        """The times of all its keys, and a row for each with the weight of every shape."""
        tracks = [
            (track, np.sort([key.time for key in track.morph_keys or track.pose_keys])) for track in animation.tracks
        ]
        times = np.unique(
            np.concatenate([clock_of(own, animation.length) for _, own in tracks] or [np.zeros(1, "<f4")])
        )
        check_limit("triangles", len(times) * len(self._shapes), "morph weights in one animation")
        weights = np.zeros((len(times), len(self._shapes)))
        for track, own in tracks:
            if track.morph_keys:
                columns = sorted(self._column_of[key] for key in track.morph_keys)
                weights[:, columns] = interpolated(own, np.eye(len(own)), times)
            elif track.pose_keys:
                weights[:, : len(self._mesh.poses)] += pose_amounts(self._mesh, animation, track, times)
        return times, weights

    def _grouped(self, curves: list[Array]) -> list[dict[int | None, _Shape]]:
        """Shapes of one name in several submeshes are one target, if all animations move them alike."""
        targets: list[dict[int | None, _Shape]] = []
        latest: dict[tuple[str, bytes], dict[int | None, _Shape]] = {}
        weights = np.concatenate([np.empty((0, len(self._shapes))), *curves])
        for shape, column in zip(self._shapes, weights.T, strict=True):
            key = (shape.name, column.tobytes())
            if key not in latest or shape.owner in latest[key]:
                latest[key] = {}
                targets.append(latest[key])
            latest[key][shape.owner] = shape
        return targets


def _offsets(source: Pose | MorphKey, vertices: VertexData) -> Array:
    """What to add to the positions, and to the normals: OGRE's shapes have whole normals."""
    positions, normals = offsets = np.zeros((2, vertices.count, 3))
    moved = source.vertices if isinstance(source, Pose) else np.arange(vertices.count)
    positions[moved] = source.offsets if isinstance(source, Pose) else source.positions - vertices.positions
    if source.normals is not None and vertices.normals is not None:
        is_given = source.normals.any(axis=1, keepdims=True)
        normals[moved] = is_given * (unit_vectors(source.normals) - unit_vectors(vertices.normals[moved]))
    return offsets
