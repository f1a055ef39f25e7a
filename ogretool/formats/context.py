"""What a reader or writer is handed besides its bytes or model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.names import NameMaker
from ogretool.core.options import ReadOptions, WriteOptions

if TYPE_CHECKING:
    from ogretool.model.level.brushwork import Brushwork
    from ogretool.model.level.data import LevelData
    from ogretool.model.material import Material
    from ogretool.model.mesh import Mesh
    from ogretool.model.mesh.skeleton import Skeleton


class Opener(Protocol):
    def __call__(self, name: str, /) -> bytes | None:
        """The bytes of a file that an asset names, or None if no resource place has it."""


class Assets(Protocol):
    """What a model names, for writers that embed it."""

    def mesh(self, name: "str | Mesh", /) -> "Mesh | None": ...
    def skeleton(self, name: str, /) -> "Skeleton | None": ...
    def material(self, name: str, /) -> "Material | None": ...
    def file(self, name: str, /) -> bytes | None: ...


def skeleton_or_warning(assets: Assets | None, report: Report, name: str) -> "Skeleton | None":
    """For a job that can go on without it, if it is missing or damaged."""
    try:
        skeleton = assets.skeleton(name) if assets else None
    except AssetError as error:
        report.add("warning", "convert/missing-file", f"the skeleton '{name}' cannot be read: {error}")
        return None
    if skeleton is None:
        report.add("warning", "convert/missing-file", f"the skeleton '{name}' was not found; -r adds a place to look")
    return skeleton


@dataclass(slots=True)
class Generated:
    """Assets that exist only in memory so far, by name. They are saved beside a scene or mesh."""

    names: NameMaker
    meshes: dict[str, "Mesh"] = field(default_factory=dict)
    materials: dict[str, "Material"] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    skeletons: dict[str, "Skeleton"] = field(default_factory=dict)
    brushwork: dict[str, "Brushwork"] = field(default_factory=dict)
    """The brushes and patches of the nodes that name them. A conversion makes meshes, a level or a `.map` of these."""
    level_data: dict[str, "LevelData"] = field(default_factory=dict)
    """What the compiler would otherwise read from the `.level.json` of that name."""


@dataclass(slots=True)
class ReadContext:
    """A reader need not put the path in its errors or findings: the caller does."""

    path: str = ""
    format: str = ""
    report: Report = field(default_factory=Report)
    options: ReadOptions = field(default_factory=ReadOptions)
    open: Opener = lambda _name: None
    open_path: Opener = lambda _name: None
    """Like `open`, by Quake's rule: a file of that name in another folder will not do."""
    generated: Generated = field(default_factory=lambda: Generated(NameMaker("asset")))
    version: str | None = None
    """Set by the reader: the format version of the file."""


@dataclass(slots=True)
class WriteContext:
    format: str = ""
    report: Report = field(default_factory=Report)
    options: WriteOptions = field(default_factory=WriteOptions)
    names: NameMaker = field(default_factory=lambda: NameMaker("asset"))
    assets: Assets | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The images and scripts that were generated for the model."""
    side_files: dict[str, bytes] = field(default_factory=dict)
    """Filled by the writer: files that go beside the output, named by `names`."""
