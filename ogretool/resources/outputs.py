"""The one place that writes files: all of a job's outputs appear whole, or none does."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from ogretool.core.errors import AssetError, JobError
from ogretool.resources.places import clean_name


def write_file(path: Path, data: bytes, *, protect: Iterable[Path] = ()) -> None:
    write_files(path.parent, {path.name: data}, protect=protect)


def write_files(folder: Path, files: Mapping[str, bytes], protect: Iterable[Path] = ()) -> list[Path]:
    """Write files by relative name, in order, so that the last can be the one that names the others.

    None of the files in `protect` is replaced. Any but the last that already holds its bytes is left alone, since other
    outputs may share it and would then seem out of date.
    """
    targets = [_target(folder, name) for name in files]
    pairs = zip(targets, files.values(), strict=True)
    contents = {target: data for target, data in pairs if target is targets[-1] or not holds(target, data)}
    protected = {_identity(path) for path in protect} - {None}
    for target in contents:
        if target.is_dir():
            raise JobError("cannot write it: a folder has that name", path=str(target))
        # Renaming a file over a device, or over a link to one, would break the machine for everyone.
        if (target.exists() and not target.is_file()) or target.parent == Path("/dev"):
            raise JobError("cannot write it: it is a device or a pipe, not a file", path=str(target))
        if protected and _identity(target) in protected:
            raise JobError("this run read that file; --force replaces it", path=str(target))
    made: list[Path] = []
    try:
        for parent in dict.fromkeys(target.parent for target in targets):
            _make_folder(parent, made)
        _replace_all(folder, contents)
    except BaseException as error:
        for parent in reversed(made):
            with suppress(OSError):
                parent.rmdir()
        if isinstance(error, OSError):
            raise JobError(f"cannot write it: {error.strerror}", path=str(targets[-1])) from error
        raise
    return targets


def holds(path: Path, data: bytes) -> bool:
    try:
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    except OSError:
        return False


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
    for each in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        each.mkdir(exist_ok=True)
        made.append(each)


def _replace_all(folder: Path, contents: dict[Path, bytes]) -> None:
    """Stage every file first, so that a full disk strikes before anything has changed."""
    staging = Path(tempfile.mkdtemp(prefix=".ogretool-", dir=folder))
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
