"""Scenes for the page, and all that is shown as one: meshes, skeletons, material scripts and terrain."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ogretool.converters.route import as_scene
from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import check_limit
from ogretool.model.material.script import MaterialScript
from ogretool.model.mesh import Mesh, SubMesh, VertexData
from ogretool.model.scene import BillboardSet, Entity, Node, Scene, SceneObject, kind_of
from ogretool.model.terrain.compass import holds_blocks
from ogretool.operations.flatten import MISSING_MESH, is_hidden, mesh_of
from ogretool.operations.normal_mapping import with_needed_tangents
from ogretool.render.geometry import QUAD_UVS, billboard_corners, quads
from ogretool.resources.bundle import Bundle
from ogretool.viewer.clips import casts_of
from ogretool.viewer.exhibit import Exhibit, Fields
from ogretool.viewer.images import Images
from ogretool.viewer.materials import Materials
from ogretool.viewer.meshes import Meshes
from ogretool.viewer.nodes import describe_tree
from ogretool.viewer.terrain import add_terrain

_SWATCH_SPACING = 130.0


def exhibit_scene(original: Bundle[Any]) -> Exhibit:
    bundle = with_needed_tangents(_swatches(original) if original.kind == "material" else as_scene(original))
    scene, images = bundle.root, Images(bundle)
    materials = Materials(bundle, images)
    meshes = Meshes(bundle, materials.number)
    placer = _Placer(bundle, meshes, materials)
    nodes = list(scene.nodes())
    instances = [found for number, node in enumerate(nodes) for found in placer.instances(number, node)]
    skies = [sky for sky in scene.skies if sky.active and bundle.material(sky.material)]
    exhibit = Exhibit(describe_tree(scene), scene=bundle)
    if holds_blocks(scene):
        add_terrain(exhibit, bundle, placer.mesh_named)
    casts = casts_of(nodes, meshes)
    exhibit.document |= {
        "instances": instances,
        "meshes": meshes.listed,
        "materials": materials.listed,
        "images": images.listed,
        "ambient": scene.ambient,
        "background": scene.background,
        "fog": scene.fog,
        "skies": [asdict(sky) | {"kind": kind_of(sky), "material": materials.number(sky.material)} for sky in skies],
        "clips": [{"name": each.name, "length": each.length, "plays_at_once": each.plays_at_once} for each in casts],
    }
    exhibit.parts |= images.parts | {f"clip/{number}": cast.frames for number, cast in enumerate(casts)}
    return exhibit


class _Placer:
    """Finds the mesh of each object. One that is missing or damaged is reported, and the rest are shown."""

    def __init__(self, bundle: Bundle[Scene], meshes: Meshes, materials: Materials) -> None:
        self._bundle, self._meshes, self._materials = bundle, meshes, materials
        self._faulty: set[str] = set()
        self._submeshes = 0

    def instances(self, number: int, node: Node) -> list[Fields]:
        found = []
        for subject in node.objects:
            name = subject.mesh if isinstance(subject, Entity) and isinstance(subject.mesh, str) else subject.name
            if not is_hidden(subject) and (mesh := self._mesh(subject, name)):
                self._submeshes += len(mesh.submeshes)
                check_limit("objects", self._submeshes, "submeshes in all instances")
                found.append({"node": number, "mesh": self._meshes.number(mesh, name)} | self._outfit(subject, mesh))
        return found

    def mesh_named(self, name: str) -> int | None:
        mesh = self._mesh(Entity(mesh=name), name)
        return self._meshes.number(mesh, name) if mesh else None

    def _outfit(self, subject: SceneObject, mesh: Mesh) -> Fields:
        if isinstance(subject, Entity) and (subject.material or subject.submesh_materials):
            names = (subject.material_of(place, each.material) for place, each in enumerate(mesh.submeshes))
            return {"materials": [*map(self._materials.number, names)]}
        return {"faces_eye": True} if isinstance(subject, BillboardSet) else {}

    def _mesh(self, subject: SceneObject, name: str) -> Mesh | None:
        if isinstance(subject, BillboardSet):
            return _billboard_mesh(subject) if subject.billboards else None
        if name in self._faulty:
            return None
        try:
            mesh = mesh_of(self._bundle, subject)
            if mesh is None and isinstance(subject, Entity):
                message = f"the mesh '{name}' was not found; -r adds a place to look"
                raise AssetError(message, path=self._bundle.path, line=subject.line, rule=MISSING_MESH)
        except LimitError:
            raise
        except AssetError as error:
            self._faulty.add(name)
            self._bundle.report.findings.append(error.finding)
            return None
        return mesh


def _billboard_mesh(owner: BillboardSet) -> Mesh:
    """Each corner lies at its billboard's position. The second UV set says how far right and up the page moves it."""
    boards = owner.billboards
    vertices = VertexData.from_arrays(
        np.repeat([board.position for board in boards], 4, axis=0),
        colours=np.repeat([board.colour for board in boards], 4, axis=0),
        uvs=[np.tile(QUAD_UVS, (len(boards), 1)), billboard_corners(owner).reshape(-1, 2)],
    )
    return Mesh([SubMesh(owner.material, vertices, quads(len(boards)).ravel())])


def _swatches(bundle: Bundle[MaterialScript]) -> Bundle[Scene]:
    """A cube for each material of a script, in rows."""
    materials = {each.name: each for each in bundle.root.materials}
    across = int(len(materials) ** 0.5) + 1
    scene = Scene()
    for number, name in enumerate(materials):
        row, column = divmod(number, across)
        place = (column * _SWATCH_SPACING, -row * _SWATCH_SPACING, 0.0)
        scene.root.children.append(Node(name, place, objects=[Entity(name, "Prefab_Cube", name)]))
    return replace(bundle.with_root(scene, "scene"), generated=replace(bundle.generated, materials=materials))
