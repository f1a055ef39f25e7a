"""Convert, inspect and validate the scenes, meshes and Quake 3 levels of OGRE games.

The names in `__all__` are the public API. They load on first use, so importing the package is quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "converters.jobs": ("Conversion", "convert", "load", "save"),
    "checks.runner": ("validate", "Validation"),
    "formats.bscene": ("register_object_type",),
    "core.errors": ("AssetError",),
    "model.mesh": ("Mesh",),
    "model.manual_object": ("ManualObject",),
    "model.scene": tuple(
        [
            "Animation",
            "Billboard",
            "BillboardSet",
            "Camera",
            "Entity",
            "Fog",
            "Keyframe",
            "Light",
            "Node",
            "ParticleSystem",
            "Plane",
            "Scene",
            "SceneObject",
            "SkyDome",
        ]
    ),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ogretool' has no attribute '{name}'")
    return getattr(import_module(f"ogretool.{_HOMES[name]}"), name)
