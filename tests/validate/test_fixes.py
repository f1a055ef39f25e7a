"""`--fix` and `--diff` on scripts and scenes."""

import pytest

from ogretool.checks.runner import validate
from tests.validate.assets import image, mesh, write, zipped

SCRIPT = """// STONE.png, caf\xe9
material Stone
{{
\ttechnique
\t{{
\t\tpass
\t\t{{
{removed}\t\t\tlighting on{surplus} // as it was
{empty}\t\t\ttexture_unit {{ texture "{texture}" }}
\t\t}}
\t}}
}}
"""
FAULTY = SCRIPT.format(
    removed="\t\t\tnormalise_normals on\n", surplus=" off", empty="\t\t\tambient\n", texture="STONE.png"
)
SOUND = SCRIPT.format(removed="", surplus="", empty="", texture="stone.png")
SCENE = """<scene formatVersion="1.1"><!-- meshFile="Wall.mesh", caf\xe9 -->
<nodes><node name="Wall.mesh"><entity name="stone"
   meshFile = '{}'  material="{}"/></node></nodes>
</scene>
"""
ART = {"stone.png": image(), "wall.mesh": mesh()}


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_only_the_faults_change(here, cli, encoding, line_end):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    write(here, ART | {"a.material": saved(FAULTY), "a.scene": saved(SCENE.format("Wall.mesh", "stone"))})
    result = cli("validate", ".", "--fix")
    assert (here / "a.material").read_bytes() == saved(SOUND)
    assert (here / "a.scene").read_bytes() == saved(SCENE.format("wall.mesh", "Stone"))
    assert "wrong-case" not in result.stdout
    assert "script/bad-value" not in result.stdout
    assert cli("validate", ".", "--diff").exit_code == 0


def test_a_base_in_another_letter_case_is_mended_if_just_one_fits(here, cli):
    bases = "".join(f"material {name}\n{{\n}}\n" for name in ("Stone", "Wood", "WOOD"))
    heirs = 'import * from "a.material"\nmaterial Wall : {}\n{{\n}}\nmaterial Door : wood\n{{\n}}\n'
    write(here, {"a.material": bases, "b.material": heirs.format("stone")})
    assert "the base 'wood' exists only in another letter case" in cli("validate", ".", "--fix").stdout
    assert (here / "b.material").read_text() == heirs.format("Stone")


def test_diff_shows_the_change_and_writes_nothing(here, cli):
    write(here, ART | {"a.material": FAULTY.encode()})
    result = cli("validate", ".", "--diff")
    assert (result.exit_code, (here / "a.material").read_bytes()) == (1, FAULTY.encode())
    assert '+\t\t\ttexture_unit { texture "stone.png" }' in result.stdout.splitlines()


def test_what_was_not_checked_is_left_alone(here, cli):
    others = {"shared/a.material": FAULTY.encode(), "game/old/b.material": FAULTY.encode()}
    others["game/c.zip"] = zipped({"c.material": FAULTY.encode()})
    heir = 'import * from "a.material"\nmaterial Heir : Stone\n{\n}\n'
    write(here, others | {"game/stone.png": image(), "game/heir.material": heir})
    cli("validate", "game", "-r", "shared", "--exclude", "old", "--fix")
    assert {name: (here / name).read_bytes() for name in others} == others
    assert (here / "game/heir.material").read_text() == heir


@pytest.mark.parametrize("flags", [("--ogre", "1.12"), ("--ignore", "script/removed-word")])
def test_what_is_not_reported_stays(here, cli, flags):
    write(here, ART | {"a.material": FAULTY.encode()})
    cli("validate", ".", "--fix", *flags)
    assert (here / "a.material").read_text("utf-8") == SOUND.replace("\t\t\tli", "\t\t\tnormalise_normals on\n\t\t\tli")


def test_a_name_with_two_answers_stays(here, cli):
    script = SOUND.replace('"stone.png', '"STONE.png').encode()
    write(here, {"a/stone.png": image(), "b/Stone.png": image(), "a.material": script})
    cli("validate", ".", "--fix")
    assert (here / "a.material").read_bytes() == script


def test_a_name_in_a_variable_is_mended_where_it_is_set(here, cli):
    base = "abstract " + SOUND.replace('"stone.png"', "$image").partition("\n")[2].replace("Stone", "Base")
    heir = 'import * from "base.material"\nmaterial Stone : Base\n{\n\tset $image "Stone.PNG"\n}\n'
    write(here, ART | {"base.material": base, "heir.material": heir})
    cli("validate", ".", "--fix")
    assert (here / "heir.material").read_text() == heir.replace("Stone.PNG", "stone.png")
    assert validate(".").passed
