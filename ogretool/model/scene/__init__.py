"""A scene: a tree of nodes with objects on them. Y is up, angles are radians, and numbers are float32.

An `extension` is what was left of a part's XML element once all that is modelled had been taken out of it: a game's
own elements and attributes, in their places. Writers put it back.
"""

import copy
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from ogretool.core.collector import collector_paused
from ogretool.geometry.transform import (
    BLACK,
    FORWARD,
    NO_ROTATION,
    UNIT_SCALE,
    WHITE,
    ZERO,
    Colour,
    Quaternion,
    Transform,
    Vector,
    cross,
    float32,
)
from ogretool.model.scene.element import Element

if TYPE_CHECKING:
    from ogretool.model.mesh import Mesh

UserValue = bool | int | float | str
UserData = dict[str, UserValue]

LONGEST_LABEL = 200
"""How much of a node's name is repeated in each finding about it, and in each name made from it."""

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(slots=True)
class SceneObject:
    """Anything that hangs on a node. `line` is where an XML file had it."""

    name: str = ""
    user_data: UserData = field(default_factory=dict, kw_only=True)
    extension: Element | None = field(default=None, kw_only=True, repr=False)
    line: int | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(slots=True)
class Entity(SceneObject):
    mesh: "str | Mesh" = ""
    """A mesh's file name, or a mesh made in memory, which is then saved beside the scene."""
    material: str | None = None
    submesh_materials: dict[int, str] = field(default_factory=dict)
    cast_shadows: bool = True
    visible: bool = True
    variant_of: str | None = None
    """The mesh that `mesh` was copied from, in order to carry the submesh materials to OGRE."""

    def material_of(self, submesh: int, default: str) -> str:
        return self.submesh_materials.get(submesh) or self.material or default

    def as_authored(self) -> "Entity":
        """Without what was added so that OGRE shows the submesh materials. Equal entities mean the same."""
        repeats = set(self.submesh_materials.values()) == {self.material}
        material = None if repeats else self.material
        return replace(self, mesh=self.variant_of or self.mesh, variant_of=None, material=material)


@dataclass(slots=True)
class Light(SceneObject):
    """It shines along its node's -Z. The cone angles are full angles."""

    type: Literal["point", "spot", "directional", "rect"] = "point"
    diffuse: Colour = WHITE
    specular: Colour = BLACK
    power: float = 1.0
    range: float = 100000.0
    constant: float = 1.0
    linear: float = 0.0
    quadratic: float = 0.0
    inner_angle: float = float32(math.radians(30))
    outer_angle: float = float32(math.radians(40))
    falloff: float = 1.0
    cast_shadows: bool = True
    visible: bool = True
    source_size: tuple[float, float] = (0.0, 0.0)
    """The width and height of a `rect` light."""
    gltf_white: float | None = field(default=None, compare=False, repr=False)
    """The intensity that stood for a strength of 1 in the glTF that it came from, and does again in the next."""


@dataclass(slots=True)
class Camera(SceneObject):
    """It looks along its node's -Z. A `far` of 0 is infinite."""

    projection: Literal["perspective", "orthographic"] = "perspective"
    fov_y: float = float32(math.radians(45))
    aspect: float = float32(4 / 3)
    near: float = 100.0
    far: float = 100000.0
    ortho_height: float | None = None

    @property
    def ortho_half_height(self) -> float:
        """Without a height, OGRE shows 1,000 units."""
        return abs(self.ortho_height or 1000.0) / 2


@dataclass(slots=True)
class Billboard:
    position: Vector = ZERO
    rotation: float = 0.0
    size: tuple[float, float] | None = None
    colour: Colour = WHITE
    extension: Element | None = field(default=None, repr=False)


