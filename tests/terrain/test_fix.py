import pytest

import ogretool
from tests.terrain.worlds import changed, grid, table

SOUND = grid(3, 3)
BROKEN = changed(changed(changed(SOUND, "b0_0", east=""), "b1_1", north="b1_O"), "b2_2", north="", south="b2_1")


def dressed(rows):
    """As a spreadsheet on Windows might save it."""
    return ("Our world;;\n\n" + table(rows).replace(",", "; ") + "# the end\n").replace("\n", "\r\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_only_the_faulty_cells_change(cli, write, encoding):
    path = write(dressed(BROKEN).encode(encoding))
    shown = cli("validate", path, "--diff").stdout
    assert sum(line.startswith("+b") for line in shown.splitlines()) == 3
    assert path.read_bytes() == dressed(BROKEN).encode(encoding)
    assert cli("validate", path, "--fix").exit_code == 0
    assert path.read_bytes() == dressed(SOUND).encode(encoding)


def test_quotes_short_rows_and_copies(cli, write):
    path = write('name,w,e\n"a,1",,b\nb\nc,b,"dx"\nd,c,\n"a,1",,b')
    assert cli("validate", path, "--fix").exit_code == 0
    assert path.read_text() == 'name,w,e\n"a,1",,b\nb,"a,1",c\nc,b,"d"\nd,c,\n'


def test_what_has_two_answers_is_left(cli, write):
    text = "name,east,west\na,b,\nb,a,\n"
    path = write(text)
    assert cli("validate", path, "--fix").exit_code == 1
    assert path.read_text() == text


def scene_of(rows, write, name):
    source = write(table(rows))
    return ogretool.convert(source, source.with_name(name)).output


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n").replace('"', "'"),
        lambda text: "".join(line.strip() for line in text.splitlines()),
        lambda text: text.replace("<nodes>", '<nodes><!-- <node name="b1_1"> -->'),
    ],
)
def test_a_scene_is_restored_to_the_byte(cli, write, respell):
    sound, broken = (respell(scene_of(rows, write, "w.scene").read_text()) for rows in (SOUND, BROKEN))
    path = write(broken, "w.scene")
    assert cli("validate", path, "--fix").exit_code == 0
    assert path.read_bytes() == sound.encode()


@pytest.mark.parametrize("held", ["", '<userData><property name="hp" type="int" data="3"/></userData>'])
def test_a_node_gets_its_first_link(cli, write, held):
    first = '<node name="a"><user_data name="terrain.east" type="str" value="b"/></node>'
    path = write(
        f'<scene formatVersion="1.1"><nodes>{first}\n<node name="b">{held}\n</node></nodes></scene>', "w.scene"
    )
    cli("validate", path, "--fix")
    assert ogretool.load(path).root.root.children[1].user_data["terrain.west"] == "a"


def test_a_binary_scene(cli, write, findings):
    path = scene_of(BROKEN, write, "w.bscene")
    assert len(findings(path)) == 3
    assert cli("validate", path, "--fix").exit_code == 0
    assert findings(path) == []


@pytest.mark.parametrize(("second", "is_kept"), [("x", False), ("another", True), ("", True)])
def test_a_row_that_differs_in_any_column_is_no_copy(cli, write, second, is_kept):
    start = "name;east;west;notes\na;b;;x\nb;;a;\n"
    path = write(f"{start}a;b;;{second}\n")
    assert cli("validate", path, "--fix").exit_code == is_kept
    assert path.read_text() == start + f"a;b;;{second}\n" * is_kept


def test_a_repair_writes_no_formula(cli, write):
    path = write("name,east,west\na,,\n'=b,,a\n")
    assert cli("validate", path, "--fix").exit_code == 0
    assert path.read_text() == "name,east,west\na,'=b,\n'=b,,a\n"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("ISO-8859-1", "\xfc"), ("ISO-8859-1", "&#8364;"), ("windows-1252", "\u20ac"), ("US-ASCII", "&#252;"),
     ("UTF-16LE", "\xfc"), ("UTF-32", "\xfc")],
)  # fmt: skip
def test_a_scene_is_repaired_in_its_own_encoding(cli, write, encoding, name):
    def scene(east):
        nodes = (
            f'<node name="{own}"><userData><property name="terrain.{way}" type="str" data="{link}"/></userData></node>'
            for own, way, link in (("a", "east", east), (name, "west", "a"))
        )
        start = f'<?xml version="1.0" encoding="{encoding}"?><scene formatVersion="1.1">'
        return f"{start}<nodes>{''.join(nodes)}</nodes></scene>".encode(encoding)

    path = write(scene(""), "a.scene")
    assert cli("validate", path, "--fix").exit_code == 0
    assert path.read_bytes() == scene(name)
