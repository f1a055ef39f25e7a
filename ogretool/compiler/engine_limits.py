"""What ioquake3 cannot load, each with what to do about it."""

import math

from ogretool.compiler.draft import Draft
from ogretool.core.errors import AssetError
from ogretool.core.findings import Report
from ogretool.core.names import encode_name
from ogretool.model.level import Level, LevelEntity
from ogretool.model.level.hunk import DEFAULT_MEGABYTES, hunk_megabytes
from ogretool.model.scene import Node

WORLD_EDGE = 131072
_MOST_KEYS = 64
_LONGEST_TOKEN = 1023
_LONGEST_ENTITY = 4096
_MOST_MODELS = 254
_MOST_ENTITIES = 950
_MOST_SHADERS = 1024
_NEVER_ALIVE = ("worldspawn", "light", "info_null", "misc_model", "func_group")


def check_within_world(reach: float, what: str) -> None:
    if not math.isfinite(reach):
        raise AssetError(f"the position of {what} is not a finite number")
    if reach >= WORLD_EDGE:
        factor = 10.0 ** math.floor(math.log10(WORLD_EDGE / 2 / reach))
        cause = f"{what} reaches {reach:,.7g} units from the origin, and a level ends at {WORLD_EDGE:,}"
        raise AssetError(f"{cause}; move it closer, or multiply --scale by {factor:g}")


def check_entity(entity: LevelEntity, node: Node, *, is_new: bool) -> None:
    """The game cuts a long value short. An earlier level may have lived with that."""
    lengths = [len(encode_name(text)) for pair in entity.pairs for text in pair]
    for found, allowed, what in (
        (len(entity.pairs), _MOST_KEYS, "keys"),
        (max(lengths) if is_new else 0, _LONGEST_TOKEN, "bytes in one key or value"),
        (sum(min(length, _LONGEST_TOKEN) + 1 for length in lengths), _LONGEST_ENTITY, "bytes of keys and values"),
    ):
        if found > allowed:
            message = f"this entity has {found:,} {what}, and the game takes {allowed:,}; shorten its user data"
            raise AssetError(message, line=node.line, where=node.place)


def check_draft(draft: Draft, shader_count: int, new_entities: int) -> None:
    """Refuse what the engine would, before the long stages. An earlier level's entities are known to load."""
    alive = sum(entity.classname.lower() not in _NEVER_ALIVE for entity in draft.entities) if new_entities else 0
    for found, allowed, what, remedy in (
        (draft.model_count - 1, _MOST_MODELS - 1, "brush models", "join some doors or triggers, or make them world"),
        (alive, _MOST_ENTITIES, "entities", "remove the classname from some nodes"),
        (shader_count, _MOST_SHADERS, "materials", "let more objects share one"),
    ):
        if found > allowed:
            raise AssetError(f"the level would have {found:,} {what}, and the engine holds {allowed:,}; {remedy}")


def check_memory(level: Level, report: Report) -> None:
    if (needed := hunk_megabytes(level)) > DEFAULT_MEGABYTES:
        message = (
            f"ioquake3 needs about {needed:,} MB for this level and takes {DEFAULT_MEGABYTES} by default; start it "
            f"with +set com_hunkMegs {1 << needed.bit_length()}, or shade dense meshes smooth and --simplify them"
        )
        report.add("warning", "convert/engine-memory", message)
