"""OGRE materials for the page: the model's passes as they are, with their images by number."""

from dataclasses import asdict
from typing import Any

from ogretool.model.material import BUILT_IN_MATERIALS, Material, Pass, TextureUnit
from ogretool.model.material.derivation import unit_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.render.pbr import passes_to_draw
from ogretool.resources.bundle import Bundle
from ogretool.viewer.exhibit import Fields
from ogretool.viewer.images import Images

_MOST_PASSES, _MOST_UNITS = 16, 12


class Materials:
    def __init__(self, bundle: Bundle[Any], images: Images) -> None:
        self._bundle, self._images = bundle, images
        self._numbers: dict[str, int] = {}
        self.listed: list[Fields] = []

    def number(self, name: str) -> int:
        if name not in self._numbers:
            self._numbers[name] = len(self.listed)
            self.listed.append({"name": name} | self._describe(name, self._bundle.material(name)))
        return self._numbers[name]

    def _describe(self, name: str, material: Material | None) -> Fields:
        if material and material.passes:
            # The model does not hold a material's own fog. Nearly always that is none, to keep a sky clear.
            takes_fog = not any(each.where.startswith("fog_override ") for each in material.unread)
            passes = [self._pass(each, takes_fog=takes_fog) for each in passes_to_draw(material)[:_MOST_PASSES]]
            pbr = self._pbr(material.pbr) if material.pbr and material.pbr.lit else None
            return {"origin": material.path, "line": material.line, "passes": passes, "pbr": pbr}
        white = {"passes": [self._pass(Pass(lighting=name != "BaseWhiteNoLighting", vertex_colour=True))]}
        if material or not name or name in BUILT_IN_MATERIALS:
            return white
        cause = "not found, and is drawn white; -r adds a place to look"
        self._bundle.report.add("warning", "convert/missing-material", f"the material '{name}' was {cause}")
        return white | {"fault": f"It was {cause}."}

    def _pass(self, owner: Pass, *, takes_fog: bool = True) -> Fields:
        return asdict(owner) | {
            "takes_fog": takes_fog,
            "units": [self._unit(unit) for unit in owner.units[:_MOST_UNITS]],
        }

    def _unit(self, unit: TextureUnit) -> Fields:
        return asdict(unit) | {"images": self._images.of_unit(unit)}

    def _map(self, source: Map | None) -> Fields | None:
        return self._unit(unit_of(source)) if source else None

    def _pbr(self, pbr: Pbr) -> Fields:
        return {
            "is_metal": pbr.needs_metal_lighting,
            "metallic": pbr.metallic,
            "roughness": pbr.roughness,
            "normal_scale": pbr.normal_scale,
            "normal_map": self._map(pbr.normal_map),
            "metal_roughness_map": self._map(pbr.metal_roughness_map),
        }
