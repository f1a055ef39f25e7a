"""Reads `<environment>`: ambient light, background, fog and skies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ogretool.formats.dotscene.objects import DEFAULT_MATERIAL
from ogretool.formats.dotscene.reading import Reading, put_back, take_all, take_merged
from ogretool.formats.dotscene.rotations import child_rotation
from ogretool.geometry.transform import NO_ROTATION, WHITE, float32
from ogretool.model.scene import Fog, Scene, Sky, SkyBox, SkyDome, SkyPlane, words_of
from ogretool.model.scene.element import Element

INACTIVE = "inactive"
"""Holds the skies that are switched off, because OGRE 14 draws a box or plane whatever its `active` says."""


def read_environment(reading: Reading, element: Element, scene: Scene) -> None:
    scene.ambient = reading.child_colour(element, "colourAmbient", None)
    scene.background = reading.child_colour(element, "colourBackground", None)
    scene.fog = reading.part(element, ["fog"], partial(_fog, reading, element), None)
    inactive = take_merged(element, INACTIVE) or Element(INACTIVE)
    for tag, read in (("skyBox", _sky_box), ("skyDome", _sky_dome), ("skyPlane", _sky_plane)):
        for parent in (inactive, element):
            sky = reading.part(parent, [tag], partial(_sky, reading, read, parent is element), None)
            scene.skies += [sky] if sky else []
            if sky and not sky.active and parent is element:
                inactive.children += take_all(element, tag)  # its extension data goes where it will be written
    put_back(element, inactive)


def _fog(reading: Reading, environment: Element, element: Element) -> Fog:
    modes = words_of(Fog, "mode")
    numbered = {str(number): mode for number, mode in enumerate(modes)}
    if element.attributes.get("mode") in numbered:
        element.attributes["mode"] = numbered[element.attributes["mode"]]
    fog = Fog(reading.word(element, "mode", modes, "none"), line=element.line)
    reading.respell(element, "density", "expDensity")
    fog.density = reading.number(element, "density", fog.density)
    for name, old in (("start", "linearStart"), ("end", "linearEnd")):
        is_fraction = reading.respell(element, name, old) and reading.dialect.fog_in_fractions
        unit = _far_distance(reading, environment, element) if is_fraction else 1
        setattr(fog, name, float32(reading.double(element, name, getattr(fog, name)) * unit))
    fog.colour = reading.child_colour(element, "colour", WHITE, "colourDiffuse", "colorDiffuse")
    return fog


def _far_distance(reading: Reading, environment: Element, fog: Element) -> float:
    clipping = environment.find("clipping")
    if clipping and clipping.attributes.get("far"):
        return reading.parse(clipping.attributes["far"], "far", clipping)
    message = "the fog's range is a fraction of the far distance, which <environment> does not give; it is left as is"
    reading.warn("scene/missing-value", message, fog)
    return 1


def _sky(reading: Reading, read: Callable[[Reading, Element], Sky], is_loaded: bool, element: Element) -> Sky:
    release = reading.options.release
    reading.respell(element, "active", "enable")
    is_unsaid = "active" not in element.attributes
    active = reading.flag(element, "active", True) and is_loaded
    obeys_active = element.tag in release.switched_skies
    if is_loaded and is_unsaid and obeys_active:
        reading.warn("scene/sky-switch", f'{release} shows no <{element.tag}> without active="true"', element)
    elif is_loaded and not active and not obeys_active:
        reading.warn("scene/sky-switch", f'{release} shows a <{element.tag}> despite active="false"', element)
    return replace(
        read(reading, element),
        material=element.attributes.pop("material", "") or DEFAULT_MATERIAL,
        draw_first=reading.flag(element, "drawFirst", True),
        active=active,
        line=element.line,
    )


def _sky_box(reading: Reading, element: Element) -> SkyBox:
    rotation = child_rotation(reading, element) or NO_ROTATION
    return SkyBox(distance=reading.number(element, "distance", 5000), rotation=rotation)


def _sky_dome(reading: Reading, element: Element) -> SkyDome:
    return SkyDome(
        curvature=reading.number(element, "curvature", 10),
        tiling=reading.number(element, "tiling", 8),
        distance=reading.number(element, "distance", 4000),
        rotation=child_rotation(reading, element) or NO_ROTATION,
    )


def _sky_plane(reading: Reading, element: Element) -> SkyPlane:
    number = partial(reading.number, element)
    return SkyPlane(
        normal=(number("planeX", 0), number("planeY", -1), number("planeZ", 0)),
        distance=number("planeD", 5000),
        scale=number("scale", 1000),
        tiling=number("tiling", 10),
        bow=number("bow", 0),
    )
