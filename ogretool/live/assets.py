"""Gives the engine the meshes, materials and images that a scene needs and it lacks, and finds those that it has."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from ogretool.core.losses import Losses
from ogretool.core.options import Options
from ogretool.formats.bscene.plain_leaves import PlainLeaves
from ogretool.formats.registry import format_named
from ogretool.jobs.saving import encode_bundle
from ogretool.live import bindings as ogre
from ogretool.live.bindings import engine_name
from ogretool.model.scene import BillboardSet, Entity, Node, ParticleSystem, Plane, Scene, SceneObject
from ogretool.resources.bundle import Bundle
from ogretool.resources.library import PlaceCache, Resources
from ogretool.resources.outputs import write_file
from ogretool.resources.ownership import holds
from ogretool.resources.places import Place, copied_name

# OGRE reads a texture only when it is first drawn, so a group's files have to last as long as the program.
_FOLDERS: dict[str, TemporaryDirectory[str]] = {}
_TAKEN = "OGRE has other content under the name of {}, and goes on using that"


class Assets:
    """Those of one scene. What the engine lacks is written to a temporary folder, as `convert --bundle` would."""

    def __init__(self, bundle: Bundle[Scene], options: Options) -> None:
        self.group: str | None = None
        """The resource group of that folder, if one was needed."""
        self.meshes: dict[str, str] = {}
        """The engine's name for each mesh of the scene. One that is missing has no entry."""
        self._bundle, self._options = bundle, options
        self._losses = Losses()

    def provide(self) -> None:
        meshes, materials, templates = _names_used(self._bundle.root)
        self.meshes = {name: name for name in meshes if _is_programs_mesh(name)}
        wanted: list[SceneObject] = [Entity(mesh=name) for name in meshes if name not in self.meshes]
        wanted += [Plane(material=name) for name in materials if not _is_programs_material(name)]
        wanted += [ParticleSystem(template=name) for name in templates if not has_template(name)]
        if wanted:
            self._add_group(self._new_files(self._encoded(wanted)))
            self._losses.report_to(self._bundle.report)

    def _encoded(self, wanted: list[SceneObject]) -> dict[str, bytes]:
        bundle = self._bundle
        generated = replace(bundle.generated, meshes=dict(bundle.generated.meshes))
        resources = Resources([*_programs_places(), *bundle.resources.places, *_loaded_places()])
        needs = replace(bundle, root=Scene(Node(objects=wanted)), resources=resources, generated=generated, loaded={})
        for name in (each.mesh for each in wanted if isinstance(each, Entity) and isinstance(each.mesh, str)):
            if name in generated.meshes or _is_loadable(name):
                self.meshes[name] = copied_name(name)
            elif mesh := needs.mesh(name):
                self.meshes[name] = generated.names.file(name, ".mesh")
                generated.meshes[self.meshes[name]] = mesh
        files = encode_bundle(needs, format_named("bscene"), "", self._options.replace(bundle=True))
        del files[""]
        self.meshes = {name: file for name, file in self.meshes.items() if file in files or _is_programs_mesh(name)}
        return files

    def _new_files(self, files: dict[str, bytes]) -> dict[str, bytes]:
        groups = {name: _group_of_file(name) for name in files}
        for name, group in groups.items():
            if group in _FOLDERS and not holds(Path(_FOLDERS[group].name, name), files[name]):
                self._losses.add(_TAKEN, "file", name)
        return {name: data for name, data in files.items() if groups[name] is None}

    def _add_group(self, files: dict[str, bytes]) -> None:
        if not files:
            return
        groups, earlier = ogre.ResourceGroupManager.getSingleton(), Resources(engine_places()).scripts
        self.group = next(name for number in count(1) if (name := f"ogretool/{number}") not in _FOLDERS)
        folder = _FOLDERS[self.group] = TemporaryDirectory(prefix="ogretool-")
        # In the global pool, it shares materials with the program's own groups.
        groups.createResourceGroup(self.group, True)
        for name, data in files.items():
            write_file(Path(folder.name, name), data)
        groups.addResourceLocation(folder.name, "FileSystem", self.group)
        added = Resources(_places_of([self.group])).scripts
        for name in _initialise(self.group):
            if earlier.material(name) != added.material(name):
                self._losses.add(_TAKEN, "material", name)

    def withdraw(self) -> None:
        if self.group:
            ogre.ParticleSystemManager.getSingleton().removeTemplatesByResourceGroup(self.group)
            ogre.ResourceGroupManager.getSingleton().destroyResourceGroup(self.group)
            _FOLDERS[self.group].cleanup()


