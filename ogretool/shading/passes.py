"""OGRE's fixed-function pipeline: texture units, the alpha test and blending, pass after pass."""

import operator
from collections.abc import Callable
from typing import Protocol

import numpy as np

from ogretool.geometry.arrays import Array
from ogretool.model.material import OPAQUE, Combine, Pass, TextureUnit
from ogretool.model.material.uv_transform import UvTransform
from ogretool.shading.columns import dot
from ogretool.shading.textures import Textures

_MOST_PASSES = _MOST_UNITS = 16

_ONE, _ZERO = np.ones((1, 1), np.float32), np.zeros((1, 1), np.float32)
_COMPARISONS: dict[str, Callable[[Array, int], Array]] = {
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "greater_equal": operator.ge,
    "greater": operator.gt,
    "always_fail": lambda alphas, _: alphas < 0,
}
_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "modulate": operator.mul,
    "modulate_x2": lambda a, b: np.minimum(2 * a * b, 1),
    "modulate_x4": lambda a, b: np.minimum(4 * a * b, 1),
    "add": lambda a, b: np.minimum(a + b, 1),
    "add_signed": lambda a, b: np.clip(a + b - 0.5, 0, 1),
    "add_smooth": lambda a, b: a + b - a * b,
    "subtract": lambda a, b: np.maximum(a - b, 0),
    "dotproduct": lambda a, b: np.clip(4 * ((a - 0.5) * (b - 0.5)).sum(axis=0, keepdims=True), 0, 1),
}


class Surface(Protocol):
    """What a pass is drawn on. Values are shaped (channels, rays), and directions are in view space."""

    @property
    def colours(self) -> Array: ...
    @property
    def headings(self) -> Array: ...
    @property
    def normals(self) -> Array: ...
    def uvs(self, number: int) -> tuple[Array, Array]: ...


Shine = Callable[[Pass], tuple[Array, Array | None]]
"""Gives a lit pass its RGBA, and its highlights if it has any."""


class Pipeline:
    def __init__(self, textures: Textures, to_cube_map: Array) -> None:
        """`to_cube_map` turns directions in view space into those of cube maps."""
        self._textures = textures
        self._to_cube_map = to_cube_map.astype(np.float32)

    def draw(self, passes: list[Pass], surface: Surface, behind: Array, shine: Shine | None = None) -> Array:
        has_depth: Array | bool = False
        for each in passes[:_MOST_PASSES]:
            colour, alpha = self._shade(each, surface, shine)
            drawn = _passes_alpha_test(each, alpha) & (has_depth if each.depth_function == "equal" else True)
            blended = _blend(each, colour, alpha, behind)
            behind = np.broadcast_to(blended, behind.shape) if drawn is True else np.where(drawn, blended, behind)
            has_depth = has_depth | (drawn & each.depth_write)
        return behind

    def _shade(self, owner: Pass, surface: Surface, shine: Shine | None) -> tuple[Array, Array]:
        lit, highlights = shine(owner) if owner.lighting and shine else (None, None)
        stack = _Stack(lambda: surface.colours if lit is None else lit)
        needs_alpha = bool(owner.alpha_test) or any("src_alpha" in factor for factor in owner.blend)
        needs_alpha |= any(unit.colour.operation == "blend_current_alpha" for unit in owner.units)
        for unit in owner.units[:_MOST_UNITS]:
            stack.add(unit, self.texels(unit, surface), with_alpha=needs_alpha)
        colour = stack.current(alpha=False)
        alpha = stack.current(alpha=True) if needs_alpha else _ONE
        return colour if highlights is None else np.minimum(colour + highlights, 1), alpha

    def texels(self, unit: TextureUnit, surface: Surface) -> Array:
        if not unit.images:
            return np.ones((4, 1), np.float32)
        if unit.cubic:
            directions = surface.normals if unit.environment_map == "cubic_normal" else _reflections(surface)
            return self._textures.sample_cube(unit, self._to_cube_map @ directions)
        uvs, steps = (_sphere_map(surface), _ZERO[0]) if unit.environment_map else surface.uvs(unit.uv_set)
        transform = UvTransform.of(unit)
        if transform != UvTransform():
            along_u, along_v, offset = np.array([*transform.axes, transform.offset], np.float32)[..., None]
            uvs = along_u * uvs[0] + along_v * uvs[1] + offset
            steps = steps * np.float32(abs(transform.scale[0] * transform.scale[1]) ** 0.5)
        return self._textures.flat(unit).sample(uvs, steps)


