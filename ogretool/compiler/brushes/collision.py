"""Chooses the brushes for each piece of a mesh: exact ones where it is plain, and fewer where it is detailed."""

from collections.abc import Iterator

import numpy as np

from ogretool.compiler.brushes.ground import simplified
from ogretool.compiler.brushes.hulls import Sides, polygon_sides, solid_sides
from ogretool.compiler.brushes.props import Props, box_around, hull_around
from ogretool.compiler.brushes.sheets import convex_polygons
from ogretool.compiler.brushes.solids import convex_solids
from ogretool.compiler.draft import Draft
from ogretool.compiler.triangles import Fit, plane_of_groups
from ogretool.geometry.adjacency import at_edges, label_pieces, weld
from ogretool.geometry.arrays import Array, area_normals, starts_of, unit_vectors
from ogretool.geometry.decomposition import Solid
from ogretool.geometry.groups import first_rows, label_rows, rows_by_label
from ogretool.geometry.rays import rays_available
from ogretool.model.level.records import Contents, Surface
from ogretool.model.level.substances import FILLED

# A piece is detailed if its triangles face more ways than these. Boxes and stairs face six, however many they are.
_PLAIN_CONVEX, _PLAIN_PROP, _PLAIN_GROUND = 40, 14, 200
_FACING_STEPS = 200
_MOST_PARTS_OF_A_VOLUME = 256

# The names that level editors give to brushes of these kinds. Collision goes by the flags alone.
_SHADERS = {
    Contents.SOLID: ("noshader", 0),
    Contents.PLAYERCLIP: ("textures/common/clip", Surface.NOIMPACT | Surface.NONSOLID),
    Contents.TRIGGER: ("textures/common/trigger", 0),
}


def add_brushes(draft: Draft, triangles: Array, origins: Array, keep_hollow: Array, tolerance: float) -> None:
    """`origins` has a row for each model. A closed piece around a point of `keep_hollow` is a room, not a block."""
    brushes = _Brushes(draft, origins, keep_hollow, tolerance)
    rest = triangles[(triangles["contents"] != 0) & (triangles["contents"] != Contents.FOG)]
    for step in (brushes.take_wrapped, brushes.take_volumes, brushes.take_convex, brushes.take_detailed):
        rest = step(rest) if len(rest) else rest
    brushes.finish(rest)


