"""A level's sky as one of OGRE's: a box for a box, and a dome for clouds."""

import math
from dataclasses import replace
from typing import Any

from ogretool.converters.level_to_scene.materials import MaterialMaker
from ogretool.converters.level_to_scene.textures import Textures
from ogretool.geometry.transform import Quaternion, float32
from ogretool.model.material import OPAQUE, REPLACE, Material, Pass, TextureUnit
from ogretool.model.material.quake_shader import GROUND_RADIUS, Setting, Shader
from ogretool.model.scene import Sky, SkyBox, SkyDome
from ogretool.resources.bundle import Bundle

# A quarter turn, so that OGRE's front lies along Quake's +X and the top and bottom need no turning.
_BOX_ROTATION: Quaternion = (float32(math.sqrt(0.5)), 0.0, float32(-math.sqrt(0.5)), 0.0)

# OGRE, too, maps a dome onto a sphere round a point below the viewer, and assumes these sizes.
_OGRE_SPHERE_RADIUS = 100
_OGRE_CLOUD_HEIGHT = 5


def make_sky(shader: Shader, bundle: Bundle[Any], materials: MaterialMaker, textures: Textures) -> Sky | None:
    assert shader.sky
    clouds_hide_box = bool(shader.stages) and shader.stages[0].blend == OPAQUE
    sides = textures.sky_sides(shader.sky.box, shader.name) if shader.sky.box and not clouds_hide_box else None
    if sides:
        if shader.stages:
            materials.approximate("OGRE has one sky, so clouds are painted onto the box and stand still", shader.name)
            sides = _painted(sides, shader, bundle, materials)
        unit = TextureUnit([textures.add_cube(sides)], cubic=True, address_mode="clamp", colour=REPLACE)
        name = bundle.generated.names.material(shader.name)
        bundle.generated.materials[name] = Material(name, [Pass([unit], lighting=False, depth_write=False)])
        return SkyBox(name, rotation=_BOX_ROTATION)
    return _cloud_dome(shader, abs(shader.sky.cloud_height), materials) if shader.stages else None


def _painted(
    sides: dict[str, bytes], shader: Shader, bundle: Bundle[Any], materials: MaterialMaker
) -> dict[str, bytes]:
    from ogretool.converters.level_to_scene.clouds import with_clouds

    assert shader.sky
    generated, earlier = bundle.generated, set(bundle.generated.files)
    clouds = materials.add(f"{shader.name}#clouds", shader).material
    painted = with_clouds(sides, clouds.passes, abs(shader.sky.cloud_height), bundle)
    # Nothing else is made after the sky, so nothing else can want these.
    del generated.materials[clouds.name]
    for name in generated.files.keys() - earlier:
        del generated.files[name]
    return painted


def _cloud_dome(shader: Shader, height: float, materials: MaterialMaker) -> SkyDome:
    # Quake's UVs are angles from the X and Y axes: a quarter turn straight up, and falling along each axis.
    from_dome = Setting("transform", (-1.0, 0.0, 0.0, -1.0, math.pi / 2, math.pi / 2 + 1))
    stages = [replace(stage, uv_source=None, uv_changes=[from_dome, *stage.uv_changes]) for stage in shader.stages]
    material = materials.add(shader.name, Shader(shader.name, stages, cull="none", mipmaps=shader.mipmaps)).material
    for each in material.passes:
        each.depth_write, each.depth_function = False, "less_equal"
    radius = _OGRE_CLOUD_HEIGHT * (GROUND_RADIUS + height) / max(height, 1)
    return SkyDome(material.name, float32(_OGRE_SPHERE_RADIUS - radius), float32(_OGRE_SPHERE_RADIUS / radius))
