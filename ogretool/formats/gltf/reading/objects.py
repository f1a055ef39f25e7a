"""The entity, light and camera of a glTF node, with all that our own extension says of them."""

from ogretool.core.limits import check_limit
from ogretool.formats.gltf.cameras import read_camera
from ogretool.formats.gltf.fields import read_extras, restore_fields
from ogretool.formats.gltf.lights import read_light
from ogretool.formats.gltf.reading.channels import Channels, Curve
from ogretool.formats.gltf.reading.deforming import Deformers
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.materials import Materials
from ogretool.formats.gltf.reading.meshes import Meshes
from ogretool.formats.gltf.reading.rigs import Rigs
from ogretool.formats.gltf.vocabulary import LIGHTS, OURS, Item
from ogretool.geometry.arrays import Array
from ogretool.model.scene import Camera, Entity, Light, Node, Plane, SceneObject, UserData

_USUAL_EXTRA = 128  # characters; a longer one counts as several


class Objects:
    def __init__(self, document: Document, clips: list[Channels], rigs: Rigs) -> None:
        self._document = document
        self._rigs = rigs
        self._moved = {document.all("nodes")[each.node].pointer for each in rigs.passengers if each.is_mesh}
        self._weight_curves: dict[str, list[tuple[Channels, Curve]]] = {}
        for clip in clips:
            for index, curve in clip.weights.items():
                self._weight_curves.setdefault(document.all("nodes")[index].pointer, []).append((clip, curve))
        self.morphed: set[str] = set()
        """The nodes whose tracks of weights were used."""
        self._materials = Materials(document)
        self._meshes = Meshes(document, self._materials)
        self._extras: dict[str, UserData] = {}
        self._extras_handed_out = 0

    def attach(self, node: Node, item: Item, helpers: list[Item], shear: Array | None) -> None:
        """Give a node its user data and objects: its own, and those of the helper nodes that hold one each."""
        node.user_data |= read_extras(item)
        found: list[tuple[int, SceneObject]] = []
        for carrier in (item, *helpers):
            ours = carrier.extension(OURS)
            things = {
                "entity": None
                if carrier.pointer in self._moved
                else self._entity(carrier, ours.child("entity"), shear),
                "light": self._light(carrier, ours.child("light")),
                "camera": self._camera(carrier, ours.child("camera")),
            }
            for thing, kept in ((thing, ours.child(slot)) for slot, thing in things.items() if thing):
                thing.user_data |= read_extras(kept, "user_data")
                extras = node.user_data if carrier is item else read_extras(carrier)
                for key in kept.texts("lent"):
                    extras.pop(key, None)
                if carrier is not item:  # what is left was added to the helper by another program
                    thing.user_data |= extras
                found.append((kept.integer("order", 0), thing))
        node.objects += [thing for _, thing in sorted(found, key=lambda pair: pair[0])]

    def attach_part(self, node: Node, item: Item, *, is_mesh: bool) -> None:
        """Give a new node the mesh of a glTF node, or else its light and camera."""
        ours = item.extension(OURS)
        node.user_data |= read_extras(item)
        if is_mesh:
            node.objects += filter(None, [self._entity(item, ours.child("entity"), None)])
        else:
            node.objects += filter(
                None, [self._light(item, ours.child("light")), self._camera(item, ours.child("camera"))]
            )

    def _shared_extras(self, item: Item) -> UserData:
        """A copy of the extras of a mesh, light or camera, for one of the nodes that share it."""
        if item.pointer not in self._extras:
            self._extras[item.pointer] = read_extras(item)
        extras = self._extras[item.pointer]
        self._extras_handed_out += sum(1 + len(f"{key}{value}") // _USUAL_EXTRA for key, value in extras.items())
        check_limit("objects", self._extras_handed_out, "items of shared user data", where=item.pointer)
        return dict(extras)

    def _entity(self, carrier: Item, kept: Item, shear: Array | None) -> Entity | Plane | None:
        holder = carrier if "mesh" in carrier else kept
        mesh = self._document.follow(holder, "mesh", "meshes") if "mesh" in holder else None
        if mesh is not None and "plane" in kept:
            return self._plane(kept.child("plane"), mesh)
        if mesh is None and not kept.text("mesh_file"):
            return None
        entity = Entity(carrier.text("name"), kept.text("mesh_file"))
        if mesh is not None:
            deformers = Deformers.of(
                carrier, mesh, self._rigs.bindings.get(carrier.pointer), self._weight_curves.get(carrier.pointer, [])
            )
            entity.mesh, entity.user_data = self._meshes.name_of(mesh, shear, deformers), self._shared_extras(mesh)
            if self._document.context.generated.meshes[entity.mesh].poses:
                self.morphed.add(carrier.pointer)
                entity.user_data.pop("targetNames", None)
        restore_fields(entity, kept)
        entity.material = self._material(kept) if "material" in kept else None
        for each in kept.children("submesh_materials"):
            entity.submesh_materials[each.integer("index")] = self._material(each)
        return entity

    def _plane(self, kept: Item, mesh: Item) -> Plane:
        plane = Plane()
        restore_fields(plane, kept)
        if plane.material:
            plane.material = self._meshes.first_material(mesh) or plane.material
        mesh.dismiss("primitives")  # they are the plane, for other programs
        return plane

    def _material(self, kept: Item) -> str:
        return self._materials.renamed(kept.text("material")) or kept.text("material")

    def _light(self, carrier: Item, kept: Item) -> Light | None:
        holder = carrier.extension(LIGHTS) or kept
        if "light" not in holder:
            return None
        item = self._document.follow(holder, "light", "lights")
        light = read_light(item, self._document.generator)
        light.name, light.user_data = item.name(carrier.text("name")), self._shared_extras(item)
        restore_fields(light, kept)
        return light

    def _camera(self, carrier: Item, kept: Item) -> Camera | None:
        if "camera" not in carrier:
            return None
        item = self._document.follow(carrier, "camera", "cameras")
        camera = read_camera(item)
        camera.name, camera.user_data = item.name(carrier.text("name")), self._shared_extras(item)
        restore_fields(camera, kept)
        return camera
