"""The triangles that no brush has, as models beside the `.map`."""

import numpy as np

from ogretool.core.losses import Losses
from ogretool.geometry.arrays import Array
from ogretool.model.level import Level, LevelEntity
from ogretool.resources.bundle import Bundle

_LIGHTMAPPED = ("spawnflags", "4")


def with_baked_models(
    bundle: Bundle[Level], entities: list[LevelEntity], triangles: Array, faces: Array, models: Array, losses: Losses
) -> list[LevelEntity]:
    """`faces` and `models` are those of each triangle. The files go among the bundle's generated ones."""
    placed = [each for each in entities if each.classname.lower() == "misc_model" and each.get("model")]
    # The first compiler left these in the level, and they bring their triangles with them.
    if not len(triangles) or (placed and all(bundle.resources.open_path(each.get("model")) for each in placed)):
        return entities
    for each in placed:
        losses.add("a file of the level's own triangles stands in for {}", "misc_model", each.get("model"))
    entities = [each for each in entities if each not in placed]
    holders = {0: LevelEntity([])} | {each.model: each for each in entities if each.model and each.get("targetname")}
    has_lightmap = bundle.root.faces["lightmap"][faces] >= 0
    for group in np.flatnonzero(np.bincount(2 * models + has_lightmap)).tolist():
        model, is_lightmapped = divmod(group, 2)
        rows = np.flatnonzero((models == model) & (has_lightmap == is_lightmapped))
        if model not in holders:
            losses.add("left out {} of models on an entity without a targetname", "triangle", count=len(rows))
            continue
        label = (f"model{model}" if model else "models") + "_lightmapped" * is_lightmapped
        file, holder = _add_file(bundle, label, triangles[rows], faces[rows]), holders[model]
        # Without an origin it cannot stand in the void, which would be a leak.
        keys = {"model": f"maps/{file}", "origin": holder.get("origin"), "target": holder.get("targetname")}
        pairs = [("classname", "misc_model"), *(pair for pair in keys.items() if pair[1])]
        entities.append(LevelEntity(pairs + [_LIGHTMAPPED] * is_lightmapped))
        bundle.report.figures["model_triangles"] = int(bundle.report.figures.get("model_triangles", 0)) + len(rows)
    return entities


def _add_file(bundle: Bundle[Level], label: str, triangles: Array, faces: Array) -> str:
    from ogretool.formats.quake_models.ase_writer import write_ase

    level, name = bundle.root, bundle.generated.names.file(label, ".ase")
    shaders, names = np.unique(level.shader_names, return_inverse=True)
    names = names[level.faces["shader"][faces]]
    surfaces = {str(shaders[each]): triangles[names == each, ::-1] for each in np.unique(names).tolist()}
    bundle.generated.files[name] = write_ase(level.vertices, surfaces)
    return name
