"""A model together with the meshes, materials and images that it names, and the one way to load any of them."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.kinds import Kind
from ogretool.core.memory import check_reading
from ogretool.core.names import NameMaker, with_article
from ogretool.core.options import ReadOptions
from ogretool.formats.context import Generated, ReadContext
from ogretool.formats.registry import Format, identify, stem_of
from ogretool.resources.library import Resources
from ogretool.resources.places import Entry

if TYPE_CHECKING:
    from ogretool.model.material import Material
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton

Root = TypeVar("Root")
Other = TypeVar("Other")


@dataclass(slots=True, eq=False)
class Bundle(Generic[Root]):
    """`root` is the model. What it names is loaded when asked for: from memory first, then from the resources."""

    root: Root
    kind: Kind
    resources: Resources = field(default_factory=Resources, repr=False)
    generated: Generated = field(default_factory=lambda: Generated(NameMaker("asset")), repr=False)
    report: Report = field(default_factory=Report, repr=False)
    """What reading and converting have observed so far."""
    path: str = ""
    format: str | None = None
    version: str | None = None
    loaded: dict[tuple[Kind, str], "Bundle[Any] | None"] = field(default_factory=dict, repr=False)
    """All that `referenced` has given so far, and the materials that were not read whole."""

    def with_root(self, root: Other, kind: Kind) -> "Bundle[Other]":
        """Another model with the same assets and report."""
        return Bundle(
            root, kind, self.resources, self.generated, self.report,
            self.path, self.format, self.version, self.loaded,
        )  # fmt: skip

    def file(self, name: str) -> bytes | None:
        """The bytes of an image or any other named file; None if it is missing."""
        made = self.generated.files.get(name)
        return self.resources.open(name) if made is None else made

    def material(self, name: str) -> "Material | None":
        material = self.generated.materials.get(name) or self.resources.scripts.material(name)
        if material and material.unread:  # a format that takes the material in loses this
            self.loaded["material", name] = Bundle(material, "material", report=Report(unread=material.unread))
        return material

    def mesh(self, name: "str | Mesh") -> "Mesh | None":
        """An entity's mesh; None if it is missing. One that is damaged raises `AssetError`."""
        if not isinstance(name, str):
            return name
        if name in self.generated.meshes:
            return self.generated.meshes[name]
        found = self.referenced("mesh", name)
        return found.root if found else None

    def skeleton(self, name: str) -> "Skeleton | None":
        """The skeleton that a mesh or another skeleton links to; None if it is missing."""
        if name in self.generated.skeletons:
            return self.generated.skeletons[name]
        found = self.referenced("skeleton", name)
        return found.root if found else None

    def referenced(self, kind: Kind, name: str) -> "Bundle[Any] | None":
        """A file that the model names, with its own report. None if it is missing; a damaged one raises."""
        if (kind, name) not in self.loaded:
            # Exporters name the binary file, and leave its XML form to be compiled later.
            found = self.resources.match(name, or_xml=True)
            self.loaded[kind, name] = found and load_referenced(found.entry, kind, self.resources, self.generated)
        return self.loaded[kind, name]


class Source(NamedTuple):
    """A file's bytes and format, not yet parsed."""

    path: str
    data: bytes
    format: Format
    resources: Resources

    @property
    def stem(self) -> str:
        return stem_of(PurePosixPath(self.path).name)

    def load(
        self, options: ReadOptions | None = None, report: Report | None = None, generated: Generated | None = None
    ) -> Bundle[Any]:
        """Parse it. What the reader has to generate joins `generated`, or else is named after the file."""
        report = (report or Report()).about(self.path)
        generated = generated or Generated(NameMaker(self.stem))
        context = ReadContext(
            self.path, "", report, options or ReadOptions(), self.resources.open, self.resources.open_path, generated
        )
        check_reading(self.format.name, len(self.data), self.path)
        root = self.format.read(self.data, context)
        kind, name = self.format.kind, self.format.name
        resources = self.resources
        if kind == "scene":
            from ogretool.resources.scene_places import with_scene_places

            resources = with_scene_places(resources, root.resource_locations, root.external_files)
        elif kind == "level":
            from ogretool.resources.which_game import game_of

            resources = resources.of_level(partial(game_of, root, context.version, self.path, context.options))
        return Bundle(root, kind, resources, generated, report, self.path, name, context.version)


def entry_source(entry: Entry, resources: Resources) -> Source:
    data = resources.reads.use(entry).read()
    return Source(entry.path, data, identify(data, entry.path), resources)


def load_referenced(entry: Entry, kind: str, resources: Resources, generated: Generated | None = None) -> Bundle[Any]:
    source = entry_source(entry, resources)
    if source.format.kind != kind:
        raise AssetError(
            f"a {kind} is expected, but this is {with_article(source.format.title)}", path=source.path, offset=0
        )
    return source.load(generated=generated)
