import struct
import zlib

import pytest

import ogretool
from tests.accounting.fields import Account, xml_changes
from tests.outside import REPOSITORY

EVERYTHING = (REPOSITORY / "tests" / "scenes" / "data" / "everything.scene").read_text(encoding="utf-8")
PLAIN = """<scene formatVersion="1.1" author="me" upAxis="y"><externals/>{}<nodes>
<node name="a" id="1"><position x="0.5" y="0.5" z="0.5"/>{}
<entity name="a" meshFile="Prefab_Cube" receiveShadows="true"/></node>{}
</nodes></scene>"""
START = """<node name="start"><position x="0" y="200" z="0"/>
<userData><property name="classname" data="info_player_deathmatch"/></userData></node>"""
LINK = '<userData><property name="terrain.east" type="str" data="-"/></userData>'
ADDITIONS = {
    "page": ('<terrainGroup worldSize="9" size="65"><terrain x="0" y="0" dataFile="p.dat"/></terrainGroup>', ""),
    "Ogitor's page": ('<terrain worldSize="9"><terrainPages><terrainPage name="p.ogt"/></terrainPages></terrain>', ""),
    "weather": ('<environment><weather rain="1"/></environment>', ""),
    "fog": ('<environment><fog mode="exp"/></environment>', ""),
    "own element": ("", "<game><sensors/></game>"),
    "user data": ("", '<userData><property name="hp" type="int" data="3"/></userData>'),
    "camera": ("", '<camera name="c"/>'),
    "particles": ("", '<particleSystem name="p" template="Smoke"/>'),
    "hidden": ("", '<entity name="h" meshFile="Prefab_Cube" visible="false"/>'),
    "tracking": ("", '<trackTarget nodeName="a"/>'),
}


def test_any_one_field_stays_in_a_scene(tmp_path):
    """Some changes only make a unit quaternion longer, or put an unknown word for the default."""
    account = Account(tmp_path, "a.scene", EVERYTHING, ["a.bscene"])
    account.check(xml_changes(EVERYTHING), 200, "scene@(formatVersion|author)|rotation@q[xy]|@relativeTo")


@pytest.mark.parametrize("output", ["a.glb", "a.obj", "a.terrain.csv", "a.bsp"])
def test_any_one_field_on_the_way_out(tmp_path, output):
    def scene(top="", inner=""):
        return PLAIN.format(top, LINK * output.endswith("csv") + inner, START * output.endswith("bsp"))

    options = {"vis": "none", "light": "none", "scale": 4} if output == "a.bsp" else {}
    account = Account(tmp_path, "a.scene", scene(), [output], **options)
    assert not account.warnings(output)
    changes = [*((label, scene(*parts)) for label, parts in ADDITIONS.items()), *xml_changes(scene())]
    account.check(changes, 25, "@(formatVersion|author)", labels="@(id|name|upAxis|type)|externals")


def test_the_rest_of_a_bscene_record(cli, tmp_path):
    def with_more(name, more):
        ogretool.save(ogretool.Scene(ambient=(1, 1, 1, 1)), tmp_path / name)
        data = (tmp_path / name).read_bytes()
        colour = struct.pack("<4f", 1, 1, 1, 1)
        body = data[20:].replace(struct.pack("<I", 16) + colour, struct.pack("<I", 20) + colour + more)
        checked = struct.pack("<I", len(data) + 4) + body
        (tmp_path / name).write_bytes(data[:12] + struct.pack("<I", zlib.crc32(checked)) + checked)
        return tmp_path / name

    a, b = with_more("a.bscene", b"more"), with_more("b.bscene", b"else")
    assert cli("diff", a, b).exit_code == 1
    assert "at the end of a scene property" in cli("convert", a, tmp_path / "c.bscene", "--strict").stderr


@pytest.mark.parametrize(
    "inner",
    [
        '<scale x="1" y="1" z="1"/><scale x="{}" y="1" z="1"/>',
        '<userData><property name="hp" data="{}"/><property name="hp" data="1"/></userData>',
        '<entity name="e" meshFile="m"><subentity index="0" materialName="{}"/><subentity index="0" materialName="1"/>'
        "</entity>",
    ],
)
def test_diff_sees_a_value_that_another_overrules(cli, tmp_path, inner):
    for value in "123":
        (tmp_path / f"{value}.scene").write_text(PLAIN.format("", inner.format(value), ""))
    assert "changed  unread repeat of" in cli("diff", tmp_path / "2.scene", tmp_path / "3.scene").stdout
    for value, status in (("1", 0), ("2", 1)):
        ogretool.convert(tmp_path / f"{value}.scene", tmp_path / "out.scene")
        assert cli("diff", tmp_path / f"{value}.scene", tmp_path / "out.scene").exit_code == status