class _Stack:
    """The result of a pass's texture units so far. The diffuse colour is worked out only if one of them uses it."""

    def __init__(self, diffuse: Callable[[], Array]) -> None:
        self._diffuse = diffuse
        self._results: dict[bool, Array] = {}

    def current(self, *, alpha: bool) -> Array:
        return self._results[alpha] if alpha in self._results else _channels(self._diffuse(), alpha=alpha)

    def add(self, unit: TextureUnit, texels: Array, *, with_alpha: bool) -> None:
        colour = self._combine(unit.colour, texels, alpha=False)
        if with_alpha:
            self._results[True] = self._combine(unit.alpha, texels, alpha=True)
        self._results[False] = colour

    def _combine(self, combine: Combine, texels: Array, *, alpha: bool) -> Array:
        # The numbers of a `colour_op_ex` are the share of `blend_manual`, and then each manual source's own.
        numbers = list(combine.manual)
        share = numbers.pop(0) if combine.operation == "blend_manual" and numbers else 0.0
        width = 1 if alpha else 3
        if combine.first == combine.second == "src_manual":
            width = max(width, len(numbers) // 2)
        later = numbers[width:] if combine.first == "src_manual" else numbers
        if combine.operation == "source2":
            return self._source(combine.second, texels, later, alpha=alpha)
        first = self._source(combine.first, texels, numbers, alpha=alpha)
        if combine.operation == "source1":
            return first
        second = self._source(combine.second, texels, later, alpha=alpha)
        if combine.operation in _OPERATIONS:
            return _OPERATIONS[combine.operation](first, second)
        return np.asarray(second + (first - second) * self._share(combine.operation, texels, share, alpha=alpha))

    def _source(self, name: str, texels: Array, numbers: list[float], *, alpha: bool) -> Array:
        if name == "src_manual":
            return np.array([*numbers, 1, 1, 1][: 1 if alpha else 3], np.float32).clip(0, 1)[:, None]
        if name == "src_current":
            return self.current(alpha=alpha)
        if name == "src_specular":
            return _ZERO
        return _channels(texels if name == "src_texture" else self._diffuse(), alpha=alpha)

    def _share(self, operation: str, texels: Array, manual: float, *, alpha: bool) -> Array | float:
        if operation == "blend_manual":
            return manual
        if operation == "blend_current_alpha":
            return self.current(alpha=True)
        source = texels if operation == "blend_texture_alpha" else self._diffuse()
        return _channels(source, alpha=alpha or operation != "blend_diffuse_colour")


def _channels(rgba: Array, *, alpha: bool) -> Array:
    return rgba[3:] if alpha else rgba[:3]


def _passes_alpha_test(owner: Pass, alpha: Array) -> Array | bool:
    if owner.alpha_test is None or owner.alpha_test[0] not in _COMPARISONS:
        return True
    comparison, value = owner.alpha_test
    return _COMPARISONS[comparison](np.rint(alpha * 255), value)


def _blend(owner: Pass, colour: Array, alpha: Array, behind: Array) -> Array:
    if owner.blend == OPAQUE:
        return colour
    # The picture has no alpha of its own, which reads as one.
    factors = {"zero": _ZERO, "src_colour": colour, "dest_colour": behind, "src_alpha": alpha}
    ours, theirs = (
        1 - factors.get(name.removeprefix("one_minus_"), _ONE)
        if name.startswith("one_minus_")
        else factors.get(name, _ONE)
        for name in owner.blend
    )
    result: Array = np.minimum(colour * ours + behind * theirs, 1)
    return result


def _reflections(surface: Surface) -> Array:
    result: Array = surface.headings - 2 * dot(surface.headings, surface.normals) * surface.normals
    return result


def _sphere_map(surface: Surface) -> Array:
    x, y, z = _reflections(surface)
    result: Array = np.array([x, y]) / (2 * np.sqrt(x * x + y * y + (z + 1) ** 2)) + np.float32(0.5)
    return result
