"""The objects on a node. A glTF node holds one mesh, one light and one camera; any more get child nodes."""

import math

from ogretool.core.marks import FILE_KEY
from ogretool.formats.common.json_items import Json
from ogretool.formats.gltf.cameras import read_camera, write_camera
from ogretool.formats.gltf.fields import differing_fields, write_extras
from ogretool.formats.gltf.lights import read_light, write_light
from ogretool.formats.gltf.vocabulary import LIGHTS, Item
from ogretool.formats.gltf.writing.animations import Animations
from ogretool.formats.gltf.writing.builder import Builder
from ogretool.formats.gltf.writing.meshes import Meshes
from ogretool.geometry.transform import ZERO, Vector
from ogretool.model.scene import (
    Camera,
    Entity,
    Light,
    Node,
    Plane,
    Scene,
    SceneObject,
    Unknown,
    kind_of,
)
from ogretool.model.scene.shapes import plane_mesh

_SLOTS: dict[type, str] = {Entity: "entity", Plane: "entity", Light: "light", Camera: "camera"}
_FARTHEST = 1e15


class Objects:
    def __init__(self, builder: Builder, meshes: Meshes, animations: Animations, scene: Scene) -> None:
        self._builder = builder
        self._meshes = meshes
        self._animations = animations
        self._scene = scene
        self._spread: tuple[Vector, float] | None = None

    def attach(self, node: Node, index: int, position: Vector) -> None:
        """Put a node's objects, and all user data, on its glTF node."""
        item = self._builder.lists["nodes"][index]
        taken: set[str] = set()
        self._write_user_data(node, item)
        for order, thing in enumerate(node.objects):
            slot = _SLOTS.get(type(thing))
            if slot is None:
                self._builder.losses.add("glTF cannot hold {}", _kind_in_words(thing), thing.name)
                continue
            carrier, carrier_index = item, index
            rig = self._meshes.rig_of(thing) if isinstance(thing, Entity) else None
            # Importers take the node above the joints for the armature, and want the mesh beside them.
            if slot in taken or rig:
                carrier = {"name": thing.name}
                self._builder.keep(carrier, {"role": "object"})
                carrier_index = self._builder.add("nodes", carrier)
                item.setdefault("children", []).append(carrier_index)
            taken.add(slot)
            kept = self._write(thing, carrier, position)
            if rig:
                skin = rig.place(item, self._animations)
                if "mesh" in carrier or "mesh" in kept:
                    (carrier if "mesh" in carrier else kept)["skin"] = skin
            if isinstance(thing, Entity) and (morphs := self._meshes.morphs_of(thing)):
                morphs.animate(carrier_index if "mesh" in carrier else None, self._animations)
            if len(node.objects) > 1:
                kept["order"] = order
            if thing.user_data:
                kept["user_data"] = write_extras(thing.user_data)
                self._lend_extras(carrier, kept)
            if kept:
                self._builder.keep(carrier, {slot: kept})

    def _write_user_data(self, node: Node, item: Json) -> None:
        if not node.user_data:
            return
        from ogretool.model.level.data import KEY_PREFIX

        own = {key: value for key, value in node.user_data.items() if not key.startswith(KEY_PREFIX)}
        context, side_file = self._builder.context, str(own.get(FILE_KEY))
        if side_file in context.files:
            context.side_files[side_file] = context.files[side_file]
        if own:
            item["extras"] = write_extras(own)
        if len(own) < len(node.user_data):  # those keys name files that do not go with a glTF
            sentence = "the glTF leaves out the brushes and level data of {}; --editable keeps them"
            self._builder.losses.add(sentence, "node", node.name)

    def _lend_extras(self, carrier: Json, kept: Json) -> None:
        """An object's user data is also among its node's extras, where other programs look for it."""
        extras = carrier.setdefault("extras", {})
        kept["lent"] = [key for key in kept["user_data"] if key not in extras]
        extras.update((key, kept["user_data"][key]) for key in kept["lent"])

    def _write(self, thing: SceneObject, carrier: Json, position: Vector) -> Json:
        """Returns what only our extension can say of the object."""
        if isinstance(thing, Entity):
            return self._write_entity(thing, carrier)
        if isinstance(thing, Light):
            return self._write_light(thing, carrier, position)
        if isinstance(thing, Camera):
            camera = write_camera(thing)
            carrier["camera"] = self._builder.add("cameras", camera)
            return differing_fields(thing, read_camera(Item(camera)))
        assert isinstance(thing, Plane)
        self._write_entity(Entity(thing.name, plane_mesh(thing)), carrier)
        return {"plane": differing_fields(thing, Plane())}

    def _write_entity(self, entity: Entity, carrier: Json) -> Json:
        kept = differing_fields(entity, Entity(carrier.get("name", "")))
        if entity.material is not None:
            kept["material"] = entity.material
        if entity.submesh_materials:
            kept["submesh_materials"] = [{"index": i, "material": m} for i, m in entity.submesh_materials.items()]
        index = self._meshes.index_of(entity)
        if index is None:
            kept["mesh_file"] = entity.mesh if isinstance(entity.mesh, str) else ""
        else:
            (carrier if entity.visible else kept)["mesh"] = index
        return kept

    def _write_light(self, light: Light, carrier: Json, position: Vector) -> Json:
        if light.type == "rect":
            self._builder.losses.add("glTF has no area lights: a point light stands in for {}", "light", light.name)
        written = write_light(light, self._distance_to_entities(position))
        kept = differing_fields(light, read_light(Item(written)))
        index = self._builder.add("lights", written)
        self._builder.extensions |= {LIGHTS, *written.get("extensions", ())}
        if light.visible:
            self._builder.extend(carrier, LIGHTS, {"light": index})
        else:
            kept["light"] = index
        return kept

    def _distance_to_entities(self, position: Vector) -> float:
        """The root mean square, which stands for how far a light is from what it shines on."""
        if self._spread is None:
            places = [world.position for node, world in self._scene.placed_nodes() if _is_drawn(node)] or [ZERO]
            x, y, z = (sum(axis) / len(places) for axis in zip(*places, strict=True))
            self._spread = (x, y, z), math.hypot(*(math.dist(p, (x, y, z)) for p in places)) / math.sqrt(len(places))
        centre, spread = self._spread
        distance = math.hypot(math.dist(position, centre), spread)
        return distance if 0 < distance < _FARTHEST else 1.0


def _kind_in_words(thing: SceneObject) -> str:
    return "unknown object" if isinstance(thing, Unknown) else kind_of(thing)


def _is_drawn(node: Node) -> bool:
    return any(isinstance(thing, Entity | Plane) for thing in node.objects)
