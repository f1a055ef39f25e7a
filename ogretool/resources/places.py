"""Folders and archives that resources are looked up in. No name reaches a file outside its place."""

import os
import re
import stat
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ogretool.core.errors import AssetError, JobError, raise_if_out_of_memory
from ogretool.core.findings import Finding
from ogretool.core.limits import check_limit
from ogretool.formats.registry import refuse_lfs_pointer

if TYPE_CHECKING:
    import zipfile

Value = TypeVar("Value")

GAME_ARCHIVES = (".pk3", ".dpk")
UNPACKED_ARCHIVES = (".pk3dir", ".dpkdir")
ARCHIVE_SUFFIXES = (*GAME_ARCHIVES, ".zip")

# An input may lie in a home folder, which must not be walked to its end for a file that is not there.
_NEARBY_ENTRIES = 5_000
_PLAIN_NAME = re.compile(r"(?:[\w-]+/)*[\w-][\w.-]*")


def read_file(path: Path, shown_as: Path | None = None) -> bytes:
    """A whole file from disk, within the size limit."""
    shown = str(shown_as or path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise JobError("this is not a file", path=shown)
        check_limit("file_bytes", status.st_size, "bytes", path=shown)
        return path.read_bytes()
    except OSError as error:
        raise JobError(f"cannot read it: {error.strerror}", path=shown) from error


def absolute(path: Path) -> Path:
    """Without following links: a linked pk3 belongs to the game folder that holds the link."""
    return path if path.is_absolute() and ".." not in path.parts else Path(os.path.abspath(path))  # noqa: PTH100


def address_of(path: Path) -> str:
    """An absolute path as text that ends in `/`, so that it starts with the address of all that holds it."""
    return os.path.abspath(path).replace(os.sep, "/").rstrip("/") + "/"  # noqa: PTH100


def state_of(path: Path) -> str:
    """Text that changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def is_finder_note(name: str) -> bool:
    """macOS keeps a file's attributes in `._NAME`, on other file systems and in zips."""
    return name.startswith(("._", "__MACOSX/")) or "/._" in name


def clean_name(name: str) -> str | None:
    """A resource name with `/` between its parts, or None if it is absolute or climbs out of its place."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    name = name.replace("\\", "/")
    if name.startswith("/") or name[1:2] == ":" or "://" in name or "\0" in name:
        return None
    parts: list[str] = []
    for part in name.split("/"):
        if part == "..":
            if not parts:
                return None
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts) or None


def copied_name(name: str) -> str:
    """The name that a copy of a resource gets: its clean name, or failing that its file's."""
    return clean_name(name) or base_name_of(name)


def base_name_of(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


class Entry(NamedTuple):
    """One file in a place."""

    place: "Place"
    name: str

    @property
    def path(self) -> str:
        """For messages. An archive's member reads as if the archive were a folder."""
        return (self.place.path / self.name).as_posix()

    @property
    def address(self) -> str:
        return f"{self.place.address}{self.name}/"

    @property
    def file(self) -> Path:
        """The file on disk that holds it."""
        return self.place.location if isinstance(self.place, Archive) else self.place.location / self.name

    def read(self) -> bytes:
        self.place.stamp(self.name)
        return self.place.read(self.name)


class Place(ABC):
    """The jobs of a run share it, and so share what any of them has worked out about its files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.location = path.absolute()
        """Where it is, whatever becomes of the working directory. `path` is for messages."""
        self.address = address_of(path)
        self._stamps: dict[str, tuple[Path, str]] = {}
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        if key not in self._remembered:
            self._remembered[key] = work_out()
        value: Value = self._remembered[key]
        return value

    def stamp(self, name: str) -> tuple[Path, str]:
        """The file that holds a name, and its state before the run first read it: a job may use what another read."""
        key = "" if isinstance(self, Archive) else name
        if key not in self._stamps:
            file = absolute(Entry(self, name).file)
            self._stamps[key] = file, state_of(file)
        return self._stamps[key]

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The files that belong to the place, relative to it."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def find(self, name: str) -> Entry | None:
        """The file of this clean name: in the same letter case if there is one, else in any."""

    @cached_property
    def fault(self) -> Finding | None:
        """Why the place cannot be listed."""
        return None

    def names_under(self, folder: str) -> list[str]:
        """The files directly in a subfolder, whose name is given in lower case."""
        start = folder + "/"
        return [name for name in self.names if name.lower().startswith(start) and "/" not in name[len(start) :]]

    def names_below(self, folder: str) -> list[str]:
        """Like `names_under`, with the files of its subfolders."""
        return [name for name in self.names if name.lower().startswith(folder + "/")]

    def named(self, base_name: str) -> list[str]:
        """The files of this name, in any letter case and any subfolder."""
        return self._by_base_name.get(base_name.lower(), [])

    def names_in_reach(self) -> list[str]:
        """`names`, and the files in nearby subfolders that a lenient look-up would find."""
        return self.names

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self.names_in_reach():
            index.setdefault(name.rpartition("/")[2].lower(), []).append(name)
        return index


class Folder(Place):
    """A folder on disk. Unless it is `deep`, files in subfolders can be found but are not listed."""

    def __init__(self, path: Path, *, deep: bool) -> None:
        super().__init__(path)
        self.deep = deep
        self._real_path = path.resolve()
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._spellings: dict[str, dict[str, str]] = {}
        self._unreadable: dict[str, OSError] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Folder, deep=self.deep), (self.path,)  # a spawned worker lists it for itself

    @cached_property
    def names(self) -> list[str]:
        if not self.deep:
            return [name for name, entry in self._listing("").items() if self._is_file(entry)]
        names = []
        for count, (name, is_file) in enumerate(self._walk_all(), start=1):
            check_limit("archive_members", count, "files", path=str(self.path))
            if is_file:
                names.append(name)
        return names

    def read(self, name: str) -> bytes:
        return read_file(self.location / name, self.path / name)

    def find(self, name: str) -> Entry | None:
        folder, _, base_name = name.rpartition("/")
        parent = self._find_folder(folder)
        entry = None if parent is None else self._child(parent, base_name)
        return Entry(self, f"{parent}{entry.name}") if entry and self._is_file(entry) else None

    def names_under(self, folder: str) -> list[str]:
        parent = self._find_folder(folder)
        listing = {} if parent is None else self._listing(parent)
        return [f"{parent}{name}" for name, entry in listing.items() if self._is_file(entry)]

    def names_below(self, folder: str) -> list[str]:
        parent = self._find_folder(folder)
        return [] if parent is None else [name for name, is_file in self._walk_all(parent) if is_file]

    def archives(self) -> list[Path]:
        """The pk3s and `.pk3dir` folders that lie here, in Quake's order of precedence."""
        names = [name for name in self._listing("") if name.lower().endswith(GAME_ARCHIVES + UNPACKED_ARCHIVES)]
        return [self.path / name for name in sorted(names, key=str.upper, reverse=True)]

    def folders_with_archives(self) -> list[Path]:
        """This folder and those below it, wherever a pk3 lies."""
        return list(dict.fromkeys(path.parent for path in self.archives_below if path.suffix.lower() in GAME_ARCHIVES))

    @cached_property
    def archives_below(self) -> list[Path]:
        """The zips and pk3s here and in all subfolders. Linked ones too, which `names` leaves out."""
        paths = (self.path / name for name, _ in self._walk_all() if name.lower().endswith(ARCHIVE_SUFFIXES))
        return [path for path in paths if path.is_file()]

    def links_not_followed(self) -> list[Finding]:
        """A note for each linked folder that leads out of this one."""
        others = (self.path / name for name, is_file in self._walk_all() if not is_file)
        links = (path for path in others if path.is_symlink() and path.is_dir() and not path.name.startswith("."))
        message = "this linked folder is not followed; name it too, or give it with -r"
        return [
            Finding("file/linked-folder", "note", message, path.as_posix())
            for path in links
            if not path.resolve().is_relative_to(self._real_path)
        ]

    def names_in_reach(self) -> list[str]:
        return self.names if self.deep else self._nearby_names

    @cached_property
    def _nearby_names(self) -> list[str]:
        return [name for name, is_file in islice(self._walk(), _NEARBY_ENTRIES) if is_file]

    def _walk_all(self, start: str = "") -> Iterator[tuple[str, bool]]:
        """`_walk`, for a job that would be wrong without one of the folders."""
        yield from self._walk(start)
        for parent, error in self._unreadable.items():
            if parent.startswith(start):
                raise JobError(f"cannot read this folder: {error.strerror}", path=(self.path / parent).as_posix())

    def _walk(self, start: str = "") -> Iterator[tuple[str, bool]]:
        """Each entry, and whether it is a file of this place. Hidden and linked folders are not entered."""
        pending = deque([start])
        while pending:
            parent = pending.popleft()
            for name, entry in self._listing(parent).items():
                if entry.is_dir(follow_symlinks=False) and not name.startswith("."):
                    pending.append(f"{parent}{name}/")
                yield parent + name, self._is_file(entry)

    def _find_folder(self, folder: str) -> str | None:
        parent = ""
        for part in filter(None, folder.split("/")):
            entry = self._child(parent, part)
            if entry is None or not self._is_inside(entry) or not entry.is_dir():
                return None
            parent += entry.name + "/"
        return parent

    def _child(self, parent: str, name: str) -> os.DirEntry[str] | None:
        listing = self._listing(parent)
        if name not in listing and parent not in self._spellings:
            self._spellings[parent] = {each.lower(): each for each in reversed(listing)}
        return listing.get(name) or listing.get(self._spellings[parent].get(name.lower(), ""))

    def _listing(self, parent: str) -> dict[str, os.DirEntry[str]]:
        if parent not in self._listings:
            try:
                with os.scandir(self.location / parent) as entries:
                    named = ((entry.name, entry) for entry in entries if not is_finder_note(entry.name))
                    self._listings[parent] = dict(sorted(named))
            except FileNotFoundError:  # removed meanwhile
                self._listings[parent] = {}
            except OSError as error:
                self._listings[parent], self._unreadable[parent] = {}, error
        return self._listings[parent]

    def _is_file(self, entry: os.DirEntry[str]) -> bool:
        if entry.is_symlink() and entry.name.lower().endswith(ARCHIVE_SUFFIXES):
            return False  # an archive may be a link to anywhere, so it is a place and never a file to copy
        return self._is_inside(entry) and entry.is_file()

    def _is_inside(self, entry: os.DirEntry[str]) -> bool:
        if not entry.is_symlink():
            return True
        try:
            return Path(entry.path).resolve(strict=True).is_relative_to(self._real_path)
        except (OSError, RuntimeError):
            return False


class Archive(Place):
    """A zip or pk3. It is opened on first use."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.is_zip = path.suffix.lower() == ".zip"
        self._opened: tuple[int, zipfile.ZipFile] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self.path,)

    @cached_property
    def fault(self) -> Finding | None:
        try:
            self._members  # noqa: B018
        except AssetError as error:
            return error.finding
        return None

    @cached_property
    def names(self) -> list[str]:
        return list(self._members)

    def find(self, name: str) -> Entry | None:
        found = name if name in self._members else self._spellings.get(name.lower())
        return None if found is None else Entry(self, found)

    def size_of(self, name: str) -> int:
        return self._members[name].file_size

    def read(self, name: str, most: int | None = None) -> bytes:
        """With `most`, only the start is expanded."""
        path = Entry(self, name).path
        member = self._members[name]
        check_limit("file_bytes", member.file_size, "bytes when expanded", path=path)
        try:
            with self._open().open(member) as stream:
                # With a size given, zlib stops there even if the directory lied about it.
                return stream.read(most or member.file_size + 1)
        except Exception as error:  # zipfile lets each decompressor's own error through
            raise_if_out_of_memory(error)
            message = f"cannot be taken from its archive: {error}"
            raise AssetError(message, path=path, offset=max(member.header_offset, 0)) from error

    def _open(self) -> "zipfile.ZipFile":
        # A forked worker must not share its parent's file position.
        if self._opened is None or self._opened[0] != os.getpid():
            self.stamp("")
            self._opened = os.getpid(), _open_zip(self.location, str(self.path))
        return self._opened[1]

    @cached_property
    def _members(self) -> "dict[str, zipfile.ZipInfo]":
        members = self._open().infolist()
        check_limit("archive_members", len(members), "files", path=str(self.path))
        named = ((clean_name(each.filename), each) for each in members if not each.filename.endswith(("/", "\\")))
        return {name: member for name, member in named if name and not is_finder_note(name)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower(): name for name in self._members}


def _open_zip(path: Path, shown: str) -> "zipfile.ZipFile":
    import zipfile

    try:
        return zipfile.ZipFile(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise JobError(f"cannot read it: {error.strerror}", path=shown) from error
    except Exception as error:  # a damaged directory raises anything from OSError to UnicodeDecodeError
        raise_if_out_of_memory(error)
        with path.open("rb") as stream:
            refuse_lfs_pointer(stream.read(64), shown)
        message = f"not a zip archive, or its directory at the end is cut off or damaged ({error})"
        raise AssetError(message, path=shown, offset=path.stat().st_size) from error
