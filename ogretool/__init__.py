"""Convert, inspect and validate the scenes, meshes and Quake 3 levels of OGRE games.

The names in `__all__` are the public API. They load on first use, so importing the package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "checks.runner": "validate Validation",
    "jobs.convert": "load save convert Conversion",
    "core.errors": "OgretoolError AssetError JobError",
    "core.findings": "Finding",
    "core.limits": "Limits use_limits",
    "formats.bscene": "register_object_type",
    "model.level": "Level LevelEntity",
    "model.level.records": "Contents Surface",
    "model.mesh.manual_object": "ManualObject",
    "model.mesh": "Mesh",
    "model.level.queries": "LevelQueries",
    "model.scene": "Scene Node SceneObject Entity Light Camera BillboardSet Billboard ParticleSystem Plane Unknown "
    "Animation Keyframe Target Fog SkyBox SkyDome SkyPlane",
    "model.terrain.graph": "Terrain",
    "model.terrain.paging": "Pager",
    "resources.bundle": "Bundle",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if TYPE_CHECKING:
    from ogretool import live as live
    from ogretool.checks.runner import Validation as Validation, validate as validate
    from ogretool.core.errors import AssetError as AssetError, JobError as JobError, OgretoolError as OgretoolError
    from ogretool.core.findings import Finding as Finding
    from ogretool.core.limits import Limits as Limits, use_limits as use_limits
    from ogretool.formats.bscene import register_object_type as register_object_type
    from ogretool.jobs.convert import Conversion as Conversion, convert as convert, load as load, save as save
    from ogretool.model.level import Level as Level, LevelEntity as LevelEntity
    from ogretool.model.level.queries import LevelQueries as LevelQueries
    from ogretool.model.level.records import Contents as Contents, Surface as Surface
    from ogretool.model.mesh import Mesh as Mesh
    from ogretool.model.mesh.manual_object import ManualObject as ManualObject
    from ogretool.model.scene import (
        Animation as Animation,
        Billboard as Billboard,
        BillboardSet as BillboardSet,
        Camera as Camera,
        Entity as Entity,
        Fog as Fog,
        Keyframe as Keyframe,
        Light as Light,
        Node as Node,
        ParticleSystem as ParticleSystem,
        Plane as Plane,
        Scene as Scene,
        SceneObject as SceneObject,
        SkyBox as SkyBox,
        SkyDome as SkyDome,
        SkyPlane as SkyPlane,
        Target as Target,
        Unknown as Unknown,
    )
    from ogretool.model.terrain.graph import Terrain as Terrain
    from ogretool.model.terrain.paging import Pager as Pager
    from ogretool.resources.bundle import Bundle as Bundle
else:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name == "live":
            return import_module("ogretool.live")
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'ogretool' has no attribute '{name}'")
        return getattr(import_module(f"ogretool.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "live", "__version__"]
