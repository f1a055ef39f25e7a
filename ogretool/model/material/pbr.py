"""A material as glTF describes it: physically based rendering (PBR) from a base colour, metalness and roughness.

Colours are linear light. Each map multiplies the value of the same name.
"""

from dataclasses import dataclass, fields
from typing import Literal

from ogretool.geometry.transform import WHITE, ZERO, Colour, Vector

Blending = Literal["opaque", "alpha", "add", "modulate"]
Filtering = tuple[str, str, str]
"""`point` or `linear` for shrinking, for enlarging and between mipmaps, where it may also be `none`."""


@dataclass(frozen=True, slots=True)
class Map:
    """An image, and how it lies on the surface."""

    image: str
    uv_set: int = 0
    address_modes: tuple[str, str] = ("wrap", "wrap")
    filtering: Filtering = ("", "", "")
    """Empty where the file leaves it to the viewer."""
    scale: tuple[float, float] = (1.0, 1.0)
    radians: float = 0.0
    offset: tuple[float, float] = (0.0, 0.0)
    """With `scale` and `radians`, as in `UvTransform`."""

    @property
    def transform(self) -> tuple[tuple[float, float], float, tuple[float, float]]:
        return self.scale, self.radians, self.offset

    @property
    def is_transformed(self) -> bool:
        return self.transform != ((1, 1), 0, (0, 0))

    def lies_as(self, other: "Map") -> bool:
        """Whether each point of the surface shows the same place in both images."""
        return (self.uv_set, self.address_modes, self.transform) == (other.uv_set, other.address_modes, other.transform)


@dataclass(frozen=True, slots=True)
class Pbr:
    base_colour: Colour = WHITE
    base_colour_map: Map | None = None
    vertex_colour: bool = False
    """Whether the vertices' colours multiply the base colour."""
    metallic: float = 0.0
    roughness: float = 1.0
    metal_roughness_map: Map | None = None
    """Roughness in green, and metalness in blue."""
    normal_map: Map | None = None
    """In tangent space, with green towards the top of the image."""
    normal_scale: float = 1.0
    occlusion_map: Map | None = None
    """In red: the share of ambient light that reaches each point."""
    occlusion_strength: float = 1.0
    emissive: Vector = ZERO
    """From 0 to 1. The surface gives off `emission`."""
    emissive_map: Map | None = None
    emissive_strength: float = 1.0
    transmission: float = 0.0
    """The share of light that passes through, as through glass."""
    transmission_map: Map | None = None
    """In red."""
    blending: Blending = "opaque"
    alpha_cutoff: float | None = None
    """The surface is cut away where its alpha is below this."""
    two_sided: bool = False
    lit: bool = True
    lightmap: Map | None = None

    @property
    def emission(self) -> Vector:
        red, green, blue = (channel * self.emissive_strength for channel in self.emissive)
        return red, green, blue

    @property
    def named_maps(self) -> dict[str, Map]:
        """Those that it has, by field."""
        return {each.name: value for each in fields(self) if isinstance(value := getattr(self, each.name), Map)}

    @property
    def maps(self) -> list[Map]:
        return list(self.named_maps.values())

    @property
    def needs_metal_lighting(self) -> bool:
        """Whether a colour and a highlight will not do.

        They do for a wholly rough metal, which looks matte, and is what glTF makes of a material that says nothing.
        """
        is_metal = self.metallic > 0 and (self.metallic, self.roughness) != (1, 1)
        return self.lit and (is_metal or self.metal_roughness_map is not None)
