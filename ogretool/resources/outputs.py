"""The one place that writes files: all of a job's outputs appear whole or none does, and no one else's is lost."""

import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from itertools import chain, takewhile
from pathlib import Path

from ogretool.core.errors import AssetError, JobError
from ogretool.core.findings import Report, counted, examples
from ogretool.formats.registry import format_by_content, format_by_suffix
from ogretool.resources.ownership import Ownership, backup_name, holds
from ogretool.resources.places import clean_name
from ogretool.resources.records import Records

BACKUP = "convert/backup"
SHARED_FILE = "convert/shared-file"

_DEVICES = Path("/dev")
# Text that assets and their projects are made of, besides the formats of the registry.
_TEXT_ASSETS = (
    ".skeleton.xml .level.json .mtl .shader .arena .ent .map .compositor .overlay .fontdef .os .cfg .toml "
    ".glsl .glsles .hlsl .cg .vert .frag .geom .metal .h .svg .ppm"
)


def write_files(
    folder: Path,
    files: Mapping[str, bytes],
    protect: Iterable[Path] = (),
    *,
    report: Report | None = None,
    force: bool | None = False,
    is_named: bool = True,
    records: Records | None = None,
) -> list[Path]:
    """Write files by relative name, in order. The last is the main output, which may name the others.

    Without `force`, no file in `protect` is replaced, and `Ownership` guards the rest; None is for a command that has
    no such flag. `is_named` says that the user chose the main output's name. A batch lends its open `records`.
    """
    wanted = {_target(folder, name): data for name, data in files.items()}
    *_, main = wanted
    # A side file that holds its bytes is left alone: other outputs may share it, and would then seem out of date.
    contents = {target: data for target, data in wanted.items() if target == main or not holds(target, data)}
    _refuse_what_is_no_file(contents)
    was_read = _among(contents, protect)
    if was_read and not force:
        remedy = "give the output another name" if force is None else "--force replaces it"
        raise JobError(f"this run read that file; {remedy}", path=str(was_read[0]))
    with nullcontext(records) if records else Records() as store:
        ownership = Ownership(main, wanted, store)
        backups = _write(folder, contents, [] if force else ownership.to_back_up(contents, is_named=is_named))
        ownership.record(wanted, contents.keys() - was_read)  # a source that is rewritten in place stays a source
    report = report or Report()
    _tell_of(backups, main, report)
    if users := ownership.other_users(contents.keys() - {main}):
        message = f"side files that were written for {examples(user.as_posix() for user in users)} have been replaced"
        report.about(main.as_posix()).add("note", SHARED_FILE, message)
    return list(wanted)


def write_file(path: Path, data: bytes) -> None:
    """Replace a file of the user's, at their request."""
    _refuse_what_is_no_file([_target(path.parent, path.name)])
    _write(path.parent, {path: data}, [])


def replace_files(contents: Mapping[Path, bytes], to_back_up: Iterable[Path]) -> list[Path]:
    """Save the user's own work: all the files or none. Returns the backups."""
    _refuse_what_is_no_file(contents)
    for path in contents:
        # A rename would pass over the mark, which may be a version control system's lock.
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise JobError("cannot write it: it is read-only", path=str(path))
    return _write(next(iter(contents)).parent, dict(contents), list(to_back_up))


def write_report(
    path: Path, data: bytes, protect: Iterable[Path] = (), *, report: Report | None = None, keep_old: bool = False
) -> None:
    """Write a file that is about assets, such as a depfile, a report or a baseline."""
    refuse_asset(path, protect)
    backups = _write(path.parent, {path: data}, [path] if keep_old and path.exists() else [])
    _tell_of(backups, path, report or Report())


def refuse_asset(path: Path, protect: Iterable[Path] = ()) -> None:
    """Raise unless a report may take this name. A job asks before it starts, so that a refusal changes nothing."""
    _refuse_what_is_no_file([_target(path.parent, path.name)])
    if _among([path], protect) or (path.exists() and _is_asset(path)):
        raise JobError("this file is an asset, or is in use in this run; choose another name", path=str(path))


def _is_asset(path: Path) -> bool:
    if format_by_suffix(path.name) or path.name.lower().endswith(tuple(_TEXT_ASSETS.split())):
        return True
    with suppress(OSError), path.open("rb") as stream:
        head = stream.read(4096)
        is_binary = b"\0" in head and not head.startswith(b"\xff\xfe")  # PowerShell's `>` saves reports as UTF-16
        return is_binary or head.startswith(b"version https://git-lfs") or format_by_content(head) is not None
    return True


