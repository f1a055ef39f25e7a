"""The middle of a conversion: the route to the target's model, with each operation at its place on the way."""

from collections.abc import Collection, Iterator
from typing import Any

from ogretool.converters.route import Step, brushwork_converter, converter, route
from ogretool.core.errors import JobError
from ogretool.core.kinds import Kind
from ogretool.core.losses import lose_unread
from ogretool.core.names import with_article
from ogretool.core.options import IDLE_FLAG, Options, flag
from ogretool.formats.registry import Format, format_named
from ogretool.operations import OPERATIONS, Operation
from ogretool.resources.archives import lose_other_members
from ogretool.resources.bundle import Bundle

_PHYSICAL_LIGHT = ("sky", "bounces", "light_quality")


def convert_bundle(bundle: Bundle[Any], target: Format, options: Options) -> Bundle[Any]:
    """The bundle as the model that `target` is written from. The given model is left as it was."""
    _refuse_unusable(bundle, target, options)
    lose_unread(bundle.report.unread, bundle.report)
    if not (bundle.kind == "level" and target.name == "pk3"):  # which keeps them
        lose_other_members(bundle)
    overruled = _overruled(bundle, target, options)
    planned = options.replace(**dict.fromkeys(overruled))
    if bundle.generated.brushwork and target.kind != "level" and target.name != "map":
        steps = [(brushwork_converter(), True), *_plan(bundle.kind, target, planned.replace(light=None))]
    else:
        steps = _plan(bundle.kind, target, planned)
    used = _used_in_reading(bundle)
    for step, is_needed in steps:
        keywords = options.for_step(step)
        used.update(keywords)
        bundle = step(bundle, **keywords) if is_needed else bundle
    bundle = _finished(bundle, target, options)
    used |= _used_in_writing(bundle, target, options)
    if idle := [flag(name) for name in options.given if name in overruled or name not in used]:
        message = f"{', '.join(idle)} can do nothing in a conversion of this file to {target.name}"
        bundle.report.add("note", IDLE_FLAG, message)
    return bundle


def _plan(source: Kind, target: Format, options: Options) -> list[tuple[Step, bool]]:
    """Each step, and whether it would change anything."""
    asked = {each: options[each.name] != each.neutral for each in OPERATIONS if each.name in options.given}
    has_geometry = source not in ("skeleton", "material")
    through_scene = has_geometry and any(each.moves and asked[each] and not each.on(source) for each in asked)
    relights = source == target.kind == "level" and options["light"] == "full"
    # A level gives its brushes to a `.map` directly.
    goal = "level" if source == "level" and target.name == "map" else target.kind
    kinds = route(source, goal, through_scene=through_scene or relights)
    steps: list[tuple[Step, bool]] = []
    if source == "scene" and (target.kind == "level" or target.name == "map"):
        from ogretool.converters.editable.way_back import from_editor

        steps.append((from_editor, True))
    for number, kind in enumerate(kinds):
        if number:
            steps.append((converter(kinds[number - 1], kind), True))
        if kind == "scene" and target.kind != "mesh":
            from ogretool.operations.manual_objects import bake_manual_objects

            steps.append((bake_manual_objects, True))
        here = {each: step for each in asked if (step := each.on(kind)) and _place_of(each, kinds, options) == number}
        first, last = _around(here, kind, target, options)
        steps += [(step, True) for step in first]
        steps += [(step, asked[operation]) for operation, step in here.items()]
        steps += [(step, True) for step in last]
    if target.name == "map":
        from ogretool.converters.to_map import to_map

        steps.append((to_map, True))
    elif target.kind == "scene" and source != "level" and options["light"] == "full":
        from ogretool.converters.lit_scene import scene_baker

        steps.append(
            (scene_baker(chooses_texel_size="texel_size" not in options.given, is_gltf=target.embeds_assets), True)
        )
    if target.module == "gltf" and (source == "level" or options["editable"]):
        from ogretool.converters.editable.way_out import for_editor

        steps.append((for_editor, True))
    if target.kind == "level" and target.embeds_assets:
        from ogretool.operations.game_files import gather_game_files

        steps.append((gather_game_files, True))
    if target.kind == "level":
        steps += [(step, True) for step in _for_a_match(source, target, options)]
    return steps


def _for_a_match(source: Kind, target: Format, options: Options) -> Iterator[Step]:
    """A level that was only read keeps the menu files that it has."""
    if target.embeds_assets and source != "level":
        from ogretool.jobs.match_files import add_menu_files

        yield add_menu_files
    if options["aas"]:
        from ogretool.jobs.match_files import add_bot_file, find_bspc

        find_bspc()  # say that it is missing before the long stages
        folder = "maps/" if target.embeds_assets else ""
        yield lambda bundle, *, aas: add_bot_file(bundle, folder, options["bsp_version"])


