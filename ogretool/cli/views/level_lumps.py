"""`inspect --lumps`, `--lump` and `--extract`."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ogretool.cli.terminal import print_findings, print_table, text
from ogretool.cli.views.view import Data, Request, View
from ogretool.core.findings import Report, counted
from ogretool.core.names import printable
from ogretool.formats.bsp.header import read_header
from ogretool.inspection.level_lumps import describe_lumps, extracted_files, lump_named, lump_records
from ogretool.resources.outputs import write_files

if TYPE_CHECKING:
    from rich.console import Console

# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")
_IN_NUMBERS = "0123456789.eE+- "


def _describe_lumps(request: Request) -> Data:
    file = read_header(request.source.data)
    return {"version": str(file.dialect), "bytes": len(file.data), "lumps": describe_lumps(file)[: request.limit]}


def _show_lumps(data: Data, out: "Console") -> None:
    names = ("index", "name", "offset", "bytes", "records")
    rows = [
        (*(lump[name] for name in names), f"{lump['share']:6.1%}", text(lump["fault"] or "", "red"))
        for lump in data["lumps"]
    ]
    print_table(out, None, ("#", *names[1:], " share", ""), rows)


def _describe_lump(request: Request) -> Data:
    file = read_header(request.source.data)
    name = lump_named(file, request.level.lump or "")
    count, records = lump_records(file, name, request.level.range or slice(None), request.limit)
    return {"version": str(file.dialect), "lump": name, "count": count, "records": records}


def _table(data: Data) -> Iterator[list[Any]]:
    """The headings, then a row for each record, or for each key of an entity."""
    if data["lump"] == "entities":
        yield ["index", "key", "value"]
        yield from ([record["index"], *pair] for record in data["records"] for pair in record["keys"])
    else:
        yield list(data["records"][0]) if data["records"] else ["index"]
        yield from (list(record.values()) for record in data["records"])


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_cell, value))
    return printable(value) if isinstance(value, str) else str(value).removesuffix(".0")


def _show_lump(data: Data, out: "Console") -> None:
    # A lump may have a million cells, which is too many for rich.
    table = list(_table(data))
    cells = [[_cell(value) for value in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.rjust if isinstance(value, int | float) else str.ljust for value in table[-1]]
    lines = (
        "  ".join(["", *(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True))]).rstrip()
        for row in cells
    )
    if data["records"]:
        out.print(text(next(lines), "dim"), soft_wrap=True)
        out.file.writelines(line + "\n" for line in lines)
    out.print(text(f"{data['lump']}: {len(data['records']):,} of {counted(data['count'], 'record')}", "dim"))


def _lump_as_csv(data: Data) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows([_csv_cell(value) for value in row] for row in _table(data))
    return output.getvalue()


def _csv_cell(value: Any) -> str:
    cell = _cell(value)
    is_formula = isinstance(value, str) and cell.lstrip().startswith(_FORMULA_STARTS) and cell.strip(_IN_NUMBERS)
    return f"'{cell}" if is_formula else cell


def _extract(request: Request) -> Data:
    source, folder = request.source, request.level.extract or Path()
    files = extracted_files(request.bundle.root, read_header(source.data), source.stem)
    report = Report()
    written = write_files(folder, files, source.resources.reads.files, report=report, force=None, is_named=False)
    print_findings(report.findings)
    return {"folder": folder.as_posix(), "files": [path.as_posix() for path in written]}


def _show_extracted(data: Data, out: "Console") -> None:
    lightmaps, lumps = (sum(name.endswith(suffix) for name in data["files"]) for suffix in (".png", ".lump"))
    what = f"the entity text, {counted(lightmaps, 'lightmap')} and {counted(lumps, 'lump')}"
    out.print(text(f"  wrote {what} to {data['folder']}"), soft_wrap=True)


VIEWS = {
    "lumps": View(_describe_lumps, _show_lumps),
    "lump": View(_describe_lump, _show_lump, _lump_as_csv),
    "extract": View(_extract, _show_extracted),
}
