"""Which converters lead from one kind of model to another. The scene is the hub.

Converters are imported where they are used, so that a conversion pays only for its own.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ogretool.core.errors import JobError
from ogretool.core.options import Options
from ogretool.formats.registry import Format
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.scene import Scene


def convert_bundle(bundle: Bundle[Any], target: Format, options: Options) -> Bundle[Any]:
    """The bundle as the model that `target` is written from. The given model is left as it was."""
    _refuse_idle_options(bundle, target, options)
    if bundle.kind == "level":
        options = replace(options, up_axis=None)  # its axes are known, and turned anyway
    moves = options.scale != 1 or options.up_axis == "z"
    if bundle.kind == target.kind == "level" and not moves:
        from ogretool.operations.level_edits import edit_level

        return edit_level(bundle, target, options)
    if bundle.kind == target.kind == "mesh":
        from ogretool.operations.mesh_edits import edit_mesh

        return edit_mesh(bundle, options)
    if bundle.kind == target.kind == "terrain" and not moves:
        return bundle
    return _from_scene(as_scene(bundle, options), target, options)


def _refuse_idle_options(bundle: Bundle[Any], target: Format, options: Options) -> None:
    """A user who names an object or an entity file expects it to be used."""
    if options.object is not None and target.kind != "mesh":
        raise JobError(f"--object exports to a mesh, not to a {target.title}")
    if options.object is not None and bundle.kind == "mesh":
        raise JobError("--object picks an object of a scene or level, and this is a mesh")
    if options.entities is not None and bundle.kind != "level":
        raise JobError(f"--entities replaces the entities of a level, and this is a {bundle.kind}")


def as_scene(bundle: Bundle[Any], options: Options) -> "Bundle[Scene]":
    if bundle.kind == "scene":
        return bundle
    if bundle.kind == "level":
        from ogretool.converters.level_to_scene import level_to_scene
        from ogretool.operations.level_edits import replace_entities

        return level_to_scene(replace_entities(bundle, options), options)
    if bundle.kind == "mesh":
        from ogretool.converters.mesh_to_scene import mesh_to_scene

        return mesh_to_scene(bundle)
    if bundle.kind == "terrain":
        from ogretool.converters.terrain import terrain_to_scene

        return terrain_to_scene(bundle, options)
    raise JobError(f"a {bundle.kind} file can be inspected and validated, but not converted", path=bundle.path)


def _from_scene(bundle: "Bundle[Scene]", target: Format, options: Options) -> Bundle[Any]:
    from ogretool.operations.manual_objects import bake_manual_objects
    from ogretool.operations.scene_edits import edit_scene
    from ogretool.operations.scene_for_ogre import prepare_for_ogre

    if target.kind == "mesh":
        from ogretool.converters.scene_to_mesh import scene_to_mesh

        return scene_to_mesh(edit_scene(bundle, options), options)
    bundle = edit_scene(bake_manual_objects(bundle, options), options)
    if target.kind == "level":
        from ogretool.compiler import compile_level

        return compile_level(bundle, target, options)
    if target.kind == "terrain":
        from ogretool.converters.terrain import scene_to_terrain

        return scene_to_terrain(bundle, options)
    return bundle if target.embeds_assets else prepare_for_ogre(bundle, target, options)
