"""A scene with brushwork, as a `.map` gives it, to one with meshes. Its way leads through a level that has no tree."""

from ogretool.compiler.light.modes import LightOptions, light_mode
from ogretool.compiler.stages import sketch_level
from ogretool.converters.level_to_scene import level_to_scene
from ogretool.core.findings import counted
from ogretool.geometry.transform import Vector
from ogretool.model.scene import Scene
from ogretool.resources.bundle import Bundle


def brushwork_to_meshes(
    bundle: Bundle[Scene],
    *,
    light: str | None,
    texel_size: float,
    sky: Vector | None,
    bounces: int | None,
    light_quality: str,
    patch_error: float,
    collision_error: float,
) -> Bundle[Scene]:
    lighting = LightOptions(light_mode(bundle, light or "none"), texel_size, sky, bounces, light_quality)
    level = sketch_level(bundle, lighting, collision_error)
    groups = [node for node in bundle.root.nodes() if node.user_data.get("classname") == "func_group"]
    if groups:
        message = f"the brushes of {counted(len(groups), 'group or layer', 'groups and layers')} join the world's mesh"
        bundle.report.add("note", "map/joined-groups", message)
    return level_to_scene(level, patch_error=patch_error)