@dataclass(slots=True)
class BillboardSet(SceneObject):
    material: str = ""
    width: float = 10.0
    height: float = 10.0
    billboards: list[Billboard] = field(default_factory=list)
    type: Literal["point", "orientedCommon", "orientedSelf", "perpendicularCommon", "perpendicularSelf"] = "point"
    origin: Literal[
        "topLeft", "topCenter", "topRight", "left", "center", "right", "bottomLeft", "bottomCenter", "bottomRight"
    ] = "center"


@dataclass(slots=True)
class ParticleSystem(SceneObject):
    template: str = ""


@dataclass(slots=True)
class Plane(SceneObject):
    """A rectangle whose mesh the engine generates."""

    material: str = ""
    normal: Vector = (0.0, 1.0, 0.0)
    up: Vector = (0.0, 0.0, 1.0)
    distance: float = 0.0
    width: float = 1.0
    height: float = 1.0
    x_segments: int = 1
    y_segments: int = 1
    uv_sets: int = 1
    u_tile: float = 1.0
    v_tile: float = 1.0
    has_normals: bool = True

    @staticmethod
    def up_for(normal: Vector) -> Vector:
        """An up vector that is not parallel to the normal."""
        return (0.0, 1.0, 0.0) if normal[0] or normal[2] else (0.0, 0.0, 1.0)

    @property
    def has_axes(self) -> bool:
        return any(cross(self.normal, self.up))


@dataclass(slots=True)
class ManualGeometry(SceneObject):
    """A `<manualObject>`. No engine reads it, so every conversion replaces it."""

    mesh: "Mesh" = field(kw_only=True)
    cast_shadows: bool = True
    visible: bool = True


@dataclass(slots=True)
class Unknown(SceneObject):
    """Keeps the place of an object that was not saved."""

    type: str = ""
    record: tuple[int, bytes] | None = field(default=None, repr=False)
    """The identifier and bytes of a `.bscene` record of another program's type, which is saved again as it came."""


@dataclass(slots=True)
class Keyframe:
    """Relative to the node's rest pose, as in OGRE: an offset, a further turn and a scale ratio."""

    time: float = 0.0
    position: Vector = ZERO
    rotation: Quaternion = NO_ROTATION
    scale: Vector = UNIT_SCALE
    extension: Element | None = field(default=None, repr=False)


@dataclass(slots=True)
class Animation:
    name: str = ""
    length: float = 0.0
    keyframes: list[Keyframe] = field(default_factory=list)
    interpolation: Literal["linear", "spline"] = "linear"
    rotation_interpolation: Literal["linear", "spherical"] = "linear"
    enabled: bool = False
    loop: bool = False
    extension: Element | None = field(default=None, repr=False)
    line: int | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Target:
    """What a node turns to: another node or a point when it looks, a node and an offset when it tracks.

    A scene that was read has the turn of each look target in its node's rotation already.
    """

    node: str = ""
    position: Vector = ZERO
    local_direction: Vector = FORWARD
    relative_to: Literal["local", "parent", "world"] = "parent"


@dataclass(slots=True)
class Node:
    name: str = ""
    position: Vector = ZERO
    rotation: Quaternion = NO_ROTATION
    scale: Vector = UNIT_SCALE
    objects: list[SceneObject] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list, repr=False)
    user_data: UserData = field(default_factory=dict)
    animations: list[Animation] = field(default_factory=list)
    look_target: Target | None = None
    track_target: Target | None = None
    extension: Element | None = field(default=None, repr=False)
    line: int | None = field(default=None, compare=False, repr=False)
    user_data_lines: dict[str, int | None] | None = field(default=None, compare=False, repr=False)
    renamed_from: str | None = field(default=None, compare=False, repr=False)
    """The name in the file, if an earlier node had it too."""

    @property
    def place(self) -> str:
        """The node as a finding's `where`."""
        return f"node '{self.name[:LONGEST_LABEL]}'" if self.name else "unnamed node"

    @property
    def named_parts(self) -> Sequence[SceneObject | Animation]:
        return [*self.objects, *self.animations] if self.animations else self.objects

    def line_of(self, key: str) -> int | None:
        """Where an XML file had this key of the user data."""
        return (self.user_data_lines or {}).get(key, self.line)


