"""Whole jobs, from paths to paths: `load`, `save` and `convert`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ogretool.core.errors import JobError, StrictError, errors_in
from ogretool.core.findings import Finding, Report
from ogretool.core.kinds import KINDS, Kind
from ogretool.core.names import NameMaker, with_article
from ogretool.core.options import Options
from ogretool.formats.context import Generated
from ogretool.formats.registry import FORMATS, Format, format_by_suffix, format_named, stem_of
from ogretool.jobs.pipeline import convert_bundle
from ogretool.jobs.saving import encode_bundle
from ogretool.resources.bundle import Bundle, Source
from ogretool.resources.inputs import open_source
from ogretool.resources.library import PlaceCache
from ogretool.resources.outputs import write_files
from ogretool.resources.records import Records

StrPath = str | PathLike[str]


@dataclass(frozen=True, slots=True)
class Conversion:
    """What `convert` or `save` did."""

    input: str
    output: Path
    format: str
    files: tuple[Path, ...]
    """All that was written, `output` last."""
    files_read: tuple[Path, ...]
    findings: tuple[Finding, ...]
    figures: dict[str, int | float | str]


class Encoded(NamedTuple):
    """A conversion that has only to be written."""

    result: Conversion
    """Without `files`."""
    contents: dict[str, bytes]


@dataclass(frozen=True, slots=True)
class Job:
    """How to convert, apart from which file."""

    to: str | None = None
    resources: tuple[Path, ...] = ()
    options: Options = field(default_factory=Options)
    strict: bool = False
    force: bool = False
    out_dir: Path | None = None
    """The folder of all the outputs of a batch."""

    def is_bundling(self, target: Format) -> bool:
        return bool(self.options["bundle"]) and target.kind != "level" and not target.embeds_assets

    def open(self, path: Path, output: Path | None, cache: PlaceCache | None) -> Source:
        source = open_source(path, self.options["map"], self.resources, cache)
        if output:
            source.resources.site.aim_at(output, self.out_dir)
        return source

    def load(
        self, path: Path, report: Report, stem: str | None, cache: PlaceCache | None, output: Path | None = None
    ) -> Bundle[Any]:
        """Whatever the reader has to generate is named after `stem`, by default the output's or else the file's."""
        cache = cache or PlaceCache()
        if self.out_dir is None:  # a batch says this once for all its files
            report.findings += cache.remarks(self.resources)
        if path.is_dir() and self.options["map"] is None:
            from ogretool.resources.terrain import load_page_folder

            bundle = load_page_folder(path, report)
            if bundle is not None:
                return bundle
        report.progress("Reading", 0)
        source = self.open(path, output, cache)
        stem = stem or (stem_of(output.name) if output else source.stem)
        return source.load(self.options.reading, report, Generated(NameMaker(stem)))

    def convert(
        self,
        source: Path,
        output: Path,
        on_progress: Callable[[str, float], None] | None = None,
        cache: PlaceCache | None = None,
    ) -> Conversion:
        target_format(output, self.to)
        return self.save(self.load(source, Report(on_progress=on_progress), None, cache, output), output)

    def save(self, bundle: Bundle[Any], output: Path) -> Conversion:
        return self.write(self.encode(bundle, output))

    def encode(self, bundle: Bundle[Any], output: Path) -> Encoded:
        target = target_format(output, self.to)
        with errors_in(bundle.path):
            bundle.report.progress("Converting", 0)
            converted = convert_bundle(bundle, target, self.options)
            bundle.report.progress("Writing", 0.95)
            files = encode_bundle(converted, target, output.name, self.options)
        report_namesakes(bundle)
        if target.name in ("bsp", "pk3"):
            from ogretool.jobs.bot_files import report_stale_bot_file

            report_stale_bot_file(converted, files, output, is_packed=target.name == "pk3")
        report, files_read = converted.report, tuple(sorted(bundle.resources.reads.files))
        if self.is_bundling(target):
            from ogretool.jobs.bundling import script_faults

            # A batch looks at each whole folder once, when it is done.
            report.findings += script_faults(
                output.parent, files, self.options.reading, with_existing=self.out_dir is None
            )
        findings = tuple(dict.fromkeys(report.findings))
        faults = sum(finding.severity != "note" for finding in findings)
        if self.strict and faults:
            message = f"nothing was written: --strict allows no warning, and there {'is' if faults == 1 else 'are'}"
            raise StrictError(f"{message} {faults:,}", path=bundle.path, findings=findings)
        result = Conversion(bundle.path, output, target.name, (), files_read, findings, dict(report.figures))
        return Encoded(result, files)

    def write(self, encoded: Encoded, *, is_named: bool = True, records: Records | None = None) -> Conversion:
        (result, contents), report = encoded, Report()
        folder, protect = result.output.parent, result.files_read
        files = write_files(
            folder, contents, protect, report=report, force=self.force, is_named=is_named, records=records
        )
        return replace(result, files=tuple(files), findings=(*result.findings, *report.findings))


def report_namesakes(bundle: Bundle[Any]) -> None:
    for name, taken, other in bundle.resources.namesakes():
        message = f"'{name}' is taken from {taken.path}, but {other.path} has one too"
        bundle.report.add("warning", "convert/namesake", message)


def target_format(output: Path, name: str | None) -> Format:
    target = format_named(name) if name else format_by_suffix(output.name)
    if target is None or not target.writable:
        names = ", ".join(each.name for each in FORMATS if each.writable)
        cause = f"{with_article(target.title)} cannot be written" if target else "its suffix names no format"
        raise JobError(f"{cause}; --to takes {names}", path=str(output))
    return target


def load(
    path: StrPath,
    *,
    map: str | None = None,
    resources: StrPath | Iterable[StrPath] = (),
    dialect: str | None = None,
    game: str | None = None,
    overbright: int | None = None,
) -> Bundle[Any]:
    """Read any supported file. The model is the bundle's `root`."""
    job = Job(
        resources=paths_of(resources), options=Options(map=map, dialect=dialect, game=game, overbright=overbright)
    )
    return job.load(Path(path), Report(), None, None)


