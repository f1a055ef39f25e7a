"""Terrain graphs out of scenes and into them. A scene that holds none is told apart without numpy."""

from typing import TYPE_CHECKING, Any

from ogretool.core.errors import AssetError
from ogretool.model.scene import Scene
from ogretool.model.terrain.compass import LINK_KEYS, holds_terrain
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.terrain.graph import Terrain


def terrains_in(bundle: Bundle[Any]) -> list["Terrain"]:
    """The graphs in a bundle, of which there must be one. A scene may have two: its linked nodes, and its pages."""
    if bundle.kind == "terrain":
        return [bundle.root]
    if bundle.kind == "terrain-page":
        from ogretool.model.terrain.graph import Terrain
        from ogretool.resources.terrain import slot_of

        return [Terrain.from_slots([slot_of(bundle.path, bundle.root)])]
    if bundle.kind != "scene" or not holds_terrain(bundle.root):
        message = f"it holds no terrain: no node has user data such as {LINK_KEYS[0]}, and no pages are listed"
        raise AssetError(message, path=bundle.path)
    from ogretool.converters.terrain.from_scene import terrain_of_nodes, terrain_of_pages

    found = terrain_of_nodes(bundle.root), terrain_of_pages(bundle.root, bundle.path)
    return [terrain for terrain in found if len(terrain)]


def terrain_in(bundle: Bundle[Any]) -> "Terrain":
    """The graph of a table, a scene or a folder of pages."""
    return terrains_in(bundle)[0]


def scene_to_terrain(bundle: Bundle[Scene]) -> "Bundle[Terrain]":
    from ogretool.converters.terrain.from_scene import report_left_out

    terrain = terrain_in(bundle)
    report_left_out(bundle.root, terrain, bundle.report)
    return bundle.with_root(terrain, "terrain")
