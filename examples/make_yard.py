"""Builds `yard.glb`, the level of docs/blender.md, in Blender: blender --background --python make_yard.py"""

import math
from pathlib import Path

import bpy


def material(name, colour, alpha=1.0, glow=0.0, **properties):
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*colour, 1)
    inputs["Alpha"].default_value, inputs["Emission Strength"].default_value = alpha, glow
    made.id_properties_ensure().update(properties)
    return made


def finish(name, look, properties):
    """Name the object that was just added, and give it its material and custom properties."""
    added = bpy.context.object
    added.name = name
    if look:
        added.data.materials.append(look)
    added.id_properties_ensure().update(properties)
    return added


def block(name, low, high, look, **properties):
    bpy.ops.mesh.primitive_cube_add(size=1, location=[(a + b) / 2 for a, b in zip(low, high, strict=True)])
    finish(name, look, properties).scale = [b - a for a, b in zip(low, high, strict=True)]


def empty(name, place, heading=0, size=(1, 1, 1), **properties):
    bpy.ops.object.empty_add(type="CUBE", location=place, rotation=(0, 0, math.radians(heading)))
    finish(name, None, properties).scale = size


bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene["message"] = "The Yard"
sand, brick = material("Sand", (0.55, 0.48, 0.36)), material("Brick", (0.45, 0.22, 0.15))
steel = material("Steel", (0.3, 0.33, 0.38), surface="metalsteps")
water = material("Water", (0.05, 0.25, 0.4), alpha=0.6, contents="water")
lava = material("Lava", (0.9, 0.2, 0.02), glow=1, contents="lava")

# The floor leaves two holes in its southern half: one for the pool, one for the lava.
block("Floor", (-12, -6, -3), (12, 12, 0), sand)
block("Floor between", (-6, -12, -3), (9, -6, 0), sand)
block("Pool bed", (-12, -12, -3.5), (-6, -6, -3), sand)
block("Pool", (-12, -12, -3), (-6, -6, -0.25), water)
block("Lava bed", (9, -12, -3), (12, -6, -1), sand)
block("Lava", (9, -12, -1), (12, -6, -0.25), lava)
for side in (-1, 1):
    block("Wall", (12.25 * side - 0.25, -12.5, -3.5), (12.25 * side + 0.25, 12.5, 7), brick)
    block("Wall", (-12, 12.25 * side - 0.25, -3.5), (12, 12.25 * side + 0.25, 7), brick)
block("Ledge", (-12, 8, 0), (4, 12, 3), brick)
for step in range(1, 12):
    block("Step", (-12, 2.5 + step / 2 - 0.5, 0), (-9, 2.5 + step / 2, step / 4), steel)
block("Lift", (4, 9, 2.75), (7, 12, 3), steel, classname="func_plat", height=88)

block("Pad", (-1, 1, 0), (1, 3, 0.1), steel)
empty("Pad trigger", (0, 2, 0.3), size=(1, 1, 0.2), classname="trigger_push", target="apex")
empty("Apex", (0, 7.5, 5.5), classname="target_position", targetname="apex")
bpy.ops.mesh.primitive_torus_add(
    location=(10, 2, 1.4), rotation=(0, math.pi / 2, 0), major_radius=1.6, major_segments=24
)
finish("Ring", steel, {})
empty("Teleporter", (10, 2, 1.2), size=(0.2, 0.8, 1), classname="trigger_teleport", target="exit")
empty("Exit", (-7, 10, 4), heading=-90, classname="misc_teleporter_dest", targetname="exit")

for place, heading in (((0, -9, 1), 0), ((-7, 0, 1), -90), ((9, 6, 1), 120)):
    empty("Start", place, heading, classname="info_player_deathmatch")
for classname, place in (
    ("weapon_rocketlauncher", (-3, 10, 3.6)),
    ("weapon_shotgun", (4, -3, 0.6)),
    ("item_armor_body", (-9, -9, -2.4)),
    ("item_health_large", (-5, 4, 0.6)),
):
    empty(classname, place, classname=classname)

bpy.ops.object.light_add(type="SUN", rotation=(0.6, 0.3, 0))
bpy.context.object.data.energy = 3
bpy.ops.export_scene.gltf(filepath=str(Path(__file__).with_name("yard.glb")), export_extras=True, export_lights=True)
