import pytest

import ogretool
from ogretool.formats import terrain_table
from ogretool.formats.context import ReadContext, WriteContext
from ogretool.model.terrain.graph import Terrain
from tests.terrain.worlds import WORLDS, read, table

PLAIN = "name,east,west,x,y,z\na,b,,0,1.5,0\nb,,a,1100,1.5,0\n"


def written(data):
    return terrain_table.write(terrain_table.read(data, ReadContext()), WriteContext())


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r").encode(),
        b"sep=;\nWorld of tiles;;\n;;\nX;Y;Z;Name;W;E\n0;1,5;0;a;;b\n;;;;;\n\n1.100,0;1,50;;b;a\n",
        b'Name, East , West, x, y\n "a", b , , 0, "1,5"\n# far,,,,,,so\nName,East,West,x,y\nb,,a,1 100,1.5,,\n',
        b"name|e|w|x|y|z\na|b||0|1.5|0\nb||a|1.1E+03|1.5|0",
    ],
)
def test_as_spreadsheets_save_it(data):
    assert written(data) == written(PLAIN.encode())


@pytest.mark.parametrize("world", WORLDS)
def test_a_table_is_written_as_it_was_read(world):
    for positions in (True, False):
        text = table(WORLDS[world], positions=positions).encode()
        assert written(text) == text


def test_odd_names_survive():
    data = written(b'name,e,w\n"a,""1""\nx",\xe9t\xe9,\n\xe9t\xe9,,"a,""1""\nx"\n')
    terrain = terrain_table.read(data, ReadContext())
    assert terrain.names == ['a,"1"\nx', "\udce9t\udce9"]
    assert (terrain.links[0, 2], terrain.links[1, 6], terrain.line_of(1)) == (1, 0, 4)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a,b\n1,2\n", 1, "no header"),
        ("title\nname,east\n", 2, "no blocks"),
        ("name,east,e\na,,\n", 1, "'east' twice"),
        ("name,east,wets\na,,\n", 1, "did you mean 'west'"),
        ("name,east\na,\n\n,a\n", 4, "has no name"),
        ("name,east\n-,\n", 2, "marks a wall"),
        ("name,east,x\na,,1\nb,,far\n", 3, "x is 'far', which is not a number"),
        ("name,east,x\na,,nan\n", 2, "not a finite number"),
        ('name,east,x\na,,"1,200"\n', 2, "thousands separator"),
        ("name,east,x\na,,1,5\n", 2, "4 cells"),
        ('name,east\na,"b\nb,\n', 2, "never closed"),
        ('name,east\na,"b\n' + "b,\n" * 50_000, 2, "never closed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_names_the_line(text, line, words):
    with pytest.raises(ogretool.AssetError, match=words) as caught:
        read(text)
    assert caught.value.line == line


def test_the_limit_on_rows():
    with ogretool.use_limits(ogretool.Limits(objects=5)), pytest.raises(ogretool.AssetError, match="limit"):
        read(table(WORLDS["plain"]))


@pytest.mark.parametrize("output", ["out.terrain.csv", "out.scene"])
def test_other_columns_are_a_loss(write, tmp_path, output):
    result = ogretool.convert(write("name,east,biome\na,,swamp\n"), tmp_path / output)
    assert "not read, and so left out: 1 column ('biome')" in [finding.message for finding in result.findings]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_is_known_by_its_header(findings, write, encoding):
    text = "My world\nName;North;East;South;West\na;;b;;\nb;;;;\n"
    assert [each["rule"] for each in findings(write(text.encode(encoding), "world.csv"))] == ["terrain/one-way-link"]


def test_blocks_of_a_windows_1252_table_can_be_typed(cli, findings, write):
    path = write("name;east;west\nHöhle;Tür;\nTür;;Höhle\n".encode("cp1252"))
    assert "(east)" in cli("simulate", path, "--path", "Höhle,Tür").stdout
    assert findings(path, "--start", "Höhle") == []


def test_a_word_for_no_neighbour_is_explained(findings, write):
    (finding,) = findings(write("name,east,west\na,b,None\nb,None,a\n"))
    assert "leave the link empty" in finding["message"]


@pytest.mark.parametrize(
    ("cells", "x", "in_doubt"),
    [
        ("1.000;0,5", 1000, False),
        ("1,000;0.5", 1000, False),
        ("1.000;2.000.000", 1000, False),
        ("1.000;0.5", 1, False),
        ("1,000;7", 1, False),
        ("1.000;7", 1, True),
        ("1.000;0,5;0.5", 1, True),
    ],
)
def test_the_other_numbers_tell_a_thousand_from_one(findings, write, cells, x, in_doubt):
    text = f"name;east;x;y;z\na;;{cells}\n"
    assert read(text).positions[0, 0] == x
    assert any(each["rule"] == "terrain/doubtful-number" for each in findings(write(text))) == in_doubt


def test_names_are_text_to_a_spreadsheet_and_no_comments():
    names = ["# 1", "=1+1", "@a", "+b", "-1_0", "'=c", "'d", "-7"]
    data = terrain_table.write(Terrain.from_names(names, [names[::-1]]), WriteContext())
    cells = [line.split(",")[0] for line in data.decode().splitlines()[1:]]
    assert cells == ["'# 1", "'=1+1", "'@a", "'+b", "'-1_0", "''=c", "'d", "-7"]
    again = read(data.decode())
    assert (again.names, again.links[:, 0].tolist()) == (names, [7, 6, 5, 4, 3, 2, 1, 0])


def test_a_bare_terrain_still_tells_of_its_further_columns(tmp_path):
    (tmp_path / "a.terrain.csv").write_text("name,east,biome\na,b,sand\nb,,ice\n")
    bundle = ogretool.load(tmp_path / "a.terrain.csv")
    for model in (bundle, bundle.root):
        findings = ogretool.save(model, tmp_path / "b.terrain.csv").findings
        assert [each.message for each in findings] == ["not read, and so left out: 1 column ('biome')"]