class _Brushes:
    """Each `take_` method makes hulls of some triangles, and returns the others."""

    def __init__(self, draft: Draft, origins: Array, keep_hollow: Array, tolerance: float) -> None:
        self._draft, self._origins, self._keep_hollow, self._tolerance = draft, origins, keep_hollow, tolerance
        self._props = Props(tolerance, keep_hollow)
        self._hulls: list[Array] = []

    def take_wrapped(self, triangles: Array) -> Array:
        """Objects for which the user chose one hull or box."""
        is_wrapped = triangles["fit"] >= Fit.HULL
        for whole in _split(triangles[is_wrapped], _groups(triangles[is_wrapped])):
            around = box_around if whole["fit"][0] == Fit.BOX else hull_around
            self._keep(whole, [around(whole["corners"], self._tolerance)])
        return np.compress(~is_wrapped, triangles) if is_wrapped.any() else triangles

    def take_volumes(self, triangles: Array) -> Array:
        """Water and triggers must be filled, whatever their shape and whoever starts in them."""
        is_volume = triangles["contents"] & FILLED != 0
        if not is_volume.any():
            return triangles
        rest = self._take_solids(triangles[is_volume], keep_hollow=np.empty((0, 3)), most_facings=np.inf)
        for piece in _split(rest, _pieces(rest)):
            corners = piece["corners"]
            solid = Solid(corners) if rays_available() else None
            hulls = solid and solid.convex_parts(self._tolerance, _MOST_PARTS_OF_A_VOLUME, filled=True)
            self._keep(piece, hulls or [hull_around(corners, self._tolerance)])
        return np.compress(~is_volume, triangles)

    def take_convex(self, triangles: Array) -> Array:
        return self._take_solids(triangles, self._keep_hollow, _PLAIN_CONVEX)

    def _take_solids(self, triangles: Array, keep_hollow: Array, most_facings: float) -> Array:
        labels = convex_solids(triangles, _groups(triangles), keep_hollow)
        blocks, solids = triangles[labels >= 0], labels[labels >= 0]
        is_exact = _count_facings(blocks, solids) <= most_facings
        self._add_solids(blocks[is_exact], label_rows(solids[is_exact]))
        for block in _split(blocks[~is_exact], solids[~is_exact]):
            self._keep(block, self._props.hulls_of(block["corners"]) or [block["corners"]])
        return np.compress(labels < 0, triangles)

    def take_detailed(self, triangles: Array) -> Array:
        """Props become hulls. Other dense surfaces are returned with fewer triangles."""
        pieces = _pieces(triangles)
        facings = _count_facings(triangles, pieces)
        is_left = np.ones(len(triangles), bool)
        rows = np.flatnonzero(facings > _PLAIN_PROP)
        # The largest come first, so that their smaller copies can use their hulls.
        for own in sorted(_split(rows, pieces[rows]), key=lambda own: -_area(triangles["corners"][own])):
            if hulls := self._props.hulls_of(triangles["corners"][own]):
                self._keep(triangles[own], hulls)
                is_left[own] = False
        is_dense = is_left & (facings > _PLAIN_GROUND)
        if not is_dense.any():
            return np.compress(is_left, triangles)
        groups = label_rows(pieces[is_dense], triangles["surface"][is_dense])
        return np.concatenate(
            [triangles[is_left & ~is_dense], simplified(triangles[is_dense], groups, self._tolerance)]
        )

    def finish(self, sheets: Array) -> None:
        """Add the hulls, and thin brushes behind the triangles that are left."""
        if self._hulls:
            counts = [len(hull) for hull in self._hulls]
            self._add_solids(np.concatenate(self._hulls), np.repeat(np.arange(len(counts)), counts))
        if len(sheets):
            sheets["corners"] -= self._origins[sheets["model"], None]
            corners = sheets["corners"]
            groups = label_rows(sheets["model"], sheets["contents"], sheets["surface"])
            polygons, outline = convex_polygons(sheets, groups)
            fronts, _ = plane_of_groups(polygons, corners)
            starts, ends = at_edges(corners, outline), at_edges(corners, outline, 1)
            sides, samples = polygon_sides(starts, ends, polygons[outline // 3], fronts), sheets[first_rows(polygons)]
            self._add(sides, samples, np.repeat(self._shaders(samples), sides.counts))

    def _keep(self, piece: Array, hulls: list[Array]) -> None:
        """Each triangle of a hull takes after the triangle of the piece that lies most like it."""
        is_mixed = (piece["surface"] != piece["surface"][0]).any()
        for corners in filter(len, hulls):
            fronts = unit_vectors(area_normals(corners))
            hull = piece[(fronts @ piece["front"].T).argmax(axis=1) if is_mixed else np.zeros(len(corners), int)]
            hull["corners"], hull["front"] = corners, fronts
            self._hulls.append(hull)

    def _add_solids(self, triangles: Array, solids: Array) -> None:
        if not len(triangles):
            return
        sides = solid_sides(triangles["corners"] - self._origins[triangles["model"], None], solids)
        shaders, leaders = self._shaders(triangles), first_rows(solids)
        side_shaders, firsts = np.repeat(shaders[leaders], sides.counts), starts_of(sides.counts)
        # Where only the top of a block is ice, each side is like the face that it is nearest to.
        for solid in np.unique(solids[shaders != shaders[leaders][solids]]):
            own, faces = slice(firsts[solid], firsts[solid] + sides.counts[solid]), solids == solid
            side_shaders[own] = shaders[faces][
                (sides.planes["normal"][own] @ triangles["front"][faces].T).argmax(axis=1)
            ]
        self._add(sides, triangles[leaders], side_shaders)

    def _add(self, sides: Sides, samples: Array, side_shaders: Array) -> None:
        """`samples` has one triangle of each brush."""
        shaders, models = self._shaders(samples), samples["model"]
        self._draft.add_brushes(sides.planes, sides.counts, shaders=shaders, side_shaders=side_shaders, model=models)

    def _shaders(self, triangles: Array) -> Array:
        kinds = label_rows(triangles["contents"], triangles["surface"])
        samples = triangles[first_rows(kinds)][["contents", "surface"]].tolist()
        return np.asarray(np.array([self._draft.shader(*brush_shader(*sample)) for sample in samples])[kinds])


def brush_shader(contents: int, surface: int = 0) -> tuple[str, int, int]:
    """A name, surface flags and contents. bspc heeds only sides that are NODRAW, or that it can match to a face."""
    name, flags = _SHADERS.get(Contents(contents), _SHADERS[Contents.SOLID])
    return name, surface | flags | Surface.NODRAW, contents


def _groups(triangles: Array) -> Array:
    return label_rows(triangles["object"], triangles["contents"])


def _pieces(triangles: Array) -> Array:
    return label_pieces(weld(triangles["corners"], _groups(triangles)))


def _count_facings(triangles: Array, pieces: Array) -> Array:
    """For each triangle, how many ways its piece faces. None count where the user asked for exact collision."""
    facings = first_rows(label_rows(pieces, np.rint(triangles["front"] * _FACING_STEPS).astype(np.int16)))
    return np.where(triangles["fit"] == Fit.EXACT, 0, np.bincount(pieces[facings])[pieces])


def _split(rows: Array, labels: Array) -> Iterator[Array]:
    return (rows[own] for own in rows_by_label(labels))


def _area(corners: Array) -> float:
    return float(np.linalg.norm(area_normals(corners), axis=1).sum())
