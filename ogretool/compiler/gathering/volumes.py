"""Liquids and fogs, which are seen from inside as well as from outside."""

from dataclasses import replace
from typing import Any

import numpy as np

from ogretool.compiler.brushes.hulls import box_sides
from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.gathering.artwork import Artwork
from ogretool.compiler.gathering.finishes import Finishes
from ogretool.compiler.gathering.makeup import name_in_game
from ogretool.compiler.gathering.shores import SPREAD, without_hidden_parts
from ogretool.compiler.triangles import Fit, cut_at, turned_over
from ogretool.geometry.arrays import Array
from ogretool.geometry.rays import RayTracer, rays_available
from ogretool.model.level.records import Contents, Surface
from ogretool.model.level.substances import LIQUID
from ogretool.model.material.appearance import appearance_of
from ogretool.model.material.quake_shader import FogParameters, Shader
from ogretool.resources.bundle import Bundle

_FOG_DISTANCE = 512
_TOP_SIDE = 5
_TOUCHING = 0.25
_LEVEL = 0.7
_DEPTH_OVER_NOTHING = 128


class Volumes:
    def __init__(self, bundle: Bundle[Any], finishes: Finishes, artwork: Artwork, draft: Draft, scale: float) -> None:
        self._bundle, self._finishes, self._artwork, self._draft, self._scale = bundle, finishes, artwork, draft, scale
        self._liquid_finishes: dict[tuple[int, int], int] = {}
        self._fog_shaders: dict[tuple[str, float | None], str] = {}
        self._fogs: dict[int, str] = {}

    def finish_for(self, number: int, contents: int) -> int:
        """A liquid hides nothing, however it looks, since players dive into it."""
        if not contents & LIQUID:
            return number
        if (number, contents) not in self._liquid_finishes:
            liquid = replace(
                self._finishes.made[number], contents=Contents(contents), blocks_sight=False, casts_shadow=False
            )
            self._liquid_finishes[number, contents] = self._finishes.add(liquid)
        return self._liquid_finishes[number, contents]

    def note_fog(self, object_number: int, material: str, distance: float | None) -> None:
        if (material, distance) not in self._fog_shaders:
            self._fog_shaders[material, distance] = self._fog_shader(material, distance)
        self._fogs.setdefault(object_number, self._fog_shaders[material, distance])

    def _fog_shader(self, material: str, distance: float | None) -> str:
        name = name_in_game(self._bundle, material)
        if name and (shader := self._bundle.resources.game.shader(name)) and shader.fog:
            return name
        red, green, blue = np.nan_to_num(appearance_of(self._bundle.material(material)).colour[:3]).clip(0, 1).tolist()
        fog = FogParameters((red, green, blue), distance * self._scale if distance else _FOG_DISTANCE)
        name = self._artwork.name(f"{material}_fog")
        self._artwork.shaders.append(Shader(name, [], ["fog", "trans", "nonsolid", "nolightmap"], fog=fog))
        return name

    def finished(self, triangles: Array) -> Array:
        """Add the fogs to the draft, and return the triangles as they are to be drawn and filled."""
        for number, shader in self._fogs.items():
            is_fog = (triangles["object"] == number) & (triangles["contents"] & Contents.FOG != 0)
            if is_fog.any():
                corners = triangles["corners"][is_fog]
                box = np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])
                self._add_fog(shader, box)
                triangles = _cut_to_fog(triangles, box)
        return self._with_liquids(triangles) if (triangles["contents"] & LIQUID).any() else triangles

    def _add_fog(self, name: str, box: Array) -> None:
        draft = self._draft
        shader, sides = draft.shader(name, Surface.NONSOLID | Surface.NOLIGHTMAP, Contents.FOG), box_sides(box[None])
        (brush,) = draft.add_brushes(sides.planes, sides.counts, shaders=shader, side_shaders=shader)
        draft.fogs.append((name, int(brush), _TOP_SIDE))
        draft.fog_boxes.append(box)

    def _with_liquids(self, triangles: Array) -> Array:
        # Mappers give a pool's hidden sides `nodraw` or `caulk`.
        for number in np.unique(triangles["object"][triangles["contents"] & LIQUID != 0]):
            own = triangles["object"] == number
            liquid = triangles["contents"][own & (triangles["contents"] & LIQUID != 0)][0]
            triangles["contents"][own & ~triangles["drawn"] & (triangles["contents"] <= Contents.SOLID)] = liquid
        is_liquid = triangles["contents"] & LIQUID != 0
        liquids, others = triangles[is_liquid], triangles[~is_liquid]
        walls = others["corners"][(others["contents"] == Contents.SOLID) & (others["model"] == WORLD)]
        tracer = RayTracer(walls) if rays_available() else None
        bodies = [_deepened(liquids[liquids["object"] == number], tracer) for number in np.unique(liquids["object"])]
        liquids = np.concatenate(bodies)
        if tracer:
            liquids = without_hidden_parts(liquids, walls, tracer)
        backs = turned_over(liquids[liquids["drawn"]])
        backs = backs[np.array([not self._finishes.made[number].two_sided for number in backs["finish"]], bool)]
        backs["contents"] = 0
        return np.concatenate([others, liquids, backs])


def _deepened(liquid: Array, tracer: RayTracer | None) -> Array:
    """A liquid that is only a surface reaches down to the deepest floor under it."""
    if (liquid["front"][:, 2] < _LEVEL).any():
        return liquid
    points = (SPREAD @ liquid["corners"]).reshape(-1, 3)
    depths = tracer.nearest(points, (0, 0, -1)).distance if tracer else np.empty(0)
    depths = depths[np.isfinite(depths)]
    bottom = turned_over(liquid)
    bottom["corners"][..., 2] -= depths.max() + 1 if len(depths) else _DEPTH_OVER_NOTHING
    bottom["drawn"] = False
    both = np.concatenate([liquid, bottom])
    both["fit"] = Fit.HULL
    return both


def _cut_to_fog(triangles: Array, box: Array) -> Array:
    """Cut what is drawn along a fog's sides, since the engine fogs a face whole or not at all."""
    for axis in range(3):
        for bound in box[:, axis]:
            corners = triangles["corners"]
            meets = ((corners.min(axis=1) <= box[1] + _TOUCHING) & (corners.max(axis=1) >= box[0] - _TOUCHING)).all(
                axis=1
            )
            heights = corners[..., axis] - bound
            is_cut = (meets & triangles["drawn"])[:, None] & (np.abs(heights) > _TOUCHING)
            crosses = (is_cut & (heights > 0)).any(axis=1) & (is_cut & (heights < 0)).any(axis=1)
            parts = cut_at(triangles[crosses], (heights * is_cut)[crosses])
            # The whole triangles stay for collision.
            parts["contents"], triangles["drawn"][crosses], triangles["casts_shadow"][crosses] = 0, False, False
            triangles = np.concatenate([triangles, parts])
    return np.compress(triangles["drawn"] | (triangles["contents"] != 0), triangles)
