"""What the maps of a PBR material do to its fragments. Metal gets a look that is alike, not OGRE's equations."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.material import Material, Pass
from ogretool.model.material.derivation import unit_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.material.srgb import shown_colour
from ogretool.render.fragments import Fragments
from ogretool.shading.columns import column
from ogretool.shading.passes import Pipeline

_METAL_KEEPS = 0.6  # of its diffuse colour, in place of the surroundings that it would mirror


class Gloss(NamedTuple):
    """Highlights, which may differ from fragment to fragment, and the share of the diffuse colour that they leave."""

    specular: Array
    shininess: Array | float
    matte: Array | float = 1.0


def passes_to_draw(material: Material) -> list[Pass]:
    """OGRE shows the base colour of metal as linear light, where a plain pass takes the numbers as they are."""
    first, *later = material.passes
    if material.pbr and material.pbr.needs_metal_lighting:
        colour = (*shown_colour(material.pbr.base_colour)[:3], first.diffuse[3])
        first = replace(first, ambient=colour, diffuse=colour)
    return [first, *later]


def apply_maps(pbr: Pbr, fragments: Fragments, pipeline: Pipeline) -> Gloss | None:
    """Tilt the fragments' normals, and give the gloss of a material that needs metal lighting."""

    def sample(source: Map | None) -> Array:
        return pipeline.texels(unit_of(source), fragments)[:3] if source else column((1, 1, 1))

    if pbr.normal_map and pbr.lit:
        fragments.tilt((2 * sample(pbr.normal_map) - 1) * column((pbr.normal_scale, pbr.normal_scale, 1)))
    if not pbr.needs_metal_lighting:
        return None
    _, roughness, metallic = (sample(pbr.metal_roughness_map) * column((1, pbr.roughness, pbr.metallic))).clip(0, 1)
    colour = sample(pbr.base_colour_map) * column(shown_colour(pbr.base_colour)[:3])
    specular = (1 - roughness) / 2 * (1 - metallic) + colour * metallic * (1 - roughness / 2)
    shininess = 2 / np.maximum(roughness, 0.1) ** 4 - 2
    return Gloss(specular, shininess, 1 - metallic * np.float32(1 - _METAL_KEEPS))
