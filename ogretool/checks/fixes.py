"""`--fix`: the files that can be repaired, with their new bytes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ogretool.checks.assets.mending import mended_scene, mended_script
from ogretool.checks.runner import Run
from ogretool.checks.targets import Target
from ogretool.checks.terrain.fix import fixed_bytes
from ogretool.core.errors import AssetError
from ogretool.formats.common.text import decode_text
from ogretool.resources.bundle import Source
from ogretool.resources.outputs import write_file


@dataclass(frozen=True, slots=True)
class Fix:
    path: Path
    old: bytes
    new: bytes

    def apply(self) -> None:
        write_file(self.path.resolve(), self.new)  # through a link, not over it

    def diff(self) -> list[str]:
        """The lines of a unified diff."""
        from difflib import unified_diff

        name, old, new = self.path.as_posix(), decode_text(self.old), decode_text(self.new)
        if "\0" in old:
            return [f"Binary file {name} would change"]
        before, after = (text.removesuffix("\n").split("\n") for text in (old, new))
        return list(unified_diff(before, after, name, name, lineterm=""))


def fixes(run: Run) -> Iterator[Fix]:
    """Members of archives are left alone, and so are files that cannot be read: checking them says why."""
    for target in run.targets:
        if target.role in ("asset", "script") and target.member is None and target.path.suffix.lower() != ".shader":
            try:
                source = run.checker.source(target)
                if source and (new := _mended(target, source, run)) != source.data:
                    yield Fix(target.path, source.data, new)
            except AssetError:
                continue


def _mended(target: Target, source: Source, run: Run) -> bytes:
    if source.format.kind == "material":
        return mended_script(run.checker.entry(target), source, target.config)
    if source.format.name == "dotscene":
        source = source._replace(data=mended_scene(source, target.config))
    return fixed_bytes(source, target.config.settings) or source.data