def _among(targets: Iterable[Path], files: Iterable[Path]) -> list[Path]:
    """By identity, since a file may have many names."""
    existing = {target: identity for target in targets if (identity := _identity(target))}
    known = set(map(_identity, files)) if existing else set()
    return [target for target, identity in existing.items() if identity in known]


def _tell_of(backups: list[Path], main: Path, report: Report) -> None:
    if backups:
        kept = f"kept a backup of {counted(len(backups), 'replaced file')} that may not be as ogretool wrote"
        message = f"{kept} {'them' if backups[1:] else 'it'}: {examples(each.as_posix() for each in backups)}"
        report.about(main.as_posix()).add("note", BACKUP, message)


def _refuse_what_is_no_file(targets: Iterable[Path]) -> None:
    for target in targets:
        exists = target.exists()
        if exists and target.is_dir():
            raise JobError("cannot write it: a folder has that name", path=str(target))
        # Renaming a file over a device, or over a link to one, would break the machine for everyone.
        if (exists and not target.is_file()) or target.parent == _DEVICES:
            raise JobError("cannot write it: it is a device or a pipe, not a file", path=str(target))


def _write(folder: Path, contents: dict[Path, bytes], to_back_up: list[Path]) -> list[Path]:
    """Returns the backups."""
    made: list[Path] = []
    try:
        backups = {path: backup_name(path) for path in to_back_up}
        for parent in dict.fromkeys(target.parent for target in contents):
            _make_folder(parent, made)
        for path, backup in backups.items():
            if not os.path.lexists(backup):
                made.append(backup)
                _keep_copy(path, backup)
        if len(contents) == 1:
            _replace_one(*next(iter(contents.items())))
        else:
            _replace_all(folder, contents)
    except BaseException as error:
        for each in reversed(made):
            with suppress(OSError):
                each.rmdir() if each.is_dir() else each.unlink()
        if isinstance(error, OSError):
            raise JobError(f"cannot write it: {error.strerror}", path=str([*contents][-1])) from error
        raise
    return list(backups.values())


def _target(folder: Path, name: str) -> Path:
    target = folder / name
    is_nested = target.parent != folder
    if name in ("", "..") or (
        is_nested and (clean_name(name) != name or not target.parent.resolve().is_relative_to(folder.resolve()))
    ):
        raise AssetError(f"the file '{name}' would land outside the output's folder")
    return target


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _make_folder(folder: Path, made: list[Path]) -> None:
    missing = takewhile(lambda each: not each.exists(), chain([folder], folder.parents))
    for each in reversed(list(missing)):
        each.mkdir(exist_ok=True)
        made.append(each)


def _staging_name() -> str:
    return f".ogretool-{os.urandom(8).hex()}"


def _replace_one(target: Path, data: bytes) -> None:
    """One rename needs no undoing, and so no staging folder, which would be most of the cost of a small file."""
    staged = target.with_name(_staging_name())
    try:
        staged.write_bytes(data)
        with suppress(OSError):
            shutil.copymode(target, staged)
        staged.replace(target)
    except BaseException:
        staged.unlink(missing_ok=True)
        raise


def _replace_all(folder: Path, contents: dict[Path, bytes]) -> None:
    """Stage every file first, so that a full disk strikes before anything has changed."""
    staging = folder / _staging_name()
    staging.mkdir(mode=0o700)
    replaced: list[tuple[Path, Path]] = []
    try:
        for number, (target, data) in enumerate(contents.items()):
            (staging / str(number)).write_bytes(data)
            with suppress(OSError):
                shutil.copymode(target, staging / str(number))
        for number, target in enumerate(contents):
            earlier = staging / f"{number}.old"
            _keep_copy(target, earlier)
            replaced.append((target, earlier))
            (staging / str(number)).replace(target)
    except BaseException:
        for target, earlier in replaced:
            with suppress(OSError):
                if os.path.lexists(earlier):
                    earlier.replace(target)
                else:
                    target.unlink()
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _keep_copy(target: Path, copy: Path) -> None:
    if os.path.lexists(target):
        try:
            os.link(target, copy, follow_symlinks=False)
        except (OSError, NotImplementedError):  # FAT and some network drives have no hard links
            shutil.copy2(target, copy, follow_symlinks=False)
