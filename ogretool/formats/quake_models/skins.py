"""The material of a surface that names a shader."""

from pathlib import PurePosixPath

from ogretool.formats.context import ReadContext
from ogretool.model.material import Material, Pass, TextureUnit

_SUFFIXES = (".tga", ".jpg", ".jpeg", ".png")


class Skins:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._materials: dict[str, str] = {}

    def material(self, shader: str) -> str:
        """A new material if the shader's name is that of an image at hand. Otherwise the name, less any suffix."""
        path = PurePosixPath(shader.replace("\\", "/"))
        name = str(path).removesuffix(path.suffix) if path.name else ""
        if name and name not in self._materials:
            self._materials[name] = self._with_image(name) or name
        return self._materials.get(name, "")

    def _with_image(self, name: str) -> str | None:
        generated, base = self._context.generated, PurePosixPath(name).name
        for find, stem in ((self._context.open_path, name), (self._context.open, base)):
            for suffix in _SUFFIXES:
                if data := find(stem + suffix):
                    image, material = generated.names.file(base, suffix), generated.names.material(name)
                    generated.files[image] = data
                    generated.materials[material] = Material(material, [Pass([TextureUnit([image])])])
                    return material
        return None
