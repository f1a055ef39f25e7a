"""The nodes of a level's entities and models: keys as user data, meshes, and what travels in the level data."""

import math
import re
from dataclasses import replace

import numpy as np

from ogretool.converters.level_to_scene.collision import CollisionMaker
from ogretool.converters.level_to_scene.materials import MaterialMaker
from ogretool.converters.level_to_scene.surfaces import NOT_DRAWN, build_mesh, plan_faces
from ogretool.core.limits import check_limit
from ogretool.geometry.arrays import Array, expand_ranges, starts_of
from ogretool.geometry.transform import FORWARD, Quaternion, Vector, float32, rotation_between, z_up_to_y_up
from ogretool.model.level import Level, LevelEntity, data as keys, quake_number, record_name
from ogretool.model.level.data import (
    CARRIED_BRUSH,
    CARRIED_SIDE,
    CARRIED_VERTEX,
    KEY_PREFIX,
    CarriedFog,
    CarriedGrid,
    CarriedNode,
    CarriedShader,
    LevelData,
    shape_digest,
)
from ogretool.model.level.facing import entity_angles, rotation_of_angles
from ogretool.model.level.light import DEFAULT_INTENSITY, PHOTONS, SPOT_BLUR, SPOT_RADIUS, clipped_light
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.records import Contents, FaceType, Surface
from ogretool.model.mesh import Mesh
from ogretool.model.scene import Entity, Light, Node, UserData
from ogretool.resources.bundle import Bundle

_FULL_BRIGHTNESS = 64


class NodeMaker:
    """Makes the node of each entity, and the meshes and carried data of each model once."""

    def __init__(self, bundle: Bundle[Level], materials: MaterialMaker, patch_error: float) -> None:
        self._level = bundle.root
        self._generated = bundle.generated
        self._materials = materials
        self._patch_error = patch_error
        self._collision = CollisionMaker(bundle)
        self._structural = structural_brushes(self._level)
        self._carried: dict[str, CarriedNode] = {}
        self._models: dict[int, tuple[str | None, dict[str, str]]] = {}
        self.plan = plan_faces(bundle, materials)
        self.data_file = bundle.generated.names.file("", ".level.json")
        self.triangles = 0

    def make_all(self) -> list[Node]:
        entities = self._level.entities
        targets = {entity.get("targetname"): entity.vector("origin") for entity in reversed(entities)}
        targets.pop("", None)
        nodes = []
        for number, entity in enumerate(entities):
            node, shadowed = entity_node(entity, node_name(entity, number), targets)
            model = 0 if number == 0 and entity.is_world else entity.model or None
            if model is not None and model < len(self._level.models):
                self._attach_model(node, model)
            if shadowed:
                own = self._carried.get(str(node.user_data.get(keys.NODE_KEY)), CarriedNode())
                self._carried[node.name] = replace(own, shadowed_keys=shadowed)
                node.user_data |= {keys.DATA_KEY: self.data_file, keys.NODE_KEY: node.name}
            nodes.append(node)
        for model in range(len(self._level.models)):
            if model not in self._models:
                nodes.append(Node(f"model_{model}" if model else "worldspawn"))
                self._attach_model(nodes[-1], model)
        return nodes

    def level_data(self) -> LevelData:
        level = self._level
        on_faces = np.bincount(level.faces["shader"], minlength=len(level.shaders)).tolist()
        rows = zip(level.shader_names, level.shaders.tolist(), on_faces, strict=True)
        shaders = [
            CarriedShader(name, surface, contents, uses > 0 and self._blocks_sight(name, surface, contents))
            for name, (_, surface, contents), uses in rows
        ]
        low, high = (tuple(np.nan_to_num(level.models[corner][0]).tolist()) for corner in ("min", "max"))
        grid = CarriedGrid(low, high, level.light_grid)
        return LevelData(shaders, self.plan.materials, self.plan.atlases.images, grid, self._carried)

    def _blocks_sight(self, name: str, surface: int, contents: int) -> bool:
        is_seen_through = surface & Surface.NODRAW or contents & (Contents.TRANSLUCENT | Contents.FOG)
        return not is_seen_through and self._materials.shader(name, 0).blocks_sight

    def _attach_model(self, node: Node, model: int) -> None:
        if model not in self._models:
            self._models[model] = self._convert_model(model, node.name)
        mesh, user_data = self._models[model]
        node.user_data |= user_data
        if mesh:
            node.objects.append(Entity(node.name, mesh))

    def _convert_model(self, model: int, name: str) -> tuple[str | None, dict[str, str]]:
        """The name of its visible mesh, and the user data of a node that has it."""
        level, plan = self._level, self.plan
        record = level.models[model]
        faces = np.arange(record["face_count"]) + record["first_face"]
        brushes = np.arange(record["brush_count"]) + record["first_brush"]
        label = name if model else "world"
        carried = self._carried[name] = CarriedNode("model" if model else "world")
        user_data = {keys.DATA_KEY: self.data_file, keys.NODE_KEY: name}

        is_drawn = plan.look_of_face[faces] != NOT_DRAWN
        triangles = level_triangles(level, faces[is_drawn], self._patch_error)
        self.triangles += len(triangles.indices)
        check_limit("triangles", self.triangles, "triangles")
        mesh_name = None
        if len(triangles.indices):
            mesh, vertices, owners = build_mesh(
                triangles, plan.look_of_face, plan.page_of_face, plan.looks, plan.atlases
            )
            carry_mesh_vertices(carried, vertices, level.faces["fog"][owners])
            mesh_name, carried.mesh_digest = self._add_mesh(label, mesh), shape_digest(mesh)
        if hulls := self._collision.hulls(brushes):
            user_data[keys.COLLISION_MESH_KEY] = self._add_mesh(f"{label}_collision", hulls)
            carried.collision_digest = shape_digest(hulls)
        if curves := self._collision.curves(faces):
            user_data[keys.CURVES_MESH_KEY] = self._add_mesh(f"{label}_curves", curves)

        types = level.faces["type"][faces]
        carry_faces(carried, level, faces[(~is_drawn & (types <= FaceType.FLARE)) | (types == FaceType.PATCH)])
        carry_brushes(carried, level, brushes, self._structural)
        if model == 0:
            carry_fogs(carried, level, brushes)
        return mesh_name, user_data

    def _add_mesh(self, label: str, mesh: Mesh) -> str:
        name = self._generated.names.file(label, ".mesh")
        self._generated.meshes[name] = mesh
        return name


