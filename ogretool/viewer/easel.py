"""Answers the painter's requests. The page names a texture by its number, and can give no path."""

import math
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from ogretool.core.errors import JobError
from ogretool.geometry.arrays import Array
from ogretool.model.material import TextureUnit
from ogretool.resources.bundle import Bundle
from ogretool.viewer.exhibit import Fields
from ogretool.viewer.gallery import Gallery, number_below
from ogretool.viewer.texture_files import TextureFile, new_texture, open_texture

_LARGEST_NEW = 8192

Arguments = Mapping[str, str]


class Easel:
    """It keeps each texture that was opened, so that work can be saved whatever has become of the asset."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._textures: list[TextureFile] = []
        self._lock = threading.Lock()

    def body_size(self, route: str, arguments: Arguments) -> int:
        """How many bytes a request must bring: a texture's raw RGBA, or none."""
        return math.prod(self._texture(arguments).shape) if route == "save" else 0

    def answer(self, route: str, arguments: Arguments, body: bytes) -> Fields:
        with self._lock:
            if route == "open":
                return self._open(arguments)
            if route == "new":
                return self._new(arguments)
            if route == "state":
                return {"has_changed": self._texture(arguments).has_changed()}
            if route == "save":
                return self._save(arguments, body)
        raise JobError(f"the painter cannot {route}")

    def _texture(self, arguments: Arguments) -> TextureFile:
        return self._textures[number_below(len(self._textures), arguments.get("texture", ""), "texture")]

    def _shown(self, arguments: Arguments, part: str) -> tuple[Bundle[Any], Fields]:
        """The asset that a request is about, and one of its images or materials."""
        number = number_below(len(self._gallery.assets), arguments.get("asset", ""), "asset")
        exhibit = self._gallery.showing(number, fresh=False).exhibit
        if exhibit.scene is None or arguments.get("state") != exhibit.document["state"]:
            raise JobError("the asset has changed meanwhile; try again")
        listed = exhibit.document[f"{part}s"]
        return exhibit.scene, listed[number_below(len(listed), arguments.get(part, ""), part)]

    def _open(self, arguments: Arguments) -> Fields:
        scene, image = self._shown(arguments, "image")
        if image["sides"] > 1:
            raise JobError("a cube map cannot be painted", path=image["label"])
        return self._keep(*open_texture(scene, image["label"]), _users_of(scene, image["label"]))

    def _new(self, arguments: Arguments) -> Fields:
        scene, material = self._shown(arguments, "material")
        side = number_below(_LARGEST_NEW + 1, arguments.get("side", ""), "size") or 1
        return self._keep(*new_texture(scene, material["name"], arguments.get("name", ""), side))

    def _keep(self, texture: TextureFile, pixels: Array, users: list[str]) -> Fields:
        self._textures.append(texture)
        height, width, _ = pixels.shape
        about = {"number": len(self._textures) - 1, "width": width, "height": height, "users": users}
        return {"file": _describe(texture) | about | {"unit": TextureUnit()}, "pixels": pixels}

    def _save(self, arguments: Arguments, body: bytes) -> Fields:
        texture = self._texture(arguments)
        pixels = np.frombuffer(body, np.uint8).reshape(texture.shape)
        if "name" in arguments:
            backups = texture.save_as(pixels, arguments["name"])
        elif texture.has_changed() and "overwrite" not in arguments:
            return {"has_changed": True}
        else:
            backups = texture.save(pixels)
        return {"file": _describe(texture), "backups": [each.name for each in backups]}


def _describe(texture: TextureFile) -> Fields:
    return {
        "label": texture.label,
        "path": texture.path.as_posix(),
        "other_name": texture.other_name,
        "obstacle": texture.obstacle,
        "remark": texture.encoding.remark,
        "is_grey": texture.encoding.is_grey,
        "addition": texture.addition
        and {"material": texture.addition.material, "script": texture.addition.script.path},
    }


def _users_of(scene: Bundle[Any], label: str) -> list[str]:
    """The materials that name an image, whether or not the asset uses them."""
    scripts = scene.resources.scripts
    contents = (scripts.compiled(entry).content for entry in scripts.mentioning("texture", label))
    return [material.name for content in contents for material in content.materials if label in material.images]
