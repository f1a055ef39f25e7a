"""Where a reference leads, and whether OGRE would get there too."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ogretool.model.material import BUILT_IN_MATERIALS, Reference
from ogretool.model.material.script import Definition
from ogretool.resources.library import Resources, is_definition
from ogretool.resources.places import Entry, Folder, Place, absolute, clean_name
from ogretool.resources.search import Match

if TYPE_CHECKING:
    from ogretool.resources.scripts import CompiledScript

Status = Literal["found", "built-in", "generated", "other-case", "other-folder", "uncompiled", "missing"]

CUBE_FACES = (("_rt", "_lf", "_up", "_dn", "_fr", "_bk"), ("_px", "_nx", "_py", "_ny", "_pz", "_nz"))
# What OGRE makes itself, or ships in the Media/Main folder that every application must have.
_BUILT_IN = {
    "mesh": re.compile("Prefab_(Cube|Sphere|Plane)"),
    "texture": re.compile(r"Warning|spot_shadow_fade\.(png|dds)|(dfgLUTmultiscatter|ltc_[12])\.dds"),
    "material": re.compile("|".join([*BUILT_IN_MATERIALS, "Ogre/(Debug/|StencilShadow|TextureShadow|.*Gizmo).*"])),
    "program": re.compile("Ogre/Shadow(Blend|Extrude).*"),
    "sampler": re.compile("Ogre/(Shadow|DepthShadow|LtcLUT)Sampler"),
    "source": re.compile(r"OgreUnifiedShader\.h|(GLSL_GL3Support|(FFP|SGX|RTS)Lib_\w+)\.glsl|HLSL_SM4Support\.hlsl"),
}


@dataclass(frozen=True, slots=True)
class Located:
    status: Status
    entry: Entry | None = None
    """The file, or the script that holds the definition."""
    script: "CompiledScript | None" = None
    definition: Definition | None = None


def locate(reference: Reference, resources: Resources) -> Located:
    kind, name = reference.kind, reference.name
    if is_definition(kind):
        found = resources.scripts.find(kind, name)
        if found:
            entry = found[0].entry
            return Located("found" if is_listed(entry, resources.places) else "other-folder", entry, *found)
    elif match := resources.match(name, or_xml=kind in ("mesh", "skeleton")):
        return _located(name, match, resources)
    return Located("built-in" if kind in _BUILT_IN and _BUILT_IN[kind].fullmatch(name) else "missing")


def with_cube_faces(reference: Reference, resources: Resources) -> list[Reference]:
    """The reference itself, unless it is to a cube map that is kept as six files."""
    if reference.kind == "cube-map" and resources.match(reference.name) is None:
        from ogretool.formats.material_script.properties import with_ending

        for endings in CUBE_FACES:
            names = [with_ending(reference.name, ending) for ending in endings]
            if any(map(resources.match, names)):
                return [reference._replace(kind="texture", name=name) for name in names]
    return [reference]


def is_listed(script: Entry, places: list[Place]) -> bool:
    """Whether OGRE would parse a script. We also find those in subfolders, which it does not."""
    if "/" not in script.name or _has_subfolders(script.place):
        return True
    folder = absolute(script.file).parent
    others = ((absolute(place.path), place.deep) for place in places if isinstance(place, Folder))
    return any(folder.is_relative_to(path) if deep else folder == path for path, deep in others)


def is_reached_from_beside(name: str, entry: Entry, places: list[Place]) -> bool:
    """Whether a name such as `../textures/a.png` leads to this file from one of the folders searched."""
    if not name.startswith("../") or not isinstance(entry.place, Folder):
        return False
    file = absolute(entry.file)
    fits_a_subfolder = file.as_posix().endswith("/" + re.sub(r"^(\.\./)+", "", name))
    folders = (place for place in places if isinstance(place, Folder))
    return any((each.deep and fits_a_subfolder) or absolute(each.path / name) == file for each in folders)


def _has_subfolders(place: Place) -> bool:
    """Whether each of its subfolders counts as a resource location."""
    return not isinstance(place, Folder) or place.deep


def _located(name: str, match: Match, resources: Resources) -> Located:
    """A check looks on for a file that OGRE would find. A job keeps to the one that it takes."""
    if match.how in ("exact", "xml"):
        return Located("found" if match.how == "exact" else "uncompiled", match.entry)
    nearest = Located("other-case" if match.how == "case" else "other-folder", match.entry)
    ending = f"/{clean_name(name)}"
    for place in filter(_has_subfolders, resources.places):
        for candidate in place.named(ending.rpartition("/")[2]):
            if resources.site.home and Entry(place, candidate).address != match.entry.address:
                continue
            if f"/{candidate}".endswith(ending):
                return Located("found", Entry(place, candidate))
            if nearest.status == "other-folder" and f"/{candidate}".lower().endswith(ending.lower()):
                nearest = Located("other-case", Entry(place, candidate))
    return nearest