def entity_node(entity: LevelEntity, name: str, targets: dict[str, Vector]) -> tuple[Node, list[tuple[str, str]]]:
    """The node, and the entity's pairs that its user data cannot hold."""
    user_data: UserData = {key: value for key, value in entity.pairs if not key.startswith(KEY_PREFIX)}
    last = {key: number for number, (key, _) in enumerate(entity.pairs)}
    shadowed = [pair for number, pair in enumerate(entity.pairs) if pair[0] not in user_data or last[pair[0]] != number]
    node = Node(name, user_data=user_data)
    if entity.is_world:
        return node, shadowed
    node.position = _scene_point(entity.vector("origin"))
    if entity.model is None:
        # On a brush model the angles are a direction of travel.
        node.rotation = _rounded(rotation_of_angles(entity_angles(entity)))
    if entity.classname.lower() == "light":
        _add_light(node, entity, targets.get(entity.get("target")))
    return node, shadowed


def node_name(entity: LevelEntity, number: int) -> str:
    if number == 0 and entity.is_world:
        return "worldspawn"
    return re.sub(r"[^\w.-]+", "_", f"{entity.classname or 'entity'}_{number}")


def _scene_point(point: Vector) -> Vector:
    x, y, z = map(float32, z_up_to_y_up(point))
    return (x, y, z)


def _rounded(rotation: Quaternion) -> Quaternion:
    w, x, y, z = (float32(round(part, 9)) + 0.0 for part in rotation)
    return (w, x, y, z)


