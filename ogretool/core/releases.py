"""What differs between the releases of OGRE that can be a target. Each has one record, measured in that engine."""

from typing import Literal, NamedTuple

ReleaseName = Literal["14", "14.6", "1.12"]
Version = tuple[int, ...]
"""Of OGRE, such as `(14, 5)`. The script grammar and the vertex types say with which one each thing came."""


class Release(NamedTuple):
    name: ReleaseName
    version: Version

    # Its DotScene loader
    angle_unit: Literal["radians", "degrees"]
    """Of spot cones, and of the angle about an axis."""
    switched_skies: tuple[str, ...]
    """Those that it shows only with `active="true"`. It shows the others whatever they say."""
    shows_every_sky: bool
    reads_animations: bool
    hides_entities: bool
    has_rect_lights: bool
    has_static_groups: bool
    picks_mesh_reader_by_suffix: bool

    # Materials
    has_pbr_stages: bool
    """Whether scripts for it use the shader generator's normal mapping and metal-roughness lighting."""
    reads_packed_occlusion: bool
    """In the red of a metal-roughness map."""
    compares_textures: bool
    """Whether it complains of one image that is declared in two ways."""

    # Meshes
    oldest_mesh_version: str
    checks_chunk_lengths: bool

    def __str__(self) -> str:
        return f"OGRE {self.name}"

    def has_come(self, since: str) -> bool:
        """Whether it has what came with a release such as `13.4`."""
        return version_of(since) <= self.version


def version_of(release: str) -> Version:
    """By which 1.9 comes before 1.10."""
    return tuple(map(int, release.split(".")))


_OGRE_1_12 = Release(
    name="1.12",
    version=(1, 12),
    angle_unit="degrees",
    switched_skies=("skyBox", "skyDome"),
    shows_every_sky=True,
    reads_animations=False,
    hides_entities=False,
    has_rect_lights=False,
    has_static_groups=False,
    picks_mesh_reader_by_suffix=False,
    has_pbr_stages=False,
    reads_packed_occlusion=False,
    compares_textures=False,
    oldest_mesh_version="1.10",
    checks_chunk_lengths=False,
)
_OGRE_14_5 = Release(
    name="14",
    version=(14, 5),
    angle_unit="radians",
    switched_skies=("skyDome",),
    shows_every_sky=False,
    reads_animations=True,
    hides_entities=True,
    has_rect_lights=True,
    has_static_groups=True,
    picks_mesh_reader_by_suffix=True,
    has_pbr_stages=True,
    reads_packed_occlusion=False,
    compares_textures=True,
    oldest_mesh_version="1.10",
    checks_chunk_lengths=False,
)
NEWEST = _OGRE_14_5._replace(
    name="14.6", version=(14, 6), reads_packed_occlusion=True, oldest_mesh_version="1.8", checks_chunk_lengths=True
)

RELEASES: dict[str, Release] = {each.name: each for each in (_OGRE_14_5, NEWEST, _OGRE_1_12)}
DEFAULT_RELEASE = _OGRE_14_5
