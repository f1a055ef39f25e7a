"""Finds all that shines in a scene: its lamps, its `light` entities, its sky and its glowing surfaces."""

from collections.abc import Sequence

import numpy as np

from ogretool.compiler.draft import Draft
from ogretool.compiler.faces.sky import DAYLIGHT, game_sky, sky_light
from ogretool.compiler.gathering.artwork import Artwork
from ogretool.compiler.gathering.finishes import Finish, Finishes
from ogretool.compiler.gathering.optics import Optics
from ogretool.compiler.light.bounces import QUALITIES
from ogretool.compiler.light.full import Lights
from ogretool.compiler.light.lamps import Lamp
from ogretool.compiler.light.modes import LightOptions
from ogretool.compiler.light.quake import WorldLight, entity_lamps, skylight_lamps, sun_lamps
from ogretool.compiler.light.skylight import Skylight
from ogretool.core.findings import Report, counted, examples
from ogretool.geometry.arrays import Array
from ogretool.geometry.groups import label_rows, maxima, minima
from ogretool.geometry.rays import RayTracer
from ogretool.model.level import PLAYER_BOX, PLAYER_STARTS, LevelEntity
from ogretool.model.material.srgb import linear_colour
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle

_LARGEST_FIXTURE = 256
_EYE = (0, 0, 26)
_NIGHT = (0.0, 0.0, 0.0)


def lights_of(
    bundle: Bundle[Scene],
    draft: Draft,
    finishes: Finishes,
    artwork: Artwork,
    lamps: Sequence[Lamp],
    triangles: Array,
    entities: Sequence[LevelEntity],
    options: LightOptions,
) -> Lights:
    """Of the surfaces and the entities, only those given count."""
    used = {finishes.made[number].shader: finishes.made[number].optics for number in np.unique(triangles["finish"])}
    quake_lamps = entity_lamps(entities, draft.entities)
    shader_suns = [lamp for optics in used.values() for lamp in _suns_of(optics, draft.entities[0])]
    has_sun = any(lamp.light.type == "directional" for lamp in lamps)
    if not (has_sun or len(draft.faces)) and (named := game_sky(bundle, draft.entities[0].get("sky"))):
        shader_suns += _suns_of(finishes.with_optics(Finish(named)).optics, draft.entities[0])
    glows = np.array([bool(each.optics.emission or each.optics.surface_light) for each in finishes.made])
    glowing = triangles[glows[triangles["finish"]]]

    colour, sky = options.sky, Skylight.even(options.sky or _NIGHT)
    # An earlier level's sky, and any other of the game's, shines as its shader says.
    if colour is None and not len(draft.faces) and not any(optics.is_sky for optics in used.values()):
        shining = [*lamps, *quake_lamps]
        if (sides := sky_light(bundle, artwork)) is not None:
            sky = Skylight(sides.astype(np.float32))
        elif shining or len(glowing) or _is_open_above(triangles, draft):
            is_day = any(lamp.light.type == "directional" for lamp in shining) or not (shining or len(glowing))
            colour = linear_colour(DAYLIGHT)[:3] if is_day else _NIGHT
            sky = Skylight.even(colour)
    return Lights(lamps, quake_lamps, shader_suns, sky, colour, glowing, options.bounces, QUALITIES[options.quality])


def _suns_of(optics: Optics, world: LevelEntity) -> list[Lamp]:
    light = optics.shader_light
    if optics.sky_colour is None or world.get("_noshadersun")[:1] == "1":
        return []
    suns = [lamp for sun in light.suns for lamp in sun_lamps(sun)]
    return suns + (skylight_lamps(optics.sky_colour * light.sky, light.sky_steps) if light.sky > 0 else [])


def _is_open_above(triangles: Array, draft: Draft) -> bool:
    """Whether there are player starts, and all stand under the open sky."""
    starts = viewpoints_of(draft, [])
    return bool(len(starts)) and not RayTracer(triangles["corners"]).blocked(starts, (0.01, 0.02, 1)).any()


def viewpoints_of(draft: Draft, lamps: Sequence[Lamp]) -> Array:
    """Places that are sure to be in the open air."""
    starts = [np.add(each.vector("origin"), _EYE) for each in draft.entities if each.classname in PLAYER_STARTS]
    return np.reshape([*starts, *(lamp.position for lamp in lamps if lamp.light.type != "directional")], (-1, 3))


def describe(lights: Lights, world: WorldLight) -> list[str]:
    """The kinds of light that there are, in words."""
    count = len({id(lamp.light) for lamp in (*lights.lamps, *lights.entity_lamps)})
    glowing = len(np.unique(lights.glowing["finish"]))
    sky = "a sky of " + ",".join(f"{part:.2g}" for part in lights.sky_colour) if lights.sky_colour else "the sky"
    found = {
        counted(count, "light"): count,
        counted(glowing, "glowing material"): glowing,
        sky: lights.sky or lights.shader_suns,
        "worldspawn's ambient light": np.any(world),
    }
    return [name for name, is_there in found.items() if is_there]


def are_fixtures(triangles: Array, lamps: Sequence[Lamp], report: Report) -> Array:
    """Which triangles belong to a small object around a lamp. OGRE shines through such a bulb or shade."""
    objects, corners = label_rows(triangles["object"]), triangles["corners"]
    lows, highs = minima(objects, corners.min(axis=1)), maxima(objects, corners.max(axis=1))
    largest = min(_LARGEST_FIXTURE, np.ptp(corners, axis=(0, 1)).max() / 2)
    is_small = (highs - lows < np.ptp(PLAYER_BOX, axis=0)).any(axis=1) & (highs - lows < largest).all(axis=1)
    fixtures, names = np.zeros(len(lows), bool), []
    for lamp in (lamp for lamp in lamps if lamp.light.type != "directional" and lamp.light.cast_shadows):
        if (around := is_small & ((lows < lamp.position) & (lamp.position < highs)).all(axis=1)).any():
            fixtures |= around
            names.append(lamp.light.name or "unnamed")
    if names:
        message = f"the small objects around {counted(len(names), 'light')} cast no shadow: {examples(names)}"
        report.add("note", "convert/light-fixture", message)
    result: Array = fixtures[objects]
    return result