def _add_light(node: Node, entity: LevelEntity, target: Vector | None) -> None:
    intensity = abs(quake_number(entity.get("_light") or entity.get("light"))) or DEFAULT_INTENSITY
    colour = entity.vector("_color", (1.0, 1.0, 1.0))
    red, green, blue = (float32(max(part, 0) / max(*colour, 1e-6)) for part in colour)
    photons = PHOTONS * max(intensity, 1e-6)
    light = Light(f"{node.name}_light", diffuse=(red, green, blue, 1.0), range=float32(math.sqrt(photons)))
    light.quadratic = float32(_FULL_BRIGHTNESS / photons)
    aim = _scene_point(target) if target else node.position
    if distance := math.dist(aim, node.position):
        x, y, z = (to - start for to, start in zip(aim, node.position, strict=True))
        node.rotation = _rounded(rotation_between(FORWARD, (x, y, z)))
        radius = abs(quake_number(entity.get("radius"))) or SPOT_RADIUS
        light.type = "spot"
        light.inner_angle = float32(2 * math.atan(max(radius - SPOT_BLUR, 0) / distance))
        light.outer_angle = float32(2 * math.atan((radius + SPOT_BLUR) / distance))
    node.objects.append(light)


def structural_brushes(level: Level) -> Array:
    """For each brush, whether it is solid or sky and only leaves with no cluster list it."""
    counts = level.leaves["brush_count"]
    check_limit("triangles", int(counts.sum(dtype=np.int64)), "leaf brushes")
    listed = level.leaf_brushes[expand_ranges(level.leaves["first_brush"], counts)]
    is_structural = np.zeros(len(level.brushes), bool)
    is_structural[listed] = True
    is_structural[listed[np.repeat(level.leaves["cluster"] >= 0, counts)]] = False
    shaders = level.shaders[level.brushes["shader"]]
    seals = (shaders["contents"] & int(Contents.SOLID) != 0) | (shaders["surface_flags"] & int(Surface.SKY) != 0)
    result: Array = is_structural & seals
    return result


def carry_brushes(node: CarriedNode, level: Level, brushes: Array, structural: Array) -> None:
    records = level.brushes[brushes]
    node.brushes = np.empty(len(brushes), CARRIED_BRUSH)
    node.brushes["side_count"], node.brushes["shader"] = records["side_count"], records["shader"]
    node.brushes["structural"] = structural[brushes]
    sides = level.brush_sides.take(expand_ranges(records["first_side"], records["side_count"]))
    planes = level.planes.take(sides["plane"])
    node.sides = np.empty(len(sides), CARRIED_SIDE)
    node.sides["normal"], node.sides["distance"] = planes["normal"], planes["distance"]
    node.sides["shader"] = sides["shader"]


def carry_fogs(node: CarriedNode, level: Level, brushes: Array) -> None:
    """The fogs, on the world, whose `brushes` these are."""
    places = {brush: place for place, brush in enumerate(brushes.tolist())} if len(level.fogs) else {}
    for number, (name, brush, side) in enumerate(level.fogs.tolist()):
        if brush < 0:
            node.fogs.append(CarriedFog(number, record_name(name), -1, -1))
        elif brush in places:
            has_side = 0 <= side < level.brushes["side_count"][brush]
            node.fogs.append(CarriedFog(number, record_name(name), places[brush], side if has_side else -1))


def carry_mesh_vertices(node: CarriedNode, vertices: Array, fogs: Array) -> None:
    node.mesh_vertices = np.empty(len(vertices), CARRIED_VERTEX)
    node.mesh_vertices["clipped"], node.mesh_vertices["fog"] = clipped_light(vertices["colour"][:, :3]), fogs


def carry_faces(node: CarriedNode, level: Level, faces: Array) -> None:
    records = level.faces[faces]
    records["index_count"] = np.where(records["type"] == FaceType.PATCH, 0, records["index_count"] // 3 * 3)
    for count in ("vertex_count", "index_count"):
        records[count][records["type"] == FaceType.FLARE] = 0
        check_limit("triangles", int(records[count].sum(dtype=np.int64)) // 3, "triangles")
    node.vertices = level.vertices[expand_ranges(records["first_vertex"], records["vertex_count"])]
    node.indices = level.indices[expand_ranges(records["first_index"], records["index_count"])]
    records["first_vertex"] = starts_of(records["vertex_count"])
    records["first_index"] = starts_of(records["index_count"])
    node.faces = records
