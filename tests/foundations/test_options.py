"""Options reach the steps that take them, and one that no step takes is named."""

import pytest

import ogretool
from ogretool.core.options import BY_SUBJECT, OPTIONS, Options, flag
from tests.outside import EXAMPLES

MESH = EXAMPLES / "courtyard" / "courtyard_crate.mesh"
SCENE = EXAMPLES / "ramp" / "ramp.scene"
TABLE = EXAMPLES / "terrain" / "world.terrain.csv"


def idle_flags(source, output, **options):
    notes = [each for each in ogretool.convert(source, output, **options).findings if each.rule == "convert/idle-flag"]
    assert all(each.severity == "note" for each in notes)
    return [word.rstrip(",") for each in notes for word in each.message.split() if word.startswith("--")]


@pytest.mark.parametrize(
    ("source", "output", "options", "idle"),
    [
        (MESH, "a.mesh", {"texel_size": 8, "vis": "fast", "scale": 2}, ["--texel-size", "--vis"]),
        (MESH, "a.mesh", {"texel_size": 16}, ["--texel-size"]),
        (MESH, "a.mesh", {"prefix": "p", "dialect": "ogre", "map": "m"}, ["--dialect", "--map", "--prefix"]),
        (MESH, "a.mesh", {"mesh_version": "1.8", "ogre": "1.12", "up_axis": "y", "bundle": True}, []),
        (MESH, "a.glb", {"mesh_version": "1.8", "bundle": True, "prefix": "p"}, ["--bundle", "--mesh-version"]),
        (MESH, "a.glb", {"bundle": False, "up_axis": None}, []),
        (SCENE, "a.bscene", {"mesh_version": "1.8", "ogre": "1.12", "manual_objects": "mesh"}, []),
        (SCENE, "a.bscene", {"mesh_version": "1.8", "manual_objects": "placeholder"}, ["--mesh-version"]),
        (SCENE, "a.obj", {"prefix": "p", "patch_error": 2, "north": "+x"}, ["--north", "--patch-error", "--prefix"]),
        (SCENE, "a.bsp", {"light": "none", "texel_size": 8, "vis": "none", "scale": 32}, ["--texel-size"]),
        (TABLE, "a.scene", {"north": "+x", "scale": 2}, []),
    ],
)
def test_a_flag_that_can_do_nothing_is_named(tmp_path, source, output, options, idle):
    assert idle_flags(source, tmp_path / output, **options) == idle


def test_the_command_prints_the_note_and_still_passes_when_strict(tmp_path, cli):
    result = cli("convert", MESH, tmp_path / "a.mesh", "--texel-size", "8", "--strict")
    assert result.exit_code == 0 and "--texel-size" in result.stderr


@pytest.mark.parametrize("value", ["0", "-1", "nan", "wide"])
def test_a_wrong_value_names_its_flag(tmp_path, cli, value):
    result = cli("convert", MESH, tmp_path / "a.mesh", "--scale", value)
    assert result.exit_code == 2 and "--scale must be a number above zero" in result.stderr


def test_an_unknown_keyword_is_a_type_error(tmp_path):
    with pytest.raises(TypeError, match="texel"):
        ogretool.convert(MESH, tmp_path / "a.mesh", texel=8)


def test_help_lists_each_option_under_its_subject(cli):
    sections = {part.partition(":\n")[0]: part for part in cli("convert", "--help").stdout.split("\n\n")}
    listed = [
        each.name for subject, group in BY_SUBJECT.items() for each in group if flag(each.name) in sections[subject]
    ]
    assert listed == list(OPTIONS)


def test_keywords_take_what_a_program_has_at_hand():
    assert Options(weld=0, optimize=1, normals=0).given == {"normals": 0, "optimize": True}
    assert Options(rename_material=[("a", "b=c")]).given == Options(rename_material="a=b=c").given
