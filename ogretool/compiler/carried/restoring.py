"""Gives the draft all that the level had, as the scene now stands. An entity's keys change only with its node."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.compiler.carried.solids import add_fogs, add_solids, carried_solids
from ogretool.compiler.carried.source import Placement, Source, Staleness, follows, reach_of
from ogretool.compiler.carried.surfaces import edited_hulls, meshes_of, shown_faces, unshown_faces
from ogretool.compiler.draft import WORLD, Draft
from ogretool.compiler.engine_limits import check_entity, check_within_world
from ogretool.compiler.entities.keys import KeyChanges, Pairs, entity_of, keys_of, with_key, with_origin
from ogretool.compiler.faces.records import FaceSet, mark_fog
from ogretool.compiler.roles import Role, flags_in
from ogretool.formats.level_data import read_level_data
from ogretool.geometry.arrays import Array
from ogretool.geometry.transform import ZERO, Transform, Vector, y_up_to_z_up
from ogretool.model.level import LevelEntity, data as keys
from ogretool.model.level.data import DATA_KEY, CarriedNode
from ogretool.model.scene import Entity, Light, Node, Plane, Scene
from ogretool.resources.bundle import Bundle


class Restored(NamedTuple):
    rest: Bundle[Scene]
    """What is left of the scene for the other stages."""
    moved: list[LevelEntity]
    """The earlier level's point entities that stand somewhere else now."""


def restore(bundle: Bundle[Scene], draft: Draft, changes: KeyChanges, light: str) -> Restored:
    """Add what the scene carries to the draft. `light` is the mode in which it will be lit."""
    scene = bundle.root
    if not any(keys.DATA_KEY in node.user_data for node in scene.nodes()):
        return Restored(bundle, [])
    restorer = _Restorer(bundle, draft, changes)
    with_geometry = _nodes_above_geometry(scene)
    rest = {id(node): restorer.take(node, world, id(node) in with_geometry) for node, world in scene.placed_nodes()}
    for node in rest.values():
        node.children = [rest[id(child)] for child in node.children]
    restorer.finish(light)
    return Restored(bundle.with_root(replace(scene, root=rest[id(scene.root)]), "scene"), restorer.entities.moved)


def _nodes_above_geometry(scene: Scene) -> set[int]:
    found: set[int] = set()
    for node in reversed(list(scene.nodes())):
        if any(isinstance(each, Entity | Plane) for each in node.objects) or any(
            id(each) in found for each in node.children
        ):
            found.add(id(node))
    return found


class _Faces(NamedTuple):
    """Faces that wait for the fogs, which may come with a later node."""

    faces: FaceSet
    opaque: Array
    model: int
    origin: Vector
    source: Source
    keep_their_fog: bool