def _names_used(scene: Scene) -> tuple[list[str], list[str], list[str]]:
    """Those of the meshes, the materials and the particle templates."""
    meshes, templates = set[str](), set[str]()
    materials: set[str | None] = {sky.material for sky in scene.skies if sky.active}
    nodes = list(scene.nodes())
    meshes.update(*(node.meshes.values() for node in nodes if isinstance(node, PlainLeaves)))
    for thing in (each for node in nodes for each in node.objects):
        if isinstance(thing, Entity):
            meshes.add(thing.mesh if isinstance(thing.mesh, str) else "")
            if thing.material or thing.submesh_materials:
                materials.update([thing.material, *thing.submesh_materials.values()])
        elif isinstance(thing, Plane | BillboardSet):
            materials.add(thing.material)
        elif isinstance(thing, ParticleSystem):
            templates.add(thing.template)
    return sorted(filter(None, meshes)), sorted(filter(None, materials)), sorted(filter(None, templates))


def _is_loadable(mesh: str) -> bool:
    """OGRE picks a mesh's reader by its suffix."""
    return engine_name(mesh) == mesh and bool(ogre.Codec.isCodecRegistered(mesh.rpartition(".")[2].lower()))


def _is_programs_mesh(name: str) -> bool:
    """Whether the engine has it from the program, and not from an earlier scene that may mean another by that name."""
    if engine_name(name) != name:
        return False
    if mesh := ogre.MeshManager.getSingleton().getByName(name, ogre.RGN_AUTODETECT).__deref__():
        return mesh.getGroup() not in _FOLDERS
    return _is_loadable(name) and _group_of_file(name) not in (None, *_FOLDERS)


def _is_programs_material(name: str) -> bool:
    return group_of_material(name) not in (None, *_FOLDERS)


def _group_of_file(name: str) -> str | None:
    groups = ogre.ResourceGroupManager.getSingleton()
    is_known = engine_name(name) == name and groups.resourceExistsInAnyGroup(name)
    return groups.findGroupContainingResource(name) if is_known else None


def _initialise(group: str) -> list[str]:
    """Parse its scripts. Returns the names that the engine had already, at which it would otherwise throw."""
    taken = []

    class KeepsTheFirst(ogre.ResourceLoadingListener):  # type: ignore[misc]
        def resourceCollision(self, resource: ogre.Resource, _manager: ogre.ResourceManager) -> bool:
            taken.append(resource.getName())
            return False

    groups = ogre.ResourceGroupManager.getSingleton()
    programs_own = groups.getLoadingListener()
    listener = programs_own or KeepsTheFirst()
    groups.setLoadingListener(listener)
    try:
        groups.initialiseResourceGroup(group)
    finally:
        groups.setLoadingListener(programs_own)
    return taken


def find_material(name: str) -> ogre.Material | None:
    return ogre.MaterialManager.getSingleton().getByName(engine_name(name), ogre.RGN_AUTODETECT).__deref__()


def group_of_material(name: str) -> str | None:
    material = find_material(name)
    return material and material.getGroup()


def has_template(name: str) -> bool:
    return ogre.ParticleSystemManager.getSingleton().getTemplate(engine_name(name)) is not None


def resource_groups() -> list[str]:
    names = ogre.ResourceGroupManager.getSingleton().getResourceGroups()
    return [name for name in names if name not in (ogre.RGN_INTERNAL, ogre.RGN_AUTODETECT)]


def engine_places() -> list[Place]:
    """All the engine's resource locations."""
    return [*_programs_places(), *_loaded_places()]


def _programs_places() -> list[Place]:
    return _places_of(group for group in resource_groups() if group not in _FOLDERS)


def _loaded_places() -> list[Place]:
    return _places_of(group for group in resource_groups() if group in _FOLDERS)


def _places_of(groups: Iterable[str]) -> list[Place]:
    cache, places = PlaceCache(), list[Place]()
    for group in groups:
        locations = ogre.ResourceGroupManager.getSingleton().listResourceLocations(group)
        for path in filter(Path.exists, map(Path, locations.__deref__())):
            places.append(cache.folder(path, deep=False) if path.is_dir() else cache.archive(path))
    return places


def free_stem(wanted: str) -> str:
    """One that the names of generated files can begin with, and clash with none that the engine has."""
    groups = ogre.ResourceGroupManager.getSingleton()

    def is_free(stem: str) -> bool:
        patterns = (f"{stem}_*", f"{stem}.material")
        return not any(groups.findResourceNames(each, name).size() for each in resource_groups() for name in patterns)

    wanted = engine_name(wanted)
    return next(filter(is_free, (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))))
