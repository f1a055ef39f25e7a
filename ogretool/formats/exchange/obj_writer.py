"""Writes Wavefront OBJ with exact floats, and its MTL and images beside it."""

import io
import re
from pathlib import PurePosixPath

import numpy as np

from ogretool.core.errors import AssetError
from ogretool.core.limits import check_limit
from ogretool.core.names import encode_name
from ogretool.formats.common.numbers import format_float
from ogretool.formats.common.rows import format_rows
from ogretool.formats.context import WriteContext
from ogretool.formats.exchange.losses import check_size, mesh_losses
from ogretool.geometry.arrays import Array
from ogretool.model.material import BUILT_IN_MATERIALS, Material, Pass
from ogretool.model.material.appearance import Appearance, appearance_of
from ogretool.model.material.pbr import Map, Pbr
from ogretool.model.mesh import Mesh, Semantic, VertexData, flip_v

_KEYWORDS = {1: "p", 2: "l", 3: "f"}
_LEFT_OUT = "left out of the OBJ: {}"


def write(mesh: Mesh, context: WriteContext) -> bytes:
    check_size(mesh)
    writer = _ObjWriter(mesh, context)
    library = context.names.file("", ".mtl")
    writer.output.write(encode_name(f"mtllib {library}\n"))
    for number, submesh in enumerate(mesh.submeshes):
        name, look = writer.material(submesh.material)
        writer.output.write(encode_name(f"o {_word(submesh.name or f'submesh{number}')}\nusemtl {name}\n"))
        writer.geometry(*mesh.compacted(submesh), look.texture.uv_set if look.texture else 0)
    if not writer.written["v"]:
        raise AssetError("there is no geometry to write as OBJ")
    context.side_files[library] = encode_name("\n".join(writer.entries.values()))
    writer.losses.report_to(context.report)
    return writer.output.getvalue()


def _word(name: str) -> str:
    """A name that every reader takes as one word, and none as a comment."""
    return re.sub(r"[\s#\\\x00-\x1f]", "_", name) or "_"


