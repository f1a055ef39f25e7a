"""Imports glTF files into Blender and exports them again, as a user would: python through.py JOBS.json

JOBS.json is a list of objects with `input` and `output`, and these if wanted, in Blender's axes:

    move    {object: [x, y, z]}: how far to move it
    delete  [object]
    crates  [[x, y, z]]: the middles of new cubes, 48 units wide
    lamps   [[x, y, z, watts]]: new red point lights
"""

import json
import sys
from pathlib import Path

import bpy
from mathutils import Vector


def edit(job):
    for name, offset in job.get("move", {}).items():
        bpy.data.objects[name].location += Vector(offset)
    for name in job.get("delete", ()):
        bpy.data.objects.remove(bpy.data.objects[name])
    for middle in job.get("crates", ()):
        bpy.ops.mesh.primitive_cube_add(size=48, location=middle)
    for *place, watts in job.get("lamps", ()):
        bpy.ops.object.light_add(type="POINT", location=place)
        bpy.context.object.data.energy, bpy.context.object.data.color = watts, (1, 0, 0)


def main(jobs):
    for job in json.loads(Path(jobs).read_text(encoding="utf-8")):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=job["input"])
        edit(job)
        bpy.ops.export_scene.gltf(filepath=job["output"], export_extras=True, export_lights=True)


if __name__ == "__main__":
    main(sys.argv[-1])
