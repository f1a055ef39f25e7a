import pytest

from tests.accounting.fields import Account, word_changes
from tests.terrain.test_pages import heights_of, page

TABLE = "name,east,west,mesh,x,y,z\na,b,,a.mesh,0.5,0.5,0.5\nb,,a,b.mesh,9.5,0.5,0.5\n"
MUSIC = "name,east,west,music\na,b,,calm.ogg\nb,,a,wild.ogg\n"


@pytest.mark.parametrize("output", ["a.terrain.csv", "a.scene"])
def test_any_one_cell(tmp_path, output):
    account = Account(tmp_path, "a.terrain.csv", TABLE, [output])
    assert not account.warnings(output)
    untitled = TABLE.replace("z\n", "z,\n").replace("0.5\nb", "0.5,x\nb")
    account.check([*word_changes(TABLE, ",\n"), ("untitled", untitled)], 15)


def test_further_columns_and_comments(cli, tmp_path):
    def differs(text):
        (tmp_path / "a.terrain.csv").write_text(MUSIC)
        (tmp_path / "b.terrain.csv").write_text(text)
        return cli("diff", tmp_path / "a.terrain.csv", tmp_path / "b.terrain.csv").exit_code

    assert not differs("Music;name;west;east;unused\nwild.ogg;b;a;;\ncalm.ogg;a;;b;\n")
    assert differs(MUSIC.replace("calm", "boss")) and differs("name,east,west,music\na,b,,wild.ogg\nb,,a,calm.ogg\n")
    assert not differs("The north\n" + MUSIC + "# b is flooded\n")
    assert (
        "comments are not carried over, and the table has 2"
        in cli("convert", tmp_path / "b.terrain.csv", tmp_path / "c.terrain.csv").stderr
    )


@pytest.mark.parametrize("subject", ["", "p_00000000.dat"], ids=["folder", "file"])
def test_diff_sees_all_of_a_page(cli, tmp_path, subject):
    bump = heights_of()
    bump[4, 4] += 1
    pages = {"a": page(heights_of()) + b"grass", "same": page(heights_of(), version=1) + b"grass"}
    pages |= {"layers": page(heights_of()) + b"stone", "middle": page(bump) + b"grass"}
    for name, data in pages.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "p_00000000.dat").write_bytes(data)
    codes = [cli("diff", tmp_path / "a" / subject, tmp_path / name / subject).exit_code for name in pages]
    assert codes == [0, 0, 1, 1]