class _Restorer:
    def __init__(self, bundle: Bundle[Scene], draft: Draft, changes: KeyChanges) -> None:
        self._bundle = bundle
        self._draft = draft
        self._stale = Staleness()
        self.entities = CarriedEntities(draft, changes, self._stale)
        self._sources: dict[str, Source | None] = {}
        self._taken: set[tuple[str, str]] = set()
        self._faces: list[_Faces] = []
        self._added_lights: list[str] = []
        self._world: Transform | None = None

    def take(self, node: Node, world: Transform, has_geometry: bool) -> Node:
        """Restore one node, and return a copy with what is left of it."""
        source, carried = self._carried(node)
        classname = LevelEntity(keys_of(node.user_data)).classname.lower()
        if classname != "light":
            self._added_lights += [node.name for each in node.objects if isinstance(each, Light)]
        rest = replace(node, user_data={}, objects=list(node.objects))
        is_point = classname not in ("", "worldspawn") and not has_geometry
        if source and carried and carried.kind != "entity":
            self._take_model(node, world, source, carried, rest)
        elif not (is_point and self.entities.take_point(node, world, carried.shadowed_keys if carried else [])):
            rest.user_data = node.user_data
        return rest

    def finish(self, light: str) -> None:
        for faces, opaque, model, origin, owner, keep_their_fog in self._faces:
            if keep_their_fog:
                faces.faces["fog"] = [owner.fog_numbers.get(fog, -1) for fog in faces.faces["fog"].tolist()]
            else:
                mark_fog(faces, self._draft.fog_boxes, np.array(origin))
            self._draft.add_faces(faces, opaque=opaque, model=model)
        for data in (source.data for source in self._sources.values() if source):
            self._draft.carried_materials |= {
                data.shaders[each.shader].name: name for name, each in data.materials.items()
            }
        self._note_what_has_no_effect(light)
        self._stale.report_to(self._bundle.report)

    def _note_what_has_no_effect(self, light: str) -> None:
        for file, source in self._sources.items():
            for name, carried in source.data.nodes.items() if source else ():
                if (file, name) not in self._taken and carried.mesh_digest and light != "full":
                    self._stale.note("no longer in the scene, though a shadow may remain in the lightmaps", name)
        if self._draft.grid and light != "full":
            for name in self._added_lights + self.entities.new_lights if light != "add" else ():
                self._stale.note(
                    "a new light changes nothing, because the level keeps its baked light; see --light add", name
                )
            for name in self.entities.changed_lights:
                self._stale.note(
                    "a moved light changes nothing, because the level keeps its baked light; see --light full", name
                )
        # The material of the level's own sky is named after its shader.
        for sky in self._bundle.root.skies if self._world else ():
            if not any(f"/{name.lower()}" in sky.material.lower() for name, _, _ in self._draft.shaders):
                self._stale.note("a new sky changes nothing, because the level keeps its own", sky.material)

    def _carried(self, node: Node) -> tuple[Source | None, CarriedNode | None]:
        if keys.DATA_KEY not in node.user_data:
            return None, None
        file, key = str(node.user_data[keys.DATA_KEY]), str(node.user_data.get(keys.NODE_KEY, node.name))
        if file not in self._sources:
            data = self._bundle.generated.level_data.get(file)
            if data is None and (raw := self._bundle.file(file)) is not None:
                data = read_level_data(raw, file)
            self._sources[file] = Source(data, self._draft, self._bundle.file, self._stale) if data else None
        source = self._sources[file]
        if source is None:
            self._stale.note("this file is missing, so brushes, shaders and light are made anew from the meshes", file)
        elif key not in source.data.nodes:
            self._stale.note(f"{file} has no such entry, so the meshes are compiled like any others", node.name)
        self._taken.add((file, key))
        return source, source.data.nodes.get(key) if source else None

    def _take_model(self, node: Node, world: Transform, source: Source, carried: CarriedNode, rest: Node) -> None:
        stated = LevelEntity(keys_of(node.user_data))
        model = WORLD if carried.kind == "world" else self._draft.add_model()
        # A model that its entity places keeps its own coordinates, and so its pivot.
        has_origin = model != WORLD and bool(stated.get("origin"))
        origin = y_up_to_z_up(world.position) if has_origin else ZERO
        placement = Placement(world._replace(position=ZERO) if has_origin else world)
        pairs = with_origin(stated.pairs, origin) if has_origin else stated.pairs
        is_in_place = pairs is stated.pairs and placement.is_identity
        if not is_in_place:
            check_within_world(reach_of(carried, world), node.place)
        has_moved = model != WORLD and not is_in_place
        rest.user_data = flags_in(node.user_data)
        if Role().with_flags(node.user_data) != Role():
            self._stale.note("solid and clip hold only for added geometry; edit the collision mesh instead", node.name)
        if model == WORLD:
            self._take_world(node, source, [*carried.shadowed_keys, *pairs], placement)
        else:
            self._draft.carried_models[id(rest)] = (model, origin)
            self.entities.take_model(node, [*carried.shadowed_keys, *pairs], model)
            if carried.mesh_digest and has_moved and not follows(world, self._world, stated.vector("origin")):
                self._stale.note("moved, but still with the light that was baked at the old place", node.name)

        meshes = meshes_of(node, carried, source, self._bundle)
        rest.objects = meshes.others
        hulls = edited_hulls(node, carried, source, self._bundle)
        solids = carried_solids(source, carried, hulls, placement)
        keeps_fog = not (has_moved or source.data.is_unlit or (hulls and carried.fogs))
        # Once a wall may be gone from the mesh, the brush behind it must not hide anything.
        numbers = add_solids(self._draft, solids, model, may_hide=meshes.is_intact)
        source.fog_numbers |= add_fogs(self._draft, carried, solids, numbers, placement)
        hidden, opaque = unshown_faces(source, carried, placement)
        self._faces.append(_Faces(hidden, opaque, model, origin, source, keeps_fog))
        for each in meshes.shown:
            faces, opaque = shown_faces(source, each, placement), source.blocks_sight(np.array(each.material.shader))
            self._faces.append(_Faces(faces, opaque, model, origin, source, each.carried is not None and keeps_fog))

    def _take_world(self, node: Node, source: Source, pairs: list[tuple[str, str]], placement: Placement) -> None:
        is_first = self._world is None
        if is_first:
            self._world = placement.transform
            self.entities.take_world(node, pairs)
        if is_first and placement.is_identity:
            self._draft.grid = source.data.light_grid if len(source.data.light_grid.points) else None
        else:
            self._stale.note("the light grid does not fit the new place, so players there are lit otherwise", node.name)


