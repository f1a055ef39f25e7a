"""Runs an operation's `on_mesh` on every mesh that a scene or a terrain table names.

A changed mesh is first held in `bundle.generated` under its source's name, where the next operation finds it. When all
have run, `name_copies` gives it the name under which it is written.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from inspect import signature
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from ogretool.core.errors import errors_in
from ogretool.core.findings import examples
from ogretool.core.losses import Losses, lose_as_read
from ogretool.formats.registry import stem_of
from ogretool.model.scene import Entity
from ogretool.model.terrain.compass import LOD_MESH_KEY
from ogretool.resources.bundle import Bundle
from ogretool.resources.places import copied_name

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

MeshChange = Callable[["Bundle[Mesh]"], "Bundle[Mesh]"]


def mesh_names(bundle: Bundle[Any], *, with_low: bool = True) -> list[str]:
    """Each once: those of a scene's entities, and the low-detail meshes of terrain blocks."""
    if bundle.kind == "skeleton":
        return []
    if bundle.kind == "terrain":
        full, low = bundle.root.meshes, bundle.root.lod_meshes
    else:
        full = [entity.mesh for _, entity in bundle.root.objects(Entity)]
        low = [node.user_data.get(LOD_MESH_KEY) for node in bundle.root.nodes()]
    names = [*full, *low] if with_low else full
    return list(dict.fromkeys(name for name in names if name and isinstance(name, str)))


def meshes_of(bundle: Bundle[Any]) -> Iterator["Mesh"]:
    """A mesh itself, or those at hand that a scene or terrain draws at full detail."""
    return (
        iter([bundle.root])
        if bundle.kind == "mesh"
        else filter(None, map(bundle.mesh, mesh_names(bundle, with_low=False)))
    )


def mesh_bundle(bundle: Bundle[Any], name: str) -> "Bundle[Mesh] | None":
    """One of the meshes, with findings placed in its own file."""
    mesh, source = bundle.mesh(name), bundle.loaded.get(("mesh", name))
    if mesh is None:
        return None
    path = source.path if source else name
    return replace(bundle.with_root(mesh, "mesh"), path=path, report=bundle.report.about(path))


def on_every_mesh(bundle: Bundle[Any], change: MeshChange, special: Mapping[str, MeshChange] = {}) -> Bundle[Any]:
    """`special` has other changes for some of the meshes, by name."""
    for name in mesh_names(bundle):
        if given := mesh_bundle(bundle, name):
            with errors_in(given.path):
                changed = special.get(name, change)(given).root
            if changed is not given.root:
                bundle.generated.meshes[name] = changed
    return bundle


def for_every_mesh(on_mesh: Callable[..., "Bundle[Mesh]"]) -> Callable[..., Bundle[Any]]:
    """A step for a scene or terrain, with the options of the step for a mesh."""

    def step(bundle: Bundle[Any], **options: Any) -> Bundle[Any]:
        return on_every_mesh(bundle, partial(on_mesh, **options))

    step.__signature__ = signature(on_mesh)  # type: ignore[attr-defined]
    return step


def mesh_stem(name: str) -> str:
    return stem_of(PurePosixPath(copied_name(name)).name)


def name_copies(bundle: Bundle[Any], *, is_bundled: bool, is_embedded: bool) -> Bundle[Any]:
    """Source meshes are never replaced: a copy is named after the output, unless it is bundled or embedded."""
    made, renamed, missing, keeps_names = bundle.generated, {}, Losses(), is_bundled or is_embedded
    if is_embedded and (
        low := (set(mesh_names(bundle)) - set(mesh_names(bundle, with_low=False))) & made.meshes.keys()
    ):
        bundle.report.loss(f"only a scene or table can have the low-detail meshes of blocks: {examples(sorted(low))}")
    for name in mesh_names(bundle):
        source = bundle.loaded.get(("mesh", name))
        # `load` names what it generates after the input, and other outputs may have that unchanged.
        is_of_the_input = not (keeps_names or made.names.leads(name))
        if name in made.meshes and (source or is_of_the_input):
            if source:
                lose_as_read(source.report, bundle.report)
            label = mesh_stem(name)
            renamed[name] = made.names.reserve(copied_name(name)) if keeps_names else made.names.file(label, ".mesh")
            made.meshes[renamed[name]] = made.meshes.pop(name)
        elif ("mesh", name) in bundle.loaded and not source and not name.startswith("Prefab_"):
            missing.add("not found, and so not changed: {}; -r adds a place to look in", "mesh", name)
    for message in missing:
        bundle.report.add("warning", "convert/missing-mesh", message)
    return _with_mesh_names(bundle, renamed) if renamed else bundle


def _with_mesh_names(bundle: Bundle[Any], renamed: Mapping[str, str]) -> Bundle[Any]:
    if bundle.kind == "terrain":
        meshes, lod_meshes = (
            [renamed.get(each, each) for each in names] for names in (bundle.root.meshes, bundle.root.lod_meshes)
        )
        return bundle.with_root(replace(bundle.root, meshes=meshes, lod_meshes=lod_meshes), "terrain")
    scene = bundle.root.copy()
    for _, entity in scene.objects(Entity):
        if entity.mesh in renamed:
            entity.mesh, entity.variant_of = renamed[entity.mesh], None
    for node in scene.nodes():
        if node.user_data.get(LOD_MESH_KEY) in renamed:
            node.user_data[LOD_MESH_KEY] = renamed[node.user_data[LOD_MESH_KEY]]
    return bundle.with_root(scene, "scene")
