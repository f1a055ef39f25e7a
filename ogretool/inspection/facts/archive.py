"""The members of an archive as parts, by their bytes. Dates, order and compression mean nothing."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from ogretool.core.findings import digest_of
from ogretool.inspection.facts.fields import Part
from ogretool.resources.archives import member_names
from ogretool.resources.places import Archive, Entry


def member_parts(archive: Archive, assets: Collection[Entry]) -> list[Part]:
    """Those besides `assets`. If that is one map, the files that go by its name pair with those of a renamed one."""
    stems = [re.escape(PurePosixPath(each.name).stem) for each in assets]
    own_name = re.compile(rf"(?<=/){stems[0]}(?=[./])" if len(stems) == 1 else r"(?!)")
    members = sorted(set(member_names(archive)) - {each.name for each in assets})
    return [
        Part(f"member '{name}'", {"digest": digest_of(archive.read(name))}, group=own_name.sub("*", name))
        for name in members
    ]
