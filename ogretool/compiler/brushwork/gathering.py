"""Takes a scene's brushwork apart into the level's models, in world space, and says what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ogretool.compiler.brushwork.sealing import Seal
from ogretool.compiler.brushwork.shaders import SideShaders
from ogretool.compiler.brushwork.solids import Solids, sound_part, without_origin_brushes
from ogretool.compiler.brushwork.unheeded import LEFT_OUT, report_shaders
from ogretool.compiler.carried.source import Placement
from ogretool.compiler.entities.keys import keys_of
from ogretool.core.findings import counted, examples
from ogretool.geometry.arrays import Array
from ogretool.geometry.jit import compile_notice
from ogretool.geometry.transform import Transform, y_up_to_z_up
from ogretool.model.level import LevelEntity
from ogretool.model.level.brushwork import BRUSHWORK_KEY, Brushwork
from ogretool.model.level.records import Contents
from ogretool.model.scene import Node, Scene
from ogretool.resources.bundle import Bundle

_OF_THE_WORLD = ("", "worldspawn", "func_group", "func_detail")
_OMITTED = "_tb_layer_omit_from_export"
_OFF_THE_FLOOR = (0, 0, 1)
_MOST_STEPS = 12


@dataclass(slots=True)
class Model:
    node: Node
    brushwork: Brushwork
    """About `origin`."""
    origin: Array = field(default_factory=lambda: np.zeros(3))


def keys_at(node: Node) -> LevelEntity:
    return LevelEntity(keys_of(node.user_data))


class Gathered:
    def __init__(self, bundle: Bundle[Scene]) -> None:
        self._bundle, self._report = bundle, bundle.report
        self.shaders = SideShaders(bundle.resources.game)
        self.omitted: set[int] = set()
        """By their `id`, the nodes in layers that are not to be exported."""
        self.taken: set[int] = set()
        """And those that are now part of a model, or were only groups."""
        self.models: list[Model] = []
        self._points: list[tuple[Node, Transform]] = []
        world, parts = Node("worldspawn", user_data={"classname": "worldspawn"}), []
        for node, placed, brushwork in self._placed():
            classname = keys_at(node).classname.lower()
            if classname == "worldspawn" and not world.line:
                world = replace(node, line=node.line or 1)
            if classname in _OF_THE_WORLD:
                parts.append(_as_detail(brushwork) if classname == "func_detail" else brushwork)
            else:
                self._add_model(node, placed, brushwork)
        self.world = Model(world, without_origin_brushes(Brushwork.joined(parts), self.shaders)[0])
        self._report_shaders()

    def _placed(self) -> Iterator[tuple[Node, Transform, Brushwork]]:
        self._omit_layers()
        for node, placed in self._bundle.root.placed_nodes():
            if id(node) in self.omitted:
                continue
            brushwork = self._bundle.generated.brushwork.get(str(node.user_data.get(BRUSHWORK_KEY)))
            if keys_at(node).classname.lower() in LEFT_OUT:
                self.taken.add(id(node))
            elif brushwork is not None:
                self.taken.add(id(node))
                yield node, placed, sound_part(brushwork.transformed(Placement(placed).matrix), self._report)
            elif BRUSHWORK_KEY in node.user_data:
                self._report.loss(f"the brushes of '{node.name}' stayed in the bundle that its .map was loaded into")
            elif keys_at(node).classname.lower() == "func_group":
                self.taken.add(id(node))
            elif keys_at(node).get("origin"):
                self._points.append((node, placed))

    def _omit_layers(self) -> None:
        layers = [node for node in self._bundle.root.nodes() if str(node.user_data.get(_OMITTED)) == "1"]
        for layer in layers:
            self.omitted |= {id(node) for node in Scene(root=layer).nodes()}
        if layers:
            names = examples(keys_at(layer).get("_tb_name") or layer.name for layer in layers)
            message = f"left out {counted(len(layers), 'layer')} that the editor omits from export: {names}"
            self._report.add("note", "map/omitted-layer", message)

    def _add_model(self, node: Node, placed: Transform, brushwork: Brushwork) -> None:
        brushwork, origin = without_origin_brushes(brushwork, self.shaders)
        if origin is None:
            origin = np.array(y_up_to_z_up(placed.position)) * bool(keys_at(node).get("origin"))
        if not brushwork:
            message = f"this {keys_at(node).classname} has no brush left to be made of; it is left out"
            self._report.add("warning", "map/broken-brush", message, line=node.line)
            return
        self.models.append(Model(node, brushwork.moved(-origin), origin))

    def _report_shaders(self) -> None:
        lines: dict[int, list[int]] = {}
        for brushwork in (model.brushwork for model in (self.world, *self.models)):
            numbers = self.shaders.numbers(brushwork.shaders).tolist()
            uses = brushwork.sides[["shader", "line"]].tolist() + [
                (each.shader, each.line) for each in brushwork.patches
            ]
            for shader, line in uses:
                lines.setdefault(numbers[shader], []).append(line)
        report_shaders(lines, self.shaders, self._report)
        for number, found in lines.items():
            if self.shaders.made[number].is_found:
                continue
            name, sides = self.shaders.made[number].name, counted(len(found), "side")
            message = f"{sides} with this name, which is no shader or image of the game; -r adds a place to look"
            self._report.add("warning", "map/missing-shader", message, line=min(found) or None, where=name)

    @cached_property
    def world_solids(self) -> Solids | None:
        brushwork = self.world.brushwork
        return Solids(brushwork, self.shaders, is_world=True) if len(brushwork.brushes) else None

    def seal(self) -> Seal | None:
        """Also reports a leak. None for a map that has nothing to seal, or nothing to seal it with."""
        if not (self.world_solids and self.world_solids.is_structural.any() and self._points):
            return None
        points = np.array([y_up_to_z_up(placed.position) for _, placed in self._points]) + _OFF_THE_FLOOR
        with compile_notice(self._report, 0):
            seal = Seal(self.world_solids, points)
        if leak := seal.leak():
            node, others = self._points[leak.point][0], int(seal.is_in_void.sum()) - 1
            steps = leak.trail[np.unique(np.linspace(0, len(leak.trail) - 1, _MOST_STEPS).round().astype(int))]
            trail = " > ".join(f"({x:g} {y:g} {z:g})" for x, y, z in (np.rint(steps) + 0.0).tolist())
            too = f", as can {counted(others, 'other entity', 'other entities')}" if others else ""
            message = f"this {keys_at(node).classname} can reach the void{too}; the way out is {trail}"
            self._report.add("warning", "map/leak", message, line=node.line, where=node.place)
        return seal


def _as_detail(brushwork: Brushwork) -> Brushwork:
    sides = brushwork.sides.copy()
    sides["contents"] |= np.uint32(Contents.DETAIL)
    return replace(brushwork, sides=sides)
