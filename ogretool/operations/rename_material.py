"""`--rename-material OLD=NEW`: wherever a mesh or a scene names a material."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ogretool.core.names import did_you_mean
from ogretool.core.options import IDLE_FLAG
from ogretool.model.scene import BillboardSet, Entity, Plane, Scene
from ogretool.operations.every_mesh import on_every_mesh
from ogretool.operations.moving import warn_of_named_levels
from ogretool.resources.bundle import Bundle

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

Pairs = tuple[tuple[str, str], ...]


def on_mesh(bundle: "Bundle[Mesh]", *, rename_material: Pairs) -> "Bundle[Mesh]":
    renamer = _Renamer(rename_material)
    return renamer.finish(renamer.mesh(bundle))


def on_terrain(bundle: Bundle[Any], *, rename_material: Pairs) -> Bundle[Any]:
    renamer = _Renamer(rename_material)
    return renamer.finish(on_every_mesh(bundle, renamer.mesh))


def on_scene(bundle: Bundle[Scene], *, rename_material: Pairs) -> Bundle[Scene]:
    renamer, scene = _Renamer(rename_material), bundle.root.copy()
    for thing in (thing for node in scene.nodes() for thing in node.objects):
        if isinstance(thing, Entity | Plane | BillboardSet) and thing.material:
            thing.material = renamer.name(thing.material)
        if isinstance(thing, Entity):
            thing.submesh_materials = {number: renamer.name(name) for number, name in thing.submesh_materials.items()}
    scene.skies = [replace(sky, material=renamer.name(sky.material)) for sky in scene.skies]
    return renamer.finish(on_every_mesh(bundle.with_root(scene, "scene"), renamer.mesh))


class _Renamer:
    """The first pair that fits a name decides. Each `*` of NEW stands for what that of OLD matched."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = [(old, _pattern(old), new.split("*")) for old, new in pairs]
        self._seen: dict[str, str] = {}

    def name(self, name: str) -> str:
        if name not in self._seen:
            self._seen[name] = name
            for _, pattern, pieces in self._pairs:
                if match := pattern.fullmatch(name):
                    fillings = ("", *match.groups())
                    self._seen[name] = "".join(
                        filling + piece for filling, piece in zip(fillings, pieces, strict=False)
                    )
                    break
        return self._seen[name]

    def mesh(self, bundle: "Bundle[Mesh]") -> "Bundle[Mesh]":
        mesh = bundle.root
        submeshes = [replace(each, material=self.name(each.material)) for each in mesh.submeshes]
        if all(self.name(each.material) == each.material for each in mesh.submeshes):
            return bundle
        warn_of_named_levels(bundle, "has its materials renamed")
        return bundle.with_root(replace(mesh, submeshes=submeshes), "mesh")

    def finish(self, bundle: Bundle[Any]) -> Bundle[Any]:
        """A material that this conversion generated takes its new name, unless that names another already."""
        renamed, made = {old: new for old, new in self._seen.items() if old != new}, bundle.generated.materials
        moved = {old: made.pop(old) for old in renamed if old in made}
        for old, material in moved.items():
            if bundle.material(renamed[old]) is None:
                made[renamed[old]] = replace(material, name=renamed[old])
        bundle.report.figures["materials_renamed"] = len(renamed)
        for old, pattern, _ in self._pairs:
            if not any(map(pattern.fullmatch, self._seen)):
                message = f"--rename-material finds no material '{old}'{did_you_mean(old, self._seen)}"
                bundle.report.add("note", IDLE_FLAG, message)
        return bundle


def _pattern(glob: str) -> re.Pattern[str]:
    """Brackets are common in the names of materials, so only `*` and `?` are special."""
    return re.compile(re.escape(glob).replace(r"\*", "(.*)").replace(r"\?", "."), re.DOTALL)
