"""Entities and their brushwork as the text of a `.map`, laid out as Radiant does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ogretool.core.losses import Losses
from ogretool.core.names import encode_name
from ogretool.formats.context import WriteContext
from ogretool.formats.quake_map import projections
from ogretool.geometry.arrays import Array, dot
from ogretool.model.level.brushwork import SHADER_FOLDER, Brushwork, MapEntity, Patch, normals_of

# TrenchBroom takes the game and the form from the first lines.
_EDITOR_NAMES = {"classic": "Quake3 (legacy)", "valve": "Quake3 (Valve)", "primitives": "Quake3"}
_PLANE = "( %s %s %s ) ( %s %s %s ) ( %s %s %s ) "
_SIDES = {
    "classic": _PLANE + "%s %s %s %s %s %s %s %s %s",
    "valve": _PLANE + "%s [ %s %s %s %s ] [ %s %s %s %s ] %s %s %s %s %s %s",
    "primitives": _PLANE + "( ( %s %s %s ) ( %s %s %s ) ) %s %s %s %s",
}
_SKEWED = 0.01


class MapSource(NamedTuple):
    entities: list[MapEntity]
    """The world first. Projections are in repeats for the form `primitives`, and else in pixels."""
    form: str


def write(source: MapSource, context: WriteContext) -> bytes:
    losses = Losses()
    lines = ["// Game: Quake 3", f"// Format: {_EDITOR_NAMES[source.form]}"]
    whole = Brushwork.joined([entity.brushwork for entity in source.entities])
    sides, first = _side_lines(whole, source.form, losses), 0
    opening, closing = ("{\nbrushDef\n{", "}\n}") if source.form == "primitives" else ("{", "}")
    for number, (keys, brushwork, _) in enumerate(source.entities):
        lines += [f"// entity {number}", "{", *(_pair(key, value, losses) for key, value in keys.pairs)]
        for brush, count in enumerate(brushwork.brushes["side_count"].tolist()):
            lines += [f"// brush {brush}", opening, *sides[first : first + count], closing]
            first += count
        for brush, patch in enumerate(brushwork.patches, len(brushwork.brushes)):
            lines += [f"// brush {brush}", *_patch_lines(patch, brushwork.shaders[patch.shader])]
        lines.append("}")
    losses.report_to(context.report)
    context.side_files |= context.files
    return encode_name("\n".join([*lines, ""]))


def _pair(key: str, value: str, losses: Losses) -> str:
    on_one_line = [each.replace('"', "'").replace("\r", " ").replace("\n", " ") for each in (key, value)]
    if on_one_line != [key, value]:
        losses.add("a .map cannot hold the quotes or line breaks in {}", "key", key)
    return '"{}" "{}"'.format(*on_one_line)


def _shader_word(name: str) -> str:
    word = name[len(SHADER_FOLDER) :].replace('"', "'").replace("\n", " ")
    return word if word.split() == [word] and "//" not in word else f'"{word}"'


def _words(numbers: Array) -> Array:
    """As text without exponents, which old editors cannot read. Most numbers repeat, so each is formatted once."""
    values, places = np.unique(numbers.round(8) + 0.0, return_inverse=True)
    words = np.array([f"{value:.8f}".rstrip("0").rstrip(".") for value in values.tolist()], object)
    return words[places].reshape(numbers.shape)


def _side_lines(brushwork: Brushwork, form: str, losses: Losses) -> list[str]:
    sides = brushwork.sides
    points, projection = sides["points"], sides["projection"]
    normals = normals_of(points)
    shaders = np.array([_shader_word(name) for name in brushwork.shaders], object)[sides["shader"], None]
    if form == "primitives":
        texture = [_words(projections.as_primitive(normals, points[:, 0], projection)), shaders]
    elif form == "valve":
        texture = [shaders, _words(projections.as_valve(projection))]
    else:
        numbers = projections.as_classic(normals, points[:, 0], projection)
        for shader in sides["shader"][_differ(projections.classic(normals, numbers), projection, normals)].tolist():
            sentence = "the classic form cannot skew the textures of {}; --map-form valve or primitives can"
            losses.add(sentence, "side", brushwork.shaders[shader])
        texture = [shaders, _words(numbers)]
    flags = np.column_stack([sides[name] for name in ("contents", "surface_flags", "value")]).astype(np.int32)
    rows = np.hstack([_words(points.reshape(-1, 9)), *texture, _words(flags)])
    return [_SIDES[form] % tuple(row) for row in rows.tolist()]


def _differ(first: Array, second: Array, normals: Array) -> Array:
    """Whether two projections run apart along the plane."""
    axes = projections.primitive_axes(normals).swapaxes(1, 2)
    wanted, error = second[:, :, :3] @ axes, (first - second)[:, :, :3] @ axes
    return np.asarray((dot(error, error) > _SKEWED**2 * dot(wanted, wanted)).any(axis=1))


def _patch_lines(patch: Patch, shader: str) -> Iterator[str]:
    rows, columns, _ = patch.points.shape
    yield f"{{\npatchDef2\n{{\n{_shader_word(shader)}\n( {columns} {rows} 0 0 0 )\n("
    for column in _words(patch.points.swapaxes(0, 1)).tolist():
        yield f"( {' '.join('( ' + ' '.join(point) + ' )' for point in column)} )"
    yield ")\n}\n}"