class CarriedEntities:
    def __init__(self, draft: Draft, changes: KeyChanges, stale: Staleness) -> None:
        self._draft, self._changes, self._stale = draft, changes, stale
        self.moved: list[LevelEntity] = []
        self.changed_lights: list[str] = []
        self.new_lights: list[str] = []

    def take_point(self, node: Node, world: Transform, shadowed: Pairs) -> bool:
        """False for an entity that was added to the scene: one whose keys do not tell of a place in the level."""
        stated = LevelEntity(keys_of(node.user_data))
        if any(isinstance(each, Light) and each.type == "spot" for each in node.objects):
            # The node faces the light's target, which no angle says.
            entity = LevelEntity(with_origin(stated.pairs, y_up_to_z_up(world.position)))
        else:
            entity = entity_of(node.user_data, world)
        is_changed = entity.pairs != stated.pairs
        is_new = is_changed and not stated.get("origin") and DATA_KEY not in node.user_data and stated.model is None
        if is_changed and stated.classname.lower() == "light":
            (self.new_lights if is_new else self.changed_lights).append(node.name)
        if is_new:
            return False
        if stated.model is not None:
            self._stale.note("left out, since the level data has no such brush model", node.name)
            return True
        entity.pairs = [*shadowed, *entity.pairs]
        if entity.get("origin") != stated.get("origin"):
            check_within_world(float(np.abs(world.position).max()), node.place)
            self.moved.append(entity)
        self._draft.entities.append(self._checked(node, entity))
        return True

    def take_model(self, node: Node, pairs: Pairs, model: int) -> None:
        entity = LevelEntity(with_key(pairs, "model", f"*{model}"))
        if entity.classname:
            self._draft.entities.append(self._checked(node, entity))
        if entity.classname in ("", "func_group") and "model" in node.user_data:
            self._stale.note("not in the game without a class that shows a brush model, such as func_static", node.name)

    def take_world(self, node: Node, pairs: Pairs) -> None:
        self._draft.entities[0] = self._checked(node, LevelEntity(with_key(pairs, "classname", "worldspawn")))

    def _checked(self, node: Node, entity: LevelEntity) -> LevelEntity:
        self._changes.compare(node, node.user_data, entity)
        check_entity(entity, node, is_new=False)
        return entity
