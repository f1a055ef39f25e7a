"""A level's entities as nodes, with their keys as user data."""

import math
import re

from ogretool.geometry.transform import FORWARD, Quaternion, Vector, float32, rotation_between, z_up_to_y_up
from ogretool.model.level import LevelEntity, quake_number
from ogretool.model.level.data import KEY_PREFIX
from ogretool.model.level.facing import entity_angles, rotation_of_angles
from ogretool.model.scene import Light, Node, UserData

_DEFAULT_INTENSITY = 300.0
# q3map2 gives a point light 7500 * intensity / distance ** 2, where 64 is shown as full brightness.
_PHOTONS = 7500
_FULL_BRIGHTNESS = 64
_SPOT_RADIUS = 64.0
_SPOT_BLUR = 16.0


def entity_node(entity: LevelEntity, name: str, targets: dict[str, Vector]) -> tuple[Node, list[tuple[str, str]]]:
    """The node, and the entity's pairs that its user data cannot hold."""
    user_data: UserData = {key: value for key, value in entity.pairs if not key.startswith(KEY_PREFIX)}
    last = {key: number for number, (key, _) in enumerate(entity.pairs)}
    shadowed = [pair for number, pair in enumerate(entity.pairs) if pair[0] not in user_data or last[pair[0]] != number]
    node = Node(name, user_data=user_data)
    if entity.is_world:
        return node, shadowed
    node.position = _scene_point(entity.vector("origin"))
    if entity.model is None:
        # On a brush model the angles are a direction of travel.
        node.rotation = _rounded(rotation_of_angles(entity_angles(entity)))
    if entity.classname.lower() == "light":
        _add_light(node, entity, targets.get(entity.get("target")))
    return node, shadowed


def node_name(entity: LevelEntity, number: int) -> str:
    if number == 0 and entity.is_world:
        return "worldspawn"
    return re.sub(r"[^\w.-]+", "_", f"{entity.classname or 'entity'}_{number}")


def _scene_point(point: Vector) -> Vector:
    x, y, z = map(float32, z_up_to_y_up(point))
    return (x, y, z)


def _rounded(rotation: Quaternion) -> Quaternion:
    w, x, y, z = (float32(round(part, 9)) + 0.0 for part in rotation)
    return (w, x, y, z)


def _add_light(node: Node, entity: LevelEntity, target: Vector | None) -> None:
    intensity = abs(quake_number(entity.get("_light") or entity.get("light"))) or _DEFAULT_INTENSITY
    colour = entity.vector("_color", (1.0, 1.0, 1.0))
    red, green, blue = (float32(max(part, 0) / max(*colour, 1e-6)) for part in colour)
    photons = _PHOTONS * max(intensity, 1e-6)
    light = Light(f"{node.name}_light", diffuse=(red, green, blue, 1.0), range=float32(math.sqrt(photons)))
    light.quadratic = float32(_FULL_BRIGHTNESS / photons)
    aim = _scene_point(target) if target else node.position
    if distance := math.dist(aim, node.position):
        x, y, z = (to - start for to, start in zip(aim, node.position, strict=True))
        node.rotation = _rounded(rotation_between(FORWARD, (x, y, z)))
        radius = abs(quake_number(entity.get("radius"))) or _SPOT_RADIUS
        light.type = "spot"
        light.inner_angle = float32(2 * math.atan(max(radius - _SPOT_BLUR, 0) / distance))
        light.outer_angle = float32(2 * math.atan((radius + _SPOT_BLUR) / distance))
    node.objects.append(light)
