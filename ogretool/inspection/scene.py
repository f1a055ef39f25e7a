"""A scene as plain data: what it holds, and its tree."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from ogretool.core.findings import LOSS
from ogretool.core.limits import check_limit
from ogretool.core.losses import unread_findings
from ogretool.formats.common.numbers import short_float
from ogretool.model import scene as model
from ogretool.model.material import BUILT_IN_MATERIALS
from ogretool.model.scene import Node, Scene, SceneObject, kind_of
from ogretool.operations.submesh_materials import mesh_at_hand
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton

Data = dict[str, Any]

_COUNTED = {
    "entities": model.Entity,
    "lights": model.Light,
    "cameras": model.Camera,
    "billboard_sets": model.BillboardSet,
}
_ALSO_COUNTED = {
    "planes": model.Plane,
    "particle_systems": model.ParticleSystem,
    "manual_objects": model.ManualGeometry,
}


def scene_summary(bundle: Bundle[Scene], limit: int | None = None) -> Data:
    """`limit` bounds each list. The counts are always whole."""
    scene = bundle.root
    kinds = Counter(type(thing) for node in scene.nodes() for thing in node.objects)
    meshes = _meshes(bundle)
    warnings = [each for each in bundle.report.findings if each.severity != "note"]
    unread = unread_findings((each for each in bundle.report.unread if each.matters), LOSS, "warning", "{}")
    lists = {
        "meshes": meshes,
        "lights": [_object(light) | {"node": node.name} for node, light in scene.objects(model.Light)],
        "cameras": [_object(camera) | {"node": node.name} for node, camera in scene.objects(model.Camera)],
        "animations": [_animation(each) | {"node": node.name} for node in scene.nodes() for each in node.animations],
        "clips": _clips(bundle),
        "materials": _tally(_materials(scene)),
        "user_data_keys": _tally(_user_data_keys(scene)),
        "extension_elements": _tally(_extension_tags(scene)),
    }
    return {
        "producer": scene.producer,
        "counts": scene_counts(scene),
        "other_counts": {name: kinds[kind] for name, kind in _ALSO_COUNTED.items()},
        "triangles": sum(mesh["instances"] * (mesh["triangles"] or 0) for mesh in meshes),
        "meshes_not_at_hand": sum(mesh["triangles"] is None for mesh in meshes),
        "node_bounds": _node_bounds(scene),
        "environment": _environment(scene),
        "externals": scene.external_files,
        "resource_locations": scene.resource_locations,
        **{name: rows[:limit] for name, rows in lists.items()},
        "left_out": {name: len(rows) - len(rows[:limit]) for name, rows in lists.items()},
        "findings": dict(Counter(each.rule for each in warnings if not each.rule.startswith("convert/"))),
        "losses": [each.message for each in warnings if each.rule.startswith("convert/")]
        + [each.message for each in unread],
    }


def scene_counts(scene: Scene) -> dict[str, int]:
    nodes = list(scene.nodes())
    kinds = Counter(type(thing) for node in nodes for thing in node.objects)
    return {
        "nodes": len(nodes) - 1,
        **{name: kinds[kind] for name, kind in _COUNTED.items()},
        "animations": sum(len(node.animations) for node in nodes),
        "unknown": kinds[model.Unknown],
    }


def scene_tree(bundle: Bundle[Scene], depth: int | None = None, limit: int | None = None) -> Data:
    """The nodes depth first, as a flat list: the root, then at most `limit` more. `parent` is an index into it."""
    scene, materials = bundle.root, _SubmeshMaterials(bundle)
    rows: list[Data] = []
    pending: list[tuple[Node, int | None, int]] = [(scene.root, None, 0)]
    while pending and (limit is None or len(rows) <= limit):
        node, parent, level = pending.pop()
        if depth is None or level < depth:
            pending.extend((child, len(rows), level + 1) for child in reversed(node.children))
        rows.append(_node(node, parent, level))
        for thing, data in zip(node.objects, rows[-1]["objects"], strict=True):
            if isinstance(thing, model.Entity):
                data["submeshes"] = materials.of(thing)
    counts = scene_counts(scene)
    return {"producer": scene.producer, "counts": counts, "nodes": rows, "left_out": counts["nodes"] + 1 - len(rows)}


class _SubmeshMaterials:
    """What each submesh is drawn with, which setting chose that, and where a script defines it."""

    def __init__(self, bundle: Bundle[Scene]) -> None:
        self._bundle = bundle
        self._definition = cache(self._find_definition)
        self._meshes: dict[str | Mesh, Mesh | None] = {}
        self._count = 0

    def of(self, entity: model.Entity) -> list[Data]:
        """Without the mesh, only the submeshes that the scene names are known."""
        if entity.mesh not in self._meshes:
            self._meshes[entity.mesh] = mesh_at_hand(self._bundle, entity)
        mesh = self._meshes[entity.mesh]
        own = dict(enumerate(each.material for each in mesh.submeshes)) if mesh else entity.submesh_materials
        self._count += len(own)
        check_limit("objects", self._count, "submeshes of entities")
        return [self._row(entity, index, entity.material_of(index, name)) for index, name in own.items()]

    def _row(self, entity: model.Entity, index: int, name: str) -> Data:
        origin = "subentity" if entity.submesh_materials.get(index) else "entity" if entity.material else "mesh"
        return {"index": index, "material": name, "from": origin, "defined_in": self._definition(name)}

    def _find_definition(self, name: str) -> str | None:
        material = self._bundle.material(name)
        if material is None:
            return "OGRE" if name in BUILT_IN_MATERIALS else None
        return f"{material.path}:{material.line}" if material.path else self._bundle.path


def _node(node: Node, parent: int | None, depth: int) -> Data:
    return {
        "name": node.name,
        "parent": parent,
        "depth": depth,
        "children": len(node.children),
        "line": node.line,
        "position": _short(node.position),
        "rotation": _short(node.rotation),
        "scale": _short(node.scale),
        "look_target": node.look_target and (node.look_target.node or _short(node.look_target.position)),
        "track_target": node.track_target and node.track_target.node,
        "objects": [_object(thing) for thing in node.objects],
        "animations": [_animation(each) for each in node.animations],
        "user_data": _user_data(node.user_data),
        "extension_elements": [child.tag for child in node.extension.children] if node.extension else [],
    }


def _object(thing: SceneObject) -> Data:
    data = {"kind": kind_of(thing), "name": thing.name, **_details(thing)}
    return data | {"user_data": _user_data(thing.user_data)}


def _details(thing: SceneObject) -> Data:
    match thing:
        case model.Entity():
            materials = {str(index): name for index, name in thing.submesh_materials.items()}
            return {"mesh": _mesh_name(thing), **_fields(thing, "material", "visible"), "submesh_materials": materials}
        case model.Light():
            cone = _degrees(thing.outer_angle) if thing.type == "spot" else None
            fields = _fields(thing, "type", "diffuse", "power", "range", "cast_shadows", "visible")
            return fields | {"cone_degrees": cone}
        case model.Camera():
            return _fields(thing, "projection", "near", "far") | {"fov_degrees": _degrees(thing.fov_y)}
        case model.BillboardSet():
            return {"material": thing.material, "billboards": len(thing.billboards)}
        case model.ManualGeometry():
            return {"sections": len(thing.mesh.submeshes)}
        case model.Plane():
            return _fields(thing, "material", "width", "height")
        case model.ParticleSystem():
            return {"template": thing.template}
    return {"type": thing.type} if isinstance(thing, model.Unknown) else {}


def _clips(bundle: Bundle[Scene]) -> list[Data]:
    """What the skeletons and meshes that the file itself holds can play, as those of a glTF."""
    made = bundle.generated
    owners: dict[str, Mapping[str, Mesh | Skeleton]] = {"bones": made.skeletons, "vertices": made.meshes}
    return [
        {"name": clip.name, "moves": moves, "owner": name, "length": short_float(clip.length)}
        for moves, assets in owners.items()
        for name, asset in assets.items()
        for clip in asset.animations
    ]


def _animation(animation: model.Animation) -> Data:
    return _fields(animation, "name", "length", "interpolation", "loop") | {"keyframes": len(animation.keyframes)}


def _environment(scene: Scene) -> Data:
    return {
        **_fields(scene, "ambient", "background"),
        "fog": scene.fog and _fields(scene.fog, "mode", "colour", "density", "start", "end"),
        "skies": [{"kind": kind_of(sky), **_fields(sky, "material", "active")} for sky in scene.skies],
    }


def _meshes(bundle: Bundle[Scene]) -> list[Data]:
    """Each mesh with its uses, the most used first. One that is not at hand has no triangle count."""
    users: dict[str | int, list[model.Entity]] = {}
    for _, entity in bundle.root.objects(model.Entity):
        users.setdefault(entity.mesh if isinstance(entity.mesh, str) else id(entity.mesh), []).append(entity)
    return [
        {"name": _mesh_name(group[0]), "instances": len(group), "triangles": _triangles(bundle, group[0])}
        for group in sorted(users.values(), key=len, reverse=True)
    ]


def _mesh_name(entity: model.Entity) -> str | None:
    return entity.mesh if isinstance(entity.mesh, str) else None


def _triangles(bundle: Bundle[Scene], entity: model.Entity) -> int | None:
    mesh = mesh_at_hand(bundle, entity)
    return None if mesh is None else mesh.triangles_drawn


def _materials(scene: Scene) -> Counter[str]:
    """Those that the scene names itself. The meshes name more."""
    names = Counter(sky.material for sky in scene.skies)
    for _, thing in scene.objects(SceneObject):
        if isinstance(thing, model.Entity) and (thing.material or thing.submesh_materials):
            names.update(dict.fromkeys(filter(None, (thing.material, *thing.submesh_materials.values())), 1))
        elif isinstance(thing, model.Plane | model.BillboardSet):
            names[thing.material] += 1
    return names


def _owners(scene: Scene) -> list[Node | SceneObject]:
    return [*scene.nodes(), *(thing for _, thing in scene.objects(SceneObject))]


def _user_data_keys(scene: Scene) -> Counter[str]:
    return Counter(key for owner in _owners(scene) for key in owner.user_data)


def _extension_tags(scene: Scene) -> Counter[str]:
    extensions = filter(None, (scene.extension, *(owner.extension for owner in _owners(scene))))
    tags: Counter[str] = Counter()
    for child in (child for extension in extensions for child in extension.children):
        tags.update(each.tag for each in (child.children if child.tag in ("environment", "nodes") else [child]))
    return tags


def _tally(counts: Counter[str]) -> list[Data]:
    return [{"name": name, "uses": count} for name, count in counts.most_common()]


def _node_bounds(scene: Scene) -> Data | None:
    """The box around the world positions of the nodes, the root not counted."""
    axes = list(zip(*(world.position for node, world in scene.placed_nodes() if node is not scene.root), strict=True))
    return {"min": _short(tuple(map(min, axes))), "max": _short(tuple(map(max, axes)))} if axes else None


def _fields(owner: object, *names: str) -> Data:
    return {name: _short(getattr(owner, name)) for name in names}


def _user_data(values: model.UserData) -> Data:
    return {key: _short(value) for key, value in values.items()}


def _degrees(radians: float) -> float:
    return round(math.degrees(radians), 4)


def _short(value: object) -> Any:
    if isinstance(value, tuple):
        return [short_float(each) for each in value]
    return short_float(value) if isinstance(value, float) else value