def _around(
    operations: Collection[Operation], kind: Kind, target: Format, options: Options
) -> tuple[list[Step], list[Step]]:
    """The steps before and after the operations on one model: figures of its meshes, and names for changed ones."""
    if not any(each.edits_meshes for each in operations):
        return [], []
    from ogretool.operations.every_mesh import name_copies
    from ogretool.operations.mesh_figures import measuring

    first, last = measuring(with_cache=options["optimize"]) if any(each.reshapes for each in operations) else ([], [])
    if kind != "mesh":
        last.append(lambda bundle: name_copies(bundle, is_bundled=options["bundle"], is_embedded=target.embeds_assets))
    return first, last


def _place_of(operation: Operation, kinds: list[Kind], options: Options) -> int:
    """On the scene if it can be, where the nodes carry a change. One object or skeleton is taken without them."""
    places = [number for number, kind in enumerate(kinds) if operation.on(kind)]
    if options["object"] is not None or kinds[-1] == "skeleton":
        return places[-1]
    if operation.edits_meshes and "mesh" in kinds:
        return kinds.index("mesh")
    return next((number for number in places if kinds[number] == "scene"), places[0])


def _finished(bundle: Bundle[Any], target: Format, options: Options) -> Bundle[Any]:
    if not target.embeds_assets and any(each.pbr for each in bundle.generated.materials.values()):
        from ogretool.operations.pbr_for_ogre import fit_pbr_to_ogre

        bundle = fit_pbr_to_ogre(bundle, options["ogre"])
    if target.kind == "scene" and not target.embeds_assets:
        from ogretool.operations.scene_for_ogre import prepare_for_ogre

        return prepare_for_ogre(
            bundle, options["prefix"], is_xml=target.name == "dotscene", is_bundled=options["bundle"]
        )
    return bundle


def _refuse_unusable(bundle: Bundle[Any], target: Format, options: Options) -> None:
    """A user who names an object or an entity file expects it to be used."""
    if target.kind == "material" and bundle.kind != "material":
        raise JobError(f"a material script cannot be written from {with_article(bundle.kind)}, only copied")
    if options["object"] is not None and target.kind != "mesh":
        raise JobError(f"--object exports to a mesh, not to {with_article(target.title)}")
    if options["object"] is not None and bundle.kind == "mesh":
        raise JobError("--object picks an object of a scene or level, and this is a mesh")
    if bundle.kind == "skeleton" and target.kind != "skeleton" and target.module != "gltf":
        raise JobError(f"a skeleton alone cannot become {with_article(target.title)}; convert the mesh that uses it")
    if options["entities"] is not None and bundle.kind != "level":
        raise JobError(f"--entities replaces the entities of a level, and this is a {bundle.kind}")


def _overruled(bundle: Bundle[Any], target: Format, options: Options) -> set[str]:
    """Options that a step would take, but to no effect."""
    writes_ogre_meshes = target.name == "mesh" or (target.kind in ("scene", "terrain") and not target.embeds_assets)
    moves = any(each.moves and each.name in options.given for each in OPERATIONS)
    is_overruled = {
        "up_axis": bundle.kind == "level",  # its axes are known, and turned anyway
        "prefix": target.kind == "mesh" and options["object"] is None,
        "lod": not writes_ogre_meshes and target.name != "mesh-xml",
        "overbright": target.kind == bundle.kind and not (options["bsp_version"] or moves),
        "edge_lists": not writes_ogre_meshes,
        "texel_size": options["light"] == "none",
        **{name: not _bakes_physical_light(bundle, options) for name in _PHYSICAL_LIGHT if name in options.given},
    }
    return {name for name, holds in is_overruled.items() if holds}


def _bakes_physical_light(bundle: Bundle[Any], options: Options) -> bool:
    from ogretool.compiler.light.modes import PHYSICAL, light_mode

    return (options["light"] or light_mode(bundle)) in PHYSICAL


def _used_in_reading(bundle: Bundle[Any]) -> set[str]:
    return {*format_named(bundle.format).read_options} if bundle.format else set()


def _used_in_writing(bundle: Bundle[Any], target: Format, options: Options) -> set[str]:
    if target.embeds_assets or target.kind == "level":
        return {*target.write_options}
    writes_meshes = bundle.generated.meshes or options["bundle"]
    return {"bundle", *target.write_options, *(format_named("mesh").write_options if writes_meshes else ())}
