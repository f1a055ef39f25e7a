"""The faces that a draft has already, from an earlier level or from brushes, as triangles to bake light on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.gathering.finishes import Finish, Finishes
from ogretool.compiler.light.grid import light_bytes
from ogretool.compiler.light.layout import Layout
from ogretool.compiler.light.lightmaps import filtered
from ogretool.compiler.light.raster import nearest_weights, texels_near
from ogretool.compiler.light.texels import interpolated
from ogretool.compiler.triangles import TRIANGLE
from ogretool.geometry.arrays import Array, area_normals, dot, expand_ranges, unit_vectors
from ogretool.geometry.groups import first_rows, label_rows, maxima, minima
from ogretool.model.level.light import SHOWN_OF_STORED
from ogretool.model.level.records import LIGHTMAP_SIZE, Contents, FaceType, Surface

_FAINTEST = 0.004
_SMALLEST_AREA = 1e-3
_LARGEST_TEXEL = 128
"""One that seems to lie in places further apart than this serves several faces, or a whole one."""

Brighten = Callable[[Array, Array, Array], Array]
"""From lightmap values, the linear light to add and the finishes, to the new values."""


class EarlierFaces:
    """In `triangles`, the `object` is -1 less the face's number, and `second_uvs` are its lightmap coordinates."""

    def __init__(self, draft: Draft, finishes: Finishes, origins: Array) -> None:
        self._draft, self._origins = draft, origins
        self._faces = faces = draft.faces.rows
        flags = np.array([flags for _, flags, _ in draft.shaders], np.int64)[faces["shader"]]
        is_drawn = np.isin(faces["type"], (FaceType.POLYGON, FaceType.MESH)) & (flags & Surface.NODRAW == 0)
        counts = faces["index_count"] * is_drawn
        owners = np.repeat(np.arange(len(faces)), counts // 3)
        indices = draft.indices.rows[expand_ranges(faces["first_index"], counts)].reshape(-1, 3)
        self._corners = indices[:, [0, 2, 1]] + faces["first_vertex"][owners, None]
        vertices = draft.vertices.rows[self._corners]

        triangles = np.zeros(len(owners), TRIANGLE)
        triangles["object"], triangles["model"], triangles["drawn"] = -1 - owners, draft.face_models.rows[owners], True
        triangles["corners"] = vertices["position"] + origins[triangles["model"], None]
        fronts = area_normals(triangles["corners"])
        triangles["front"] = unit_vectors(fronts)
        normals, flat = unit_vectors(vertices["normal"]), triangles["front"][:, None]
        triangles["normals"] = np.where(dot(normals, flat)[..., None] > 0.05, normals, flat)
        triangles["uvs"], triangles["second_uvs"], triangles["colours"] = vertices["uv"], vertices["lightmap_uv"], 1
        triangles["colours"][..., 3] = vertices["colour"][..., 3] / 255
        triangles["finish"] = self._finishes(finishes)[owners]
        triangles["casts_shadow"] = finishes.column("casts_shadow")[triangles["finish"]] & (triangles["model"] == WORLD)
        has_area = np.linalg.norm(fronts, axis=1) > _SMALLEST_AREA
        self.triangles, self._corners = triangles[has_area], self._corners[has_area]

    def _finishes(self, finishes: Finishes) -> Array:
        """That of each face."""
        faces, shaders, is_opaque = self._faces, list(self._draft.shaders), self._draft.opaque_faces.rows
        kinds = label_rows(faces["shader"], faces["lightmap"] < 0, is_opaque)
        numbers = []
        for row in first_rows(kinds).tolist():
            name, flags, contents = shaders[faces["shader"][row]]
            finish = Finish(name, Surface(flags), Contents(contents), bool(is_opaque[row]))
            finish = replace(finish, blended=bool(faces["lightmap"][row] < 0))
            numbers.append(finishes.add(finishes.with_optics(finish, self._draft.carried_materials.get(name))))
        result: Array = np.array(numbers, np.int32)[kinds]
        return result

    def values_at(self, layout: Layout, rows: Array, weights: Array) -> Array:
        """What their lightmaps hold at points of the layout's triangles `rows`. Zero for a face that has none."""
        pages = self._faces["lightmap"][-1 - layout.triangles["object"][rows]]
        if not self._draft.lightmaps:
            return np.zeros((len(rows), 3))
        places = interpolated(layout.triangles["second_uvs"][rows], weights) * LIGHTMAP_SIZE - 0.5
        stored = np.reshape(self._draft.lightmaps, (-1, 3))
        values = filtered(stored, pages.clip(min=0), places.clip(0, LIGHTMAP_SIZE - 1))
        result: Array = values * SHOWN_OF_STORED * (pages >= 0)[:, None]
        return result

    def add_light(self, layout: Layout, light: Array, brighten: Brighten) -> Array:
        """Add `light`, which is on the layout's pages, to the faces' own pages and vertices.

        q3map2 gives faces that look alike the same texels, and an evenly lit face only one. Such faces cannot take new
        light there. Returns which of the layout's triangles belong to one that is now brighter.
        """
        self._add_to_vertices(layout, light, brighten)
        owners = -1 - layout.triangles["object"]
        rows = np.flatnonzero(owners >= 0)
        rows = rows[self._faces["lightmap"][owners[rows]] >= 0]
        places = (layout.triangles["second_uvs"][rows] * LIGHTMAP_SIZE - 0.5).clip(0, LIGHTMAP_SIZE - 1)
        is_collapsed = np.abs(area_normals(np.pad(places, ((0, 0), (0, 0), (0, 1))))[:, 2]) == 0
        is_collapsed &= np.ptp(layout.atlas.places[rows], axis=1).min(axis=1) > 1
        lacks_room = np.zeros(len(owners), bool)
        lacks_room[rows[is_collapsed]] = True
        near, cells = texels_near(places.astype(np.float64), margin=0.95)
        rows, places = rows[near], places[near]
        slots = (self._faces["lightmap"][owners[rows]] * LIGHTMAP_SIZE + cells[:, 1]) * LIGHTMAP_SIZE + cells[:, 0]
        weights, distances = nearest_weights(places, cells)
        stored = np.reshape(self._draft.lightmaps, (-1, 3))
        added = filtered(light, layout.atlas.pages[rows], interpolated(layout.atlas.places[rows], weights))
        brighter = light_bytes(brighten(stored[slots] * SHOWN_OF_STORED, added, layout.triangles["finish"][rows]))

        texels = label_rows(slots)
        points = interpolated(layout.triangles["corners"][rows], weights)
        is_shared = (maxima(texels, points) - minima(texels, points)).max(axis=1)[texels] > _LARGEST_TEXEL
        lacks_room[rows[is_shared]] = True
        charts = np.append(layout.atlas.charts, -1)[layout.atlas.owners.ravel()] + 1
        is_reached = maxima(charts, light.max(axis=1))[layout.atlas.charts + 1] > _FAINTEST
        order = np.lexsort([distances, slots])
        best = order[np.diff(slots[order], prepend=-1) != 0]
        best = best[np.bincount(texels, is_shared)[texels[best]] == 0]
        stored[slots[best]] = brighter[best]
        self._draft.lightmaps[:] = stored.reshape(-1, LIGHTMAP_SIZE, LIGHTMAP_SIZE, 3)
        return np.isin(owners, owners[lacks_room & is_reached])

    def _add_to_vertices(self, layout: Layout, light: Array, brighten: Brighten) -> None:
        """Cutting triangles keeps their corners, so each vertex is found in the layout by its face and place."""
        both = [layout.triangles, self.triangles]
        labels = label_rows(
            np.concatenate([each["corners"].reshape(-1, 3) for each in both]),
            np.concatenate([each["object"].repeat(3) for each in both]),
        )
        count = 3 * len(layout.triangles)
        corners = first_rows(labels)[labels[count:]]
        numbers, corners = self._corners.ravel()[corners < count], corners[corners < count]
        added = filtered(light, layout.atlas.pages[corners // 3], layout.atlas.places.reshape(-1, 2)[corners])
        colours, finishes = self._draft.vertices.rows["colour"], layout.triangles["finish"][corners // 3]
        colours[numbers, :3] = light_bytes(brighten(colours[numbers, :3] * SHOWN_OF_STORED, added, finishes))

    def drop(self, replaced: Array) -> None:
        """Take the faces of some triangles out of the draft."""
        self._draft.drop_faces(np.isin(np.arange(len(self._faces)), -1 - replaced["object"]))
