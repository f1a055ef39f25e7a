"""`--strip WHAT`: leaves out parts of meshes, or a scene's user data."""

from collections.abc import Collection
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING, Any

from ogretool.model.scene import Node, Scene, SceneObject
from ogretool.operations.every_mesh import on_every_mesh
from ogretool.operations.mesh_figures import add_up
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

_USER_DATA = "user-data"
_OUR_KEYS = ("terrain.", "level.")
"""These hold a terrain's links and what a level carries, and go only if a pattern names them."""


def on_mesh(bundle: "Bundle[Mesh]", *, strip: tuple[str, ...]) -> "Bundle[Mesh]":
    from ogretool.model.mesh.stripping import stripped

    mesh = bundle.root
    for part in _mesh_parts(strip):
        had, mesh = mesh, stripped(mesh, part)
        add_up(bundle.report, f"meshes_stripped_of_{part.replace('-', '_')}", mesh is not had)
    if bundle.root.skeleton and not mesh.skeleton:
        bundle.generated.skeletons.pop(bundle.root.skeleton, None)
    return bundle.with_root(mesh, "mesh")


def on_terrain(bundle: Bundle[Any], *, strip: tuple[str, ...]) -> Bundle[Any]:
    return on_every_mesh(bundle, partial(on_mesh, strip=strip)) if _mesh_parts(strip) else bundle


def on_scene(bundle: Bundle[Scene], *, strip: tuple[str, ...]) -> Bundle[Scene]:
    if patterns := [part.partition("=")[2] for part in strip if part.startswith(_USER_DATA)]:
        scene = bundle.root.copy()
        owners: list[Node | SceneObject] = [*scene.nodes(), *(thing for _, thing in scene.objects(SceneObject))]
        add_up(bundle.report, "user_data_values_stripped", sum(_strip_user_data(each, patterns) for each in owners))
        bundle = bundle.with_root(scene, "scene")
    return on_terrain(bundle, strip=strip)


def _mesh_parts(strip: tuple[str, ...]) -> list[str]:
    return [part for part in strip if not part.startswith(_USER_DATA)]


def _strip_user_data(owner: Node | SceneObject, patterns: Collection[str]) -> int:
    """Returns how many values went. The empty pattern stands for all."""
    gone = {
        key
        for key in owner.user_data
        if any(fnmatchcase(key, each) if each else not key.startswith(_OUR_KEYS) for each in patterns)
    }
    owner.user_data = {key: value for key, value in owner.user_data.items() if key not in gone}
    if owner.extension and (holder := owner.extension.find("userData")):
        # The reader leaves there the types that it does not know, and elements of a game's own.
        kept = [
            each
            for each in holder.children
            if each.attributes.get("name") in owner.user_data or (each.tag != "property" and "" not in patterns)
        ]
        rest = [each for each in owner.extension.children if each is not holder]
        extension = replace(owner.extension, children=[replace(holder, children=kept), *rest] if kept else rest)
        owner.extension = None if extension.is_empty else extension
    return len(gone)