@dataclass(slots=True)
class Fog:
    mode: Literal["none", "exp", "exp2", "linear"] = "none"
    colour: Colour = WHITE
    density: float = float32(0.001)
    start: float = 0.0
    end: float = 1.0
    line: int | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class SkyBox:
    material: str = ""
    distance: float = 5000.0
    draw_first: bool = True
    rotation: Quaternion = NO_ROTATION
    active: bool = True
    line: int | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class SkyDome:
    material: str = ""
    curvature: float = 10.0
    tiling: float = 8.0
    distance: float = 4000.0
    draw_first: bool = True
    rotation: Quaternion = NO_ROTATION
    active: bool = True
    line: int | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class SkyPlane:
    material: str = ""
    normal: Vector = (0.0, -1.0, 0.0)
    distance: float = 5000.0
    scale: float = 1000.0
    tiling: float = 10.0
    bow: float = 0.0
    draw_first: bool = True
    active: bool = True
    line: int | None = field(default=None, compare=False, repr=False)


Sky = SkyBox | SkyDome | SkyPlane
Wanted = TypeVar("Wanted", bound=SceneObject)


@dataclass(slots=True)
class Scene:
    root: Node = field(default_factory=Node)
    ambient: Colour | None = None
    background: Colour | None = None
    fog: Fog | None = None
    skies: list[Sky] = field(default_factory=list)
    extension: Element | None = field(default=None, repr=False)
    producer: str | None = field(default=None, compare=False)
    """The dialect that a DotScene file was read in."""

    @property
    def external_files(self) -> list[str]:
        """The scripts that `<externals>` names."""
        return self._names_in_extension("externals", "file")

    @property
    def resource_locations(self) -> list[str]:
        """The folders and archives that Ogitor's `<resourceLocations>` names."""
        return self._names_in_extension("resourceLocations", "resourceLocation")

    def _names_in_extension(self, section: str, tag: str) -> list[str]:
        sections = self.extension.find_all(section) if self.extension else []
        names = (each.attributes.get("name") for top in sections for each in top.walk() if each.tag == tag)
        return list(filter(None, names))

    def copy(self) -> "Scene":
        """A scene whose nodes, objects, animations and lists can be edited. Extensions and meshes are shared."""
        twin = replace(self, root=replace(self.root), skies=list(self.skies))
        with collector_paused():
            for node in twin.nodes():
                node.children = [replace(child) for child in node.children]
                node.objects = [copy.copy(each) for each in node.objects]
                node.animations = [replace(each) for each in node.animations]
                node.user_data = dict(node.user_data)
        return twin

    def nodes(self) -> Iterator[Node]:
        """Every node, depth first, from the root on."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            if node.children:
                pending += node.children[::-1]

    def placed_nodes(self) -> Iterator[tuple[Node, Transform]]:
        """Every node with its world transform, in the order of `nodes`."""
        pending = [(self.root, Transform())]
        while pending:
            node, parent = pending.pop()
            world = parent.child(node.position, node.rotation, node.scale)
            yield node, world
            pending.extend((child, world) for child in reversed(node.children))

    def objects(self, kind: type[Wanted]) -> Iterator[tuple[Node, Wanted]]:
        """Every object of one class, with its node."""
        for node in self.nodes():
            for candidate in node.objects:
                if isinstance(candidate, kind):
                    yield node, candidate


def kind_of(thing: object) -> str:
    """`entity`, `billboard set`, `sky box`: a part's class in words, for messages."""
    return "manual object" if isinstance(thing, ManualGeometry) else _WORD_START.sub(" ", type(thing).__name__).lower()


def words_of(owner: type, field_name: str) -> tuple[Any, ...]:
    """The words that a `Literal` field allows, in the order in which they are declared."""
    return get_args(owner.__annotations__[field_name])
