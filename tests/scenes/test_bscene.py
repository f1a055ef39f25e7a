import random
import re
import struct
import zlib
from dataclasses import dataclass

import pytest

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.formats import bscene
from ogretool.formats.bscene import records, register_object_type
from ogretool.formats.context import ReadContext
from ogretool.model.scene import Entity, Light, Node, Scene, SceneObject, Unknown
from ogretool.model.scene.element import Element
from tests.outside import REPOSITORY
from tests.scenes.helpers import DATA, from_binary, objects, read, to_binary, write

FROZEN = (DATA / "version-1.bscene").read_bytes()
SMALL = Scene(Node(children=[Node("a", (1, 2, 3), objects=[Entity("a", "b.mesh")])]))


def sealed(data):
    """With its size and checksum put right."""
    checked = struct.pack("<I", len(data)) + data[20:]
    return data[:12] + struct.pack("<I", zlib.crc32(checked)) + checked


def patched(data, offset, new):
    return sealed(data[:offset] + new + data[offset + len(new) :])


def scene_of(*things):
    return Scene(Node(objects=list(things)))


def test_version_1_stays_as_it_is():
    scene = read((DATA / "everything.scene").read_bytes())
    assert from_binary(FROZEN) == scene
    assert to_binary(scene) == FROZEN


def test_the_example_on_the_format_page():
    listing = (REPOSITORY / "docs" / "bscene.md").read_text().split("```")[-2]
    assert bytes.fromhex("".join(re.findall(r"^.{36}", listing, re.MULTILINE))) == to_binary(SMALL)


def test_a_node_with_an_entity_takes_86_bytes_and_its_names():
    twice = Scene(Node(children=[*SMALL.root.children, Node("c", objects=[Entity("d", "b.mesh")])]))
    assert len(to_binary(twice)) - len(to_binary(SMALL)) == 86 + len("cd")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"hello, world", "byte 0: not a binary scene"),
        (FROZEN.replace(b"\r\n", b"\n"), "copied as text"),
        (FROZEN[:8] + b"\2" + FROZEN[9:], "byte 8: version 2"),
        (FROZEN[:100], "byte 100: the file is cut off"),
        (FROZEN + b"\0", "goes on past its end"),
        (FROZEN[:-1] + b"\xff", "byte 12: the file is damaged"),
        (sealed(FROZEN + b"\0"), "follow the last node"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_container(data, cause):
    with pytest.raises(AssetError, match=cause):
        from_binary(data)


@pytest.mark.parametrize(
    ("offset", "new", "cause"),
    [
        (20, b"\xff\xff\xff\x7f", "ends inside the string lengths"),
        (24, b"\1", "must be the empty one"),
        (43, b"\xff", "255 scene properties cannot fit"),
        (99, b"\2", "byte 181: the file ends inside a node"),
        (103, b"\2", "byte 103: a node is expected"),
        (107, b"\x09", "byte 107: string 9"),
        (111, b"\0\0\xc0\x7f", "byte 111: the transform of node 'a' is not a finite"),
        (151, b"\xff\xff\xff\x7f", "past the limit"),
        (163, b"\4", "runs 10 bytes past"),
        (171, b"\x09", "byte 171: node 'a': string 9"),
    ],
)
def test_faults_behind_a_good_checksum(offset, new, cause):
    with pytest.raises(AssetError, match=cause):
        from_binary(patched(to_binary(SMALL), offset, new))


def test_a_cut_or_changed_file_is_read_or_refused():
    draw = random.Random(1).randrange
    for size in range(24, len(FROZEN), 7):
        with pytest.raises(AssetError) as caught:
            from_binary(sealed(FROZEN[:size]))
        assert caught.value.offset is not None
    refused = 0
    for offset in range(20, len(FROZEN), 5):
        try:
            write(from_binary(patched(FROZEN, offset, bytes([draw(256)]))))
        except AssetError:
            refused += 1
    assert 0 < refused < len(FROZEN) // 5


def test_unknown_records_are_stepped_over():
    data = to_binary(Scene(scene_of(Light("l"), Entity("e", "m")).root, ambient=(1, 1, 1, 1)))
    for old, new in ((b"\x12\0\0\0", b"\x77\0\1\0"), (b"\0\1\0\0\x10", b"\x99\1")):
        data = patched(data, data.index(old), new)
    context = ReadContext()
    assert bscene.read(data, context) == scene_of(Unknown("l", "0x0077"), Entity("e", "m"))
    assert [each.rule for each in context.report.findings] == ["scene/unknown-property"]


def test_extension_data_cannot_smuggle_markup():
    with pytest.raises(AssetError, match="not an XML name"):
        from_binary(to_binary(Scene(extension=Element("scene", {}, [Element("a/><b")]))))


def test_a_long_string_used_many_times_counts_each_time():
    data = to_binary(scene_of(*[Entity("e", "m" * 1000)] * 100))
    assert len(objects(from_binary(data))) == 100
    with use_limits(Limits(file_bytes=50_000)), pytest.raises(LimitError):
        from_binary(data)


@pytest.mark.parametrize("limits", [Limits(nesting=1), Limits(objects=2)])
def test_limits(limits):
    with use_limits(limits), pytest.raises(LimitError):
        from_binary(to_binary(Scene(Node(children=[Node(children=[Node()])]))))


@dataclass
class Trigger(SceneObject):
    radius: float = 1.0


def encode(trigger):
    return struct.pack("<f", trigger.radius)


def decode(data):
    return Trigger(radius=struct.unpack("<f", data)[0])


@pytest.fixture
def forget_trigger():
    def forget():
        records.OBJECTS_BY_IDENTIFIER.pop(0x8001, None)
        records._OBJECTS_BY_MODEL.pop(Trigger, None)

    register_object_type(Trigger, 0x8001, encode, decode)
    yield forget
    forget()


def test_a_programs_own_type(forget_trigger):
    scene = scene_of(Trigger("t", 2.5, user_data={"once": True}), Light("l"))
    data = to_binary(scene)
    assert from_binary(data) == scene
    with pytest.raises(AssetError, match="a Trigger cannot be decoded"):
        from_binary(patched(data, data.index(b"\4\0\0\0" + encode(Trigger(radius=2.5))), b"\3"))

    forget_trigger()
    without = from_binary(data)
    assert (objects(without)[0].type, objects(without)[0].user_data) == ("0x8001", {"once": True})
    assert to_binary(without) == data
    assert b'<unknown name="t" type="0x8001">' in write(without)


@pytest.mark.parametrize(("cls", "identifier"), [(Trigger, 0x11), (Trigger, 0x8002), (Light, 0x8001)])
def test_identifiers_that_cannot_be_had(forget_trigger, cls, identifier):
    with pytest.raises(ValueError, match="identifier"):
        register_object_type(cls, identifier, encode, decode)
