"""`--bundle`: the files that OGRE needs to load a scene or mesh from one folder."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from ogretool.core.errors import AssetError, OgretoolError
from ogretool.core.findings import Finding, Report
from ogretool.core.losses import lose_as_read
from ogretool.core.options import Options, ReadOptions
from ogretool.core.releases import Release
from ogretool.formats.common.text import unmarked
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.formats.material_script import SCRIPT_SUFFIXES
from ogretool.formats.registry import format_named, refuse_lfs_pointer
from ogretool.model.material.script import MaterialScript
from ogretool.resources.bundle import Bundle, load_referenced
from ogretool.resources.dependencies import Dependency, DependencyWalk
from ogretool.resources.places import Entry, Folder, address_of, clean_name, copied_name, read_file
from ogretool.resources.references import references_of

_UNLOADABLE = "convert/unloadable"


def gather_files(bundle: Bundle[Any], options: Options) -> dict[str, bytes]:
    """Each file under the name that OGRE will ask for. What the bundle has generated is left out."""
    walk = DependencyWalk(bundle)
    dependencies = walk.follow(references_of(bundle))
    for dependency in dependencies:
        _report_trouble(dependency, bundle)
    scripts = _add_rest_of_scripts(dependencies, walk, bundle)
    files: dict[str, bytes] = {}
    imported = {address_of(Path(bundle.path))}  # a script that is the input is written as the output
    for dependency in dependencies:
        entry = dependency.located.entry
        if entry and not dependency.located.definition:
            files[copied_name(dependency.reference.name)] = _content(dependency, bundle, options)
            imported.add(entry.address)
    for entry in scripts:
        if entry.address not in imported:
            files[_free_name(entry, files, bundle)] = unmarked(entry.read())
    return files


def script_faults(
    folder: Path, files: Mapping[str, bytes], options: ReadOptions | None = None, *, with_existing: bool
) -> Iterator[Finding]:
    """Errors in a bundle's scripts, and names that they and the folder's other scripts define twice."""
    existing = Folder(folder, deep=False).names if with_existing else []
    first: dict[tuple[str, str], str] = {}
    for name in sorted(name for name in {*existing, *files} if name.lower().endswith(SCRIPT_SUFFIXES)):
        path = folder / name
        report = Report(path.as_posix())
        context = ReadContext(
            path.as_posix(),
            report=report,
            options=options or ReadOptions(),
            open=lambda imported: files.get(copied_name(imported)),
        )
        try:
            script = format_named("material").read(files[name] if name in files else read_file(path), context)
        except OgretoolError as error:
            script = MaterialScript()
            report.findings.append(error.finding)
        for fault in report.findings if name in files else ():
            if fault.severity == "error" and fault.rule != "reference/missing-import":  # said already
                yield replace(fault, rule=_UNLOADABLE, severity="warning")
        for each in script.definitions:
            if earlier := first.get((each.kind, each.name)):
                message = f"OGRE throws at {each.label}, which {earlier} defines too; remove or rename one"
                yield Finding(_UNLOADABLE, "warning", message, path.as_posix(), each.line)
            first.setdefault((each.kind, each.name), f"{name}:{each.line}")


def _add_rest_of_scripts(dependencies: list[Dependency], walk: DependencyWalk, bundle: Bundle[Any]) -> list[Entry]:
    """Scripts are copied whole, so that outputs can share a folder. All that they name must then come too."""
    scripts: dict[Entry, None] = {}
    for dependency in dependencies:  # the list grows meanwhile
        entry = dependency.located.entry
        if entry and entry not in scripts and (dependency.located.script or dependency.reference.kind == "script"):
            scripts[entry] = None
            for definition in bundle.resources.scripts.compiled(entry).content.definitions:
                dependencies += walk.follow(definition.references)
    return list(scripts)


def _report_trouble(dependency: Dependency, bundle: Bundle[Any]) -> None:
    reference, fault = dependency.reference, dependency.fault
    if fault:
        raise AssetError(fault.message, path=fault.path, line=fault.line, offset=fault.offset, rule=fault.rule)
    report = bundle.report.about(reference.path or bundle.path)
    subject = f"{reference.kind.replace('-', ' ')} '{reference.name}'"
    if dependency.located.status == "missing":
        message = f"{subject} is missing, and so not in the bundle; -r adds a place to look in"
        report.add("warning", "convert/missing-file", message, line=reference.line)
    elif dependency.located.entry and not dependency.located.definition and clean_name(reference.name) is None:
        message = f"{subject} lies outside any folder: it is copied as '{copied_name(reference.name)}'"
        report.add("warning", "convert/outside-name", f"{message}, where OGRE will not look", line=reference.line)


def _content(dependency: Dependency, bundle: Bundle[Any], options: Options) -> bytes:
    entry = dependency.located.entry
    assert entry is not None
    reference, is_xml = dependency.reference, dependency.located.status == "uncompiled"
    is_mesh = reference.kind == "mesh" and reference.name.lower().endswith(".mesh")
    if not dependency.fault and (is_xml or is_mesh or reference.kind == "skeleton"):
        asset = load_referenced(entry, reference.kind, bundle.resources)
        if is_xml or _needs_rewriting(asset, options):
            lose_as_read(asset.report, bundle.report)
            if not is_xml:
                _tell_of_rewriting(asset, bundle.report, options)
            context = WriteContext(report=bundle.report.about(entry.path), options=options.writing)
            return format_named(asset.kind).write(asset.root, context)
    if reference.kind == "script":
        return unmarked(entry.read())
    data = entry.read()
    refuse_lfs_pointer(data, entry.path)
    return data


def _needs_rewriting(asset: Bundle[Any], options: Options) -> bool:
    if asset.kind == "mesh":
        is_other_version = "mesh_version" in options.given and asset.version != options["mesh_version"]
        return is_other_version or _is_refused(asset, options.writing.release)
    from ogretool.formats.skeleton import OLD_VERSION, version_for

    is_too_new = version_for(options["mesh_version"]) == OLD_VERSION != asset.version
    return is_too_new or bool(asset.report.findings)  # what its reader mends, some OGRE would fail on


def _tell_of_rewriting(asset: Bundle[Any], report: Report, options: Options) -> None:
    message = f"this {asset.kind} is not copied as it is, but written anew for {options.writing.release}"
    report.about(asset.path).add("note", "convert/rewritten", message)
    mended = (each for each in asset.report.findings if each.severity != "note")
    report.findings += [replace(each, severity="warning") for each in mended]


def _is_refused(mesh: Bundle[Any], release: Release) -> bool:
    from ogretool.formats.common.ogre_chunks import BAD_LENGTH, PAST_END
    from ogretool.formats.mesh.downgrade import has_later_types
    from ogretool.formats.mesh.layout import at_least
    from ogretool.model.mesh.posing import misfit_morphs

    if mesh.format != "mesh" or not at_least(mesh.version or "", release.oldest_mesh_version):
        return True
    if misfit_morphs(mesh.root):
        return True
    has_wrong_lengths = any(each.rule in (BAD_LENGTH, PAST_END) for each in mesh.report.findings)
    return (has_wrong_lengths and release.checks_chunk_lengths) or has_later_types(mesh.root, release)


def _free_name(script: Entry, files: dict[str, bytes], bundle: Bundle[Any]) -> str:
    """A script keeps its name, unless one from another folder has taken it."""
    name = PurePosixPath(script.name)
    if name.name.lower() in map(str.lower, files):
        return bundle.generated.names.file(name.stem, name.suffix)
    return name.name
