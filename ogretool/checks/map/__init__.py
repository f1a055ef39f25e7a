"""Scenes that hold brushwork, as a `.map` gives them. The compiler's first stage finds the faults, with their lines."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ogretool.checks.rule import Check, CheckSettings, Rule
from ogretool.core.findings import Finding, Report
from ogretool.core.kinds import Kind
from ogretool.resources.bundle import Bundle

# fmt: off
RULES: tuple[Rule, ...] = (
    Rule("map/broken-brush", "error", "A brush is no closed solid, or a side has no plane.",
        "Compilers drop the brush, which leaves a hole, or stretch it to the edge of the world.",
        "Delete the brush at that line, and draw it again."),
    Rule("map/leak", "error", "An entity stands in the void, or can reach it through a gap.",
        "q3map2 makes no visibility data. ogretool keeps and lights the outer faces too.",
        "Move the entity inside, or close the gap that the trail passes with a structural brush."),
    Rule("map/missing-model", "error", "The model of a misc_model was not found.",
        "The level is compiled without it.", "Add the game's folder with -r, or mend the `model` key."),
    Rule("map/missing-shader", "error", "A side or patch names neither a shader nor an image of the game.",
        "The engine draws a grey grid, and the compiler has to guess the texture's size and contents.",
        "Add the game's folder with -r, or give the side another texture. A name has at most 63 bytes."),
    Rule("map/no-world", "error", "No entity has the class worldspawn.",
        "q3map2 takes the first entity for the world.", "Give the first entity that class."),
    Rule("map/not-followed", "warning", "An entity, a key or a shader asks q3map2 for what ogretool does not do.",
        "The level is compiled without it.", "Build it another way, or compile this map with q3map2."),
    Rule("map/hint-unused", "note", "Hint or lightgrid brushes have no effect.",
        "They only save q3map2 work, and the level looks the same.", "Nothing."),
    Rule("map/omitted-layer", "note", "A TrenchBroom layer is set to be omitted from export, and was left out.",
        "It is not in the level.", "Nothing, if that is meant."),
    Rule("map/joined-groups", "note", "The brushes of groups and layers became part of the world's mesh.",
        "", "Make a group a func_static to give it a node and a mesh of its own.", of_validate=False),
    Rule("convert/area-portal", "note", "An area portal does not part the level, so its door culls nothing.",
        "", "Put it within a func_door, and let it fill a doorway of structural brushes.", of_validate=False),
)
# fmt: on


def check_brushwork(bundle: Bundle[Any], _settings: CheckSettings) -> Iterator[Finding]:
    if not bundle.generated.brushwork:
        return
    from ogretool.compiler.brushwork.gathering import Gathered
    from ogretool.compiler.brushwork.props import with_props

    checked = replace(bundle, report=Report(bundle.report.path))
    Gathered(checked).seal()
    with_props(checked)
    yield from (finding for finding in checked.report.findings if finding.rule.startswith("map/"))


CHECKS: dict[Kind, tuple[Check, ...]] = {"scene": (check_brushwork,)}