class _ObjWriter:
    def __init__(self, mesh: Mesh, context: WriteContext) -> None:
        self.context = context
        self.output = io.BytesIO()
        self.losses = mesh_losses(mesh, (Semantic.NORMAL, Semantic.DIFFUSE, Semantic.UV), _LEFT_OUT)
        self.entries: dict[str, str] = {}
        self._materials: dict[str, tuple[str, Appearance]] = {}
        self._images: dict[str, str] = {}
        self._image_bytes = 0
        self.written = {"v": 0, "vt": 0, "vn": 0}

    def geometry(self, vertices: VertexData, primitives: Array, uv_set: int) -> None:
        corners = primitives.shape[1]
        colours, uvs = vertices.colours, vertices.uvs
        lists = {"v": vertices.positions if colours is None else np.hstack([vertices.positions, colours[:, :3]])}
        if uv_set < len(uvs) and corners > 1:
            lists["vt"] = flip_v(uvs[uv_set])
        if vertices.normals is not None and corners == 3:
            lists["vn"] = vertices.normals
        if colours is not None:
            self.losses.add(_LEFT_OUT, "set of vertex alphas", count=bool((colours[:, 3] != 1).any()))
        indices = primitives[:, :, None] + [self.written[keyword] + 1 for keyword in lists]
        for keyword, rows in lists.items():
            self.output.writelines(format_rows(keyword + " {}" * rows.shape[1] + "\n", [rows]))
            self.written[keyword] += len(rows)
        corner = " " + "/".join("{}" if keyword in lists else "" for keyword in self.written).rstrip("/")
        rows = indices.reshape(len(primitives), corners * len(lists))
        self.output.writelines(format_rows(_KEYWORDS[corners] + corner * corners + "\n", [rows]))

    def material(self, name: str) -> tuple[str, Appearance]:
        """Its name in the MTL, which gains an entry for it the first time."""
        if name not in self._materials:
            material = self.context.assets.material(name) if self.context.assets else None
            if material is None and name not in BUILT_IN_MATERIALS:
                message = f"the material '{name}' was not found, so it is plain white; -r adds a place to look"
                self.context.report.add("warning", "convert/missing-material", message)
            look, word = appearance_of(material), _word(name)
            while word in self.entries:
                word = f"{word}_{len(self.entries)}"
            self.entries[word] = "\n".join([f"newmtl {word}", *self._statements(material, look), ""])
            self._materials[name] = (word, look)
        return self._materials[name]

    def _statements(self, material: Material | None, look: Appearance) -> list[str]:
        first = material.passes[0] if material and material.passes and look.lit else Pass()
        pbr = material.pbr if material and material.pbr else Pbr()
        # Without another image, the glow is the main one.
        glow = pbr.emissive_map if pbr.base_colour_map else None
        values = {
            "Ka": first.ambient[:3],
            "Kd": look.colour[:3],
            "Ks": first.specular[:3],
            "Ns": [first.shininess],
            "Ke": pbr.emission if glow else look.emissive[:3],
            "d": [look.colour[3] if look.blending != "opaque" else 1],
            "illum": [2 if look.lit else 0],
        }
        if pbr.needs_metal_lighting and not pbr.metal_roughness_map:
            values |= {"Pr": [pbr.roughness], "Pm": [pbr.metallic]}
        lines = [" ".join([keyword, *map(format_float, numbers)]) for keyword, numbers in values.items()]
        if look.texture:
            file = self._map(look.texture.images[0], look.texture.address_mode)
            is_cut_out = look.blending == "alpha" or look.alpha_cutoff is not None
            lines += [f"map_Kd {file}", *([f"map_d {file}"] if is_cut_out else [])]
        if glow:
            lines.append(f"map_Ke {self._map(glow.image, glow.address_modes[0])}")
        if normals := pbr.normal_map:
            file = f"-bm {format_float(pbr.normal_scale)} {self._map(normals.image, normals.address_modes[0])}"
            lines += [f"norm {file}", f"map_Bump {file}"]  # Blender reads only the second
        self._count_lost_effects(look, [each for each in (glow, normals) if each])
        return lines

    def _map(self, image: str, address_mode: str) -> str:
        return ("-clamp on " if address_mode == "clamp" else "") + self._image(image)

    def _count_lost_effects(self, look: Appearance, further_maps: list[Map]) -> None:
        unit = look.texture
        self.losses.add(_LEFT_OUT, "lightmap", count=look.lightmap is not None)
        self.losses.add(_LEFT_OUT, "further texture layer", count=max(look.dropped_layers - len(further_maps), 0))
        self.losses.add(_LEFT_OUT, "texture effect", count=sum(each.is_transformed for each in further_maps))
        self.losses.add(_LEFT_OUT, "blend mode", count=look.blending in ("add", "modulate"))
        self.losses.add(_LEFT_OUT, "two-sided setting", count=look.two_sided)
        if unit:
            is_placed = any(unit.scroll) or unit.scale != (1, 1) or unit.rotate or unit.environment_map
            self.losses.add(_LEFT_OUT, "texture effect", count=bool(is_placed or unit.moves))

    def _image(self, name: str) -> str:
        """The name of its copy beside the output. A missing image keeps its own."""
        if name not in self._images:
            context, path = self.context, PurePosixPath(name.replace("\\", "/"))
            data = context.assets.file(name) if context.assets else None
            if data is None:
                message = f"the image '{name}' was not found; -r adds a place to look"
                context.report.add("warning", "convert/missing-image", message)
                self._images[name] = " ".join(name.split())
            else:
                self._image_bytes += len(data)
                check_limit("file_bytes", self._image_bytes, "bytes of images")
                self._images[name] = name if name in context.files else context.names.file(path.stem, path.suffix)
                context.side_files[self._images[name]] = data
        return self._images[name]
