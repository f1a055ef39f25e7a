"""Where the picture is taken from. In view space the eye is at the origin and looks along -Z, with Y up."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ogretool.core.errors import JobError
from ogretool.geometry.arrays import Array, area_normals, rotation_matrix, unit_vectors
from ogretool.geometry.transform import FORWARD, Transform, rotate
from ogretool.model.level import EYE_HEIGHT, PLAYER_STARTS
from ogretool.model.level.games import GAMES
from ogretool.model.scene import Camera, Scene
from ogretool.operations.flatten import Part
from ogretool.render.shot import Shot

_GAME_FOV, _FRAMING_FOV = 90.0, 40.0
_FRAME_FILLED = 0.9
_LARGEST = 1e15
_CAMERAS_TRIED, _PARTS_WEIGHED = 4, 256
_THREE_QUARTERS = unit_vectors(
    np.array([(x, y, z) for y, z, x in itertools.product((0.6, -0.6), (1, -1), (0.75, -0.75))])
)


@dataclass(frozen=True, slots=True)
class View:
    eye: Array
    axes: Array
    """Rows: right, up and back."""
    size: tuple[int, int]
    half_width: float
    """Of the picture: at a distance of one, or anywhere if the view is `parallel`."""
    parallel: bool = False

    @property
    def pixel(self) -> float:
        """A pixel's width, measured as `half_width` is."""
        return 2 * self.half_width / self.size[0]

    def points(self, world: ArrayLike) -> Array:
        result: Array = (world - self.eye) @ self.axes.T
        return result

    def directions(self, world: ArrayLike) -> Array:
        result: Array = world @ self.axes.T
        return result

    def rays(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Origins and directions, shaped (3, n), through places given in pixels. Distances along them are depths."""
        spread = np.empty((3, len(x)), np.float32)
        spread[0], spread[1] = (x - self.size[0] / 2) * self.pixel, (self.size[1] / 2 - y) * self.pixel
        spread[2] = 0 if self.parallel else -1
        fixed = np.zeros_like(spread)
        fixed[2] = -1 if self.parallel else 0
        return (spread, fixed) if self.parallel else (fixed, spread)

    def pixel_at(self, depths: Array) -> Array:
        """A pixel's width in world units, at each depth."""
        return np.full_like(depths, self.pixel) if self.parallel else depths * self.pixel

    def frames(self, points: Array, corners: Array) -> Array:
        """Which triangles, given as rows into points in view space, are finite and not wholly off the picture."""
        x, y, z = points.T
        across, up = (self.pixel_at(-z) * (pixels / 2 + 1) for pixels in self.size)
        sides = np.packbits([x > across, x < -across, y > up, y < -up, z >= 0], axis=0)[0]
        is_finite = np.isfinite((x + y + z).astype(np.float32))
        result: Array = (np.bitwise_and.reduce(sides[corners], axis=1) == 0) & is_finite[corners].all(axis=1)
        return result


def choose_view(scene: Scene, parts: list[Part], shot: Shot) -> View:
    """The view asked for; else a camera that faces something; else a player start; else one that frames all."""
    if shot.eye is not None:
        eye = np.array(shot.eye, np.float64)
        target = _middle(_finite_points(parts)) if shot.look is None else np.array(shot.look)
        return _aimed(eye, target - eye, shot, _GAME_FOV)
    cameras = (view for view in itertools.islice(_camera_views(scene, shot), _CAMERAS_TRIED) if _shows(view, parts))
    own = next(cameras, None) or _player_view(scene, shot) or _framing_view(parts, shot)
    if shot.look is None:
        return own
    if (own.eye == shot.look).all():
        raise JobError("--look is where the eye is; give --eye too")
    return View(own.eye, _upright_axes(shot.look - own.eye), own.size, own.half_width, own.parallel)


def _camera_views(scene: Scene, shot: Shot) -> Iterator[View]:
    placed = [(node, world) for node, world in scene.placed_nodes() if _is_usable(world)]
    for node, world in placed:
        for camera in (each for each in node.objects if isinstance(each, Camera)):
            eye, target = np.array(world.position), node.track_target
            tracked = target and next(
                (at.point(target.position) for each, at in placed if each.name == target.node), None
            )
            axes = _upright_axes(tracked - eye) if tracked else rotation_matrix(world).T
            parallel = camera.projection == "orthographic" and shot.fov is None
            half_height = camera.ortho_half_height if parallel else math.tan(min(max(camera.fov_y, 0.01), 3.1) / 2)
            half_width = _half_width(shot.fov) if shot.fov else half_height * shot.size[0] / shot.size[1]
            yield View(eye, axes, shot.size, half_width, parallel)


def _shows(view: View, parts: list[Part]) -> bool:
    return not parts or any(view.frames(view.points(part.positions), part.triangles).any() for part in parts)


def _player_view(scene: Scene, shot: Shot) -> View | None:
    """A scene does not say which game it came from, so any game's start will do; Quake 3's first."""
    for starts in (PLAYER_STARTS, {name for game in GAMES.values() for name in game.starts}):
        for node, world in scene.placed_nodes():
            if str(node.user_data.get("classname")) in starts and _is_usable(world):
                x, _, z = rotate(world.rotation, FORWARD)
                return _aimed(np.add(world.position, (0, EYE_HEIGHT, 0)), np.array([x, 0, z]), shot, _GAME_FOV)
    return None


def _framing_view(parts: list[Part], shot: Shot) -> View:
    points = _finite_points(parts)
    axes, middle = _upright_axes(-_best_side(parts)), _middle(points)
    local = (points - middle) @ axes.T
    half_width = _half_width(shot.fov or _FRAMING_FOV)
    slopes = np.array([half_width, half_width * shot.size[1] / shot.size[0]]) * _FRAME_FILLED
    # Slide each side of the frustum in until it touches; opposite sides then meet where the eye belongs.
    high, low = ((sign * local[:, :2] + slopes * local[:, 2:]).max(axis=0) for sign in (1, -1))
    distance = max(((high + low) / 2 / slopes).max(), local[:, 2].max() * 1.01) or 1.0
    return View(middle + np.append((high - low) / 2, distance) @ axes, axes, shot.size, half_width)


def _best_side(parts: list[Part]) -> Array:
    """From the front, right and above, unless that shows mostly backs, which are not drawn."""
    shown = np.zeros(len(_THREE_QUARTERS))
    for part in parts[:: len(parts) // _PARTS_WEIGHED + 1]:
        if part.triangles.shape[1] == 3:
            facing = area_normals(part.positions[part.triangles]) @ _THREE_QUARTERS.T
            shown += np.nan_to_num(facing, posinf=0).clip(min=0).sum(axis=0)
    result: Array = _THREE_QUARTERS[np.argmax(shown >= shown.max() / 4)]
    return result


def _aimed(eye: Array, forward: Array, shot: Shot, fov: float) -> View:
    return View(eye, _upright_axes(forward), shot.size, _half_width(shot.fov or fov))


def _upright_axes(forward: Array) -> Array:
    back = -unit_vectors(forward if forward.any() else np.array(FORWARD))
    right = unit_vectors(np.cross((0, 1, 0), back)) if back[::2].any() else np.array([1.0, 0.0, 0.0])
    return np.array([right, np.cross(back, right), back])


def _half_width(fov: float) -> float:
    return math.tan(math.radians(fov) / 2)


def _is_usable(world: Transform) -> bool:
    return math.hypot(*world.position, *world.rotation) < _LARGEST


def _finite_points(parts: list[Part]) -> Array:
    points = np.concatenate([np.empty((0, 3)), *(part.positions for part in parts)])
    points = points[(np.abs(points) < _LARGEST).all(axis=1)]
    return points if len(points) else np.zeros((1, 3))


def _middle(points: Array) -> Array:
    result: Array = (points.min(axis=0) + points.max(axis=0)) / 2
    return result
