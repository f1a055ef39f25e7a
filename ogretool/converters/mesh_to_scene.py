"""A mesh as a scene of one entity."""

from pathlib import PurePosixPath

from ogretool.formats.registry import stem_of
from ogretool.model.mesh import Mesh
from ogretool.model.scene import Entity, Node, Scene
from ogretool.resources.bundle import Bundle


def mesh_to_scene(bundle: Bundle[Mesh]) -> Bundle[Scene]:
    """The entity holds the mesh itself, so that a scene file gets it as a `.mesh` beside it."""
    name = stem_of(PurePosixPath(bundle.path).name) or bundle.generated.names.stem
    node = Node(name, objects=[Entity(name, bundle.root)])
    return bundle.with_root(Scene(Node(children=[node])), "scene")
