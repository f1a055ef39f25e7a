"""The nodes of a level's entities and models, with their meshes and carried data."""

from dataclasses import replace

import numpy as np

from ogretool.converters.level_to_scene.carrying import (
    carry_brushes,
    carry_faces,
    carry_fogs,
    carry_mesh_vertices,
    structural_brushes,
)
from ogretool.converters.level_to_scene.collision import CollisionMaker
from ogretool.converters.level_to_scene.entities import entity_node, node_name
from ogretool.converters.level_to_scene.materials import MaterialMaker
from ogretool.converters.level_to_scene.surfaces import NOT_DRAWN, build_mesh, plan_faces
from ogretool.core.limits import check_limit
from ogretool.model.level import Level, data as keys
from ogretool.model.level.data import CarriedGrid, CarriedNode, CarriedShader, LevelData, shape_digest
from ogretool.model.level.patches import level_triangles
from ogretool.model.level.records import Contents, FaceType, Surface
from ogretool.model.mesh import Mesh
from ogretool.model.scene import Entity, Node
from ogretool.resources.bundle import Bundle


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
