"""A level in a pk3, the zip that Quake 3 loads. Maps are read out of archives by `resources`."""

import io
import zipfile
from dataclasses import replace
from typing import NoReturn

from ogretool.core.deflate import can_deflate
from ogretool.core.errors import AssetError
from ogretool.core.names import printable
from ogretool.formats import bsp
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.model.level import Level

_ALREADY_COMPRESSED = (".jpg", ".jpeg", ".png")
_UNIX, _READABLE_FILE = 3, 0o100644


def read(data: bytes, context: ReadContext) -> NoReturn:
    raise AssetError("an archive inside another archive cannot be read", offset=0)


def write(level: Level, context: WriteContext, *, compress: bool = True) -> bytes:
    """`maps/STEM.bsp`, its external lightmaps, and the generated files under their own names."""
    beside: dict[str, bytes] = {}
    beside[f"{context.names.stem}.bsp"] = bsp.write(level, replace(context, side_files=beside))
    files = {**context.files, **{f"maps/{name}": data for name, data in beside.items()}}
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name in sorted(files):
            if printable(name) != name:
                raise AssetError(f"'{name}' cannot be the name of a file in a pk3")
            # Made by hand, so that it has no date and is the same on every system.
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = _UNIX, _READABLE_FILE << 16
            deflates = compress and can_deflate() and not name.lower().endswith(_ALREADY_COMPRESSED)
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED if deflates else zipfile.ZIP_STORED)
    return output.getvalue()
