"""From what the exchange formats hold to a mesh that OGRE can light, and its materials."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.findings import LOSS, Report, counted
from ogretool.core.limits import check_limit
from ogretool.formats.context import ReadContext
from ogretool.geometry.arrays import Array
from ogretool.geometry.normals import vertex_normals
from ogretool.geometry.polygons import Triangulator
from ogretool.model.material import Material, Pass, TextureUnit
from ogretool.model.material.pbr import Pbr
from ogretool.model.mesh import Mesh, Operation, SubMesh, VertexData, flip_v

DEFAULT_MATERIAL = "default"


@dataclass(slots=True)
class Points:
    """Vertices as these formats have them: V runs up, and colours are RGBA from 0 to 1."""

    positions: Array
    normals: Array | None = None
    colours: Array | None = None
    uv: Array | None = None

    def __getitem__(self, chosen: Array) -> "Points":
        normals, colours, uv = (
            None if rows is None else rows[chosen] for rows in (self.normals, self.colours, self.uv)
        )
        return Points(self.positions[chosen], normals, colours, uv)

    def vertices(self) -> VertexData:
        uvs = [] if self.uv is None else [flip_v(self.uv)]
        return VertexData.from_arrays(self.positions, normals=self.normals, colours=self.colours, uvs=uvs)

    def welded(self) -> tuple["Points", Array]:
        """Each distinct point once, in the order met, and the new number of each old point."""
        columns = [rows for rows in (self.positions, self.normals, self.colours, self.uv) if rows is not None]
        table = np.ascontiguousarray(np.hstack(columns, dtype=np.float32) + np.float32(0))  # -0 is 0
        keys = table.view(f"V{table.shape[1] * table.itemsize}").ravel()
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        return self[firsts[order]], np.argsort(order)[kinds]


@dataclass(slots=True)
class Faces:
    corners: Array
    """The vertex numbers of all polygons, one after another."""
    sizes: Array
    colours: Array | None = None
    """One for each polygon."""
    uv: Array | None = None
    """One for each corner."""


def colours_from(values: Array) -> Array:
    """RGB or RGBA rows, from 0 to 1 or from 0 to 255, as RGBA from 0 to 1."""
    colours = np.ones((len(values), 4))
    colours[:, : values.shape[1]] = values / (255 if np.nan_to_num(values).max(initial=0) >= 2 else 1)
    return colours


class FaceCutter:
    """Makes triangles of the faces of one file."""

    def __init__(self) -> None:
        self._triangulator = Triangulator()
        self._triangles = self._short_faces = 0
        self._short_corners: list[float] = []

    def triangles(self, positions: Array, faces: Faces) -> Array:
        """As rows of numbers into the corners."""
        self._triangles += int(np.maximum(faces.sizes - 2, 0).sum())
        check_limit("triangles", self._triangles, "triangles")
        if (is_short := faces.sizes < 3).any():
            self._short_faces += int(is_short.sum())
            self._short_corners += positions[faces.corners[is_short.repeat(faces.sizes)]].astype(np.float32).tolist()
        return self._triangulator.triangles(positions[faces.corners], faces.sizes)

    def report_losses(self, report: Report) -> None:
        if tangled := self._triangulator.unclipped:
            report.loss(f"the outline of {counted(tangled, 'concave polygon')} is too tangled to keep in triangles")
        if self._short_faces:
            message = f"left out: {counted(self._short_faces, 'face')} of fewer than three corners"
            said = report.add("warning", LOSS, message)
            report.pass_over("faces", "of fewer than three corners", self._short_corners, said=said)


def single_surface(points: Points, faces: Faces, context: ReadContext, image: str | None = None) -> Mesh:
    """A mesh of one material. Without faces it is a cloud of points."""
    if not len(points.positions):
        raise AssetError("the file holds no vertex", offset=0)
    cutter = FaceCutter()
    triangles = cutter.triangles(points.positions, faces)
    cutter.report_losses(context.report)
    indices = faces.corners[triangles]
    if points.normals is None and len(indices):
        points = replace(points, normals=vertex_normals(points.positions, indices))
    if len(indices) and (faces.colours is not None or faces.uv is not None):
        corners = points[faces.corners]
        _record_overruled(corners, faces, context.report)
        corners.uv = corners.uv if faces.uv is None else faces.uv
        corners.colours = corners.colours if faces.colours is None else faces.colours.repeat(faces.sizes, axis=0)
        points, numbers = corners.welded()
        indices = numbers[triangles]
    units = [] if image is None else [TextureUnit([adopt_image([image], context)])]
    look = Pass(units, lighting=points.normals is not None, vertex_colour=points.colours is not None)
    operation = Operation.TRIANGLE_LIST if len(indices) else Operation.POINT_LIST
    material = add_material(DEFAULT_MATERIAL, [look], context)
    return Mesh([SubMesh(material, points.vertices(), indices.ravel(), operation)])


def _record_overruled(corners: Points, faces: Faces, report: Report) -> None:
    """The colours and UVs of faces take the place of those of their vertices."""
    colours = None if faces.colours is None else faces.colours.repeat(faces.sizes, axis=0)
    for noun, own, given in (("set of colours", corners.colours, colours), ("UV set", corners.uv, faces.uv)):
        if own is not None and given is not None and np.ptp(own, axis=0).any() and not np.allclose(own, given):
            report.pass_over(noun, "of the vertices, where faces have their own", own.astype(np.float32).tobytes())


def add_material(label: str, passes: list[Pass], context: ReadContext, pbr: Pbr | None = None) -> str:
    name = context.generated.names.material(label)
    context.generated.materials[name] = Material(name, passes, pbr=pbr)
    return name


def adopt_image(candidates: list[str], context: ReadContext) -> str:
    """Take the first image that is found along, under a flat name. A missing one keeps its own."""
    path = PurePosixPath(candidates[0].replace("\\", "/"))
    data = next((data for data in map(context.open, candidates) if data is not None), None)
    if data is None:
        message = f"the image '{candidates[-1]}' was not found; the material names it all the same"
        context.report.add("warning", "convert/missing-image", message)
        return path.name
    name = context.generated.names.file(path.stem, path.suffix.lower())
    context.generated.files[name] = data
    return name
