"""Turns a bundle into the bytes of its output file and of the files beside it."""

from typing import Any

from ogretool.core import marks
from ogretool.core.losses import Losses, lose_as_read
from ogretool.core.memory import check_geometry, check_scene_objects
from ogretool.core.options import Options
from ogretool.formats.context import WriteContext
from ogretool.formats.registry import Format, format_named
from ogretool.resources.bundle import Bundle


def encode_bundle(bundle: Bundle[Any], target: Format, file_name: str, options: Options) -> dict[str, bytes]:
    """Every file by name, the main one last."""
    generated = bundle.generated
    context = WriteContext("", bundle.report, options.writing, generated.names, bundle, generated.files)
    check_memory([bundle], target.name)
    main = target.write(bundle.root, context)
    files: dict[str, bytes] = {}
    if not target.embeds_assets:
        if options["bundle"]:
            from ogretool.jobs.bundling import gather_files

            files |= {generated.names.reserve(name): data for name, data in gather_files(bundle, options).items()}
        files |= generated.files
        for name, mesh in generated.meshes.items():
            files[name] = format_named("mesh").write(mesh, context)
        for name, skeleton in generated.skeletons.items():
            files[name] = format_named("skeleton").write(skeleton, context)
        if generated.materials:
            from ogretool.formats.material_script.writer import write_materials

            script = generated.names.file("", ".material")
            files[script] = write_materials(generated.materials.values())
    for (kind, _), referenced in bundle.loaded.items():
        # OGRE's scenes and meshes only name the rest.
        if referenced and (target.embeds_assets or target.kind in ("level", kind)):
            lose_as_read(referenced.report, bundle.report)
    if target.module != "gltf":
        _lose_material_data(bundle)
    files |= context.side_files
    files.pop(file_name, None)
    return files | {file_name: main}


def _lose_material_data(bundle: Bundle[Any]) -> None:
    losses = Losses()
    for key in (key for material in bundle.generated.materials.values() for key in material.user_data):
        if not key.startswith(marks.PREFIX):
            losses.add("only glTF holds the user data of materials, which leaves out {}", "value", key)
    losses.report_to(bundle.report)


def check_memory(bundles: list[Bundle[Any]], job: str) -> None:
    """Refuse models that would not fit in memory while they are written or compared."""
    nodes = (node for each in bundles if each.kind == "scene" for node in each.root.nodes())
    check_scene_objects(sum(1 + len(node.objects) for node in nodes), bundles[0].path)
    meshes = [each.root for each in bundles if each.kind == "mesh"]
    meshes += [mesh for each in bundles for mesh in each.generated.meshes.values()]
    extents = [mesh.extent() for mesh in meshes]
    triangles, vertices = sum(each[0] for each in extents), sum(each[1] for each in extents)
    check_geometry(job, triangles, vertices, bundles[0].path, weights=sum(mesh.weight_count for mesh in meshes))