def save(
    model: object, path: StrPath, *, to: str | None = None, strict: bool = False, force: bool = False, **options: Any
) -> Conversion:
    """Write a bundle, scene, mesh, level or terrain, converting it if the format asks for another model.

    `options` are the flags of `ogretool convert`, with `_` for `-`.
    """
    output = Path(path)
    bundle: Bundle[Any] = model if isinstance(model, Bundle) else _bundle_of(model)
    if bundle.kind == "scene":
        from ogretool.model.scene.soundness import sound_scene

        bundle = bundle.with_root(sound_scene(bundle.root), "scene")
    bundle.resources.site.aim_at(output)
    made = bundle.generated
    names = NameMaker(stem_of(output.name), taken=[*made.meshes, *made.materials, *made.files, *made.skeletons])
    # Saving adds to these, and the caller's bundle must stay as it was.
    generated = Generated(names, dict(made.meshes), dict(made.materials), dict(made.files), dict(made.skeletons))
    report = Report(bundle.report.path, list(bundle.report.findings), unread=list(bundle.report.unread))
    job = Job(to, (), Options(**options), strict, force)
    return job.save(replace(bundle, generated=generated, report=report), output)


def convert(
    input: StrPath,
    output: StrPath,
    *,
    to: str | None = None,
    resources: StrPath | Iterable[StrPath] = (),
    strict: bool = False,
    force: bool = False,
    **options: Any,
) -> Conversion:
    """Do what `ogretool convert INPUT OUTPUT` does. `options` are its other flags, with `_` for `-`."""
    job = Job(to, paths_of(resources), Options(**options), strict, force)
    return job.convert(Path(input), Path(output))


def paths_of(given: StrPath | Iterable[StrPath]) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, str | PathLike) else tuple(map(Path, given))


def _bundle_of(model: Any) -> Bundle[Any]:
    bundle = Bundle(model, _kind_of(model))
    # Without the report of its reading, only the model itself knows what was left out of it.
    for title in model.unread_columns if bundle.kind == "terrain" else ():
        bundle.report.pass_over("column", f"'{title}'", title)
    return bundle


def _kind_of(model: object) -> Kind:
    classes = {base.__name__ for base in type(model).__mro__ if base.__module__.startswith("ogretool.")}
    for kind, each in KINDS.items():
        if each.model in classes:
            return kind
    expected = ", ".join(each.model for each in KINDS.values() if each.model)
    raise TypeError(f"cannot save a {type(model).__name__}: a {expected} or Bundle is expected")
