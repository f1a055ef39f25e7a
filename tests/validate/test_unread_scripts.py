"""What the model does not hold of a script is still seen by `diff`, and missed aloud by `convert`."""

import re

import pytest

import ogretool
from ogretool.inspection.dump import dump_lines
from tests.validate.assets import block, material, project, unit, write
from tests.validate.script_cases import compositor, font, particles, program, text_area

RICH = "".join(
    [
        "set $spare 7\n",
        block("abstract pass Unused", "diffuse 0.1 0.2 0.3"),
        program("param_named tint float4 0.1 0.2 0.3 0.4"),
        block("sampler Sharp", "max_anisotropy 4"),
        block(
            "material M",
            "lod_values 100 200",
            block(
                "technique First1",
                "lod_index 2",
                block(
                    "pass Lit1",
                    "diffuse 0.5 0.6 0.7",
                    "depth_bias 2 5",
                    "max_lights 3",
                    "lighting 4 is no switch",
                    block("vertex_program_ref V", "param_named gain float 2"),
                    unit("texture a1.png 2d 3", "mipmap_bias 2", name="Layer1"),
                    block("rtshader_system", "light_count 2"),
                ),
            ),
            block("technique", block("pass", "ambient 0.3 0.4 0.5")),
        ),
        block("sky_system Noon1", "sun 12"),
        *(
            each
            for files in (particles("quota 9"), compositor("input 0 rt"), text_area("left 3"))
            for each in files.values()
        ),
        *font().values(),
    ]
)


def dump(folder, text):
    return list(dump_lines(ogretool.load(write(folder, {"a.os": text}) / "a.os")))


def test_any_changed_number_changes_the_dump(here):
    before = dump(here, RICH)
    for digit in re.finditer(r"\d", RICH):
        changed = RICH[: digit.start()] + str(int(digit[0]) + 1) + RICH[digit.end() :]
        assert dump(here, changed) != before, RICH[: digit.end()].rpartition("\n")[2]


def test_white_space_and_comments_change_nothing(here):
    assert dump(here, RICH.replace("\n{", " /* a */ {").replace("\n", " // b\r\n\t")) == dump(here, RICH)


def losses_of(folder, script, output):
    write(folder, project({"stone.material": script}))
    return [each.message for each in ogretool.convert("level.scene", output).findings if "not read" in each.message]


@pytest.mark.parametrize("output", ["out/a.glb", "out/a.obj"])
def test_a_conversion_warns_of_what_a_used_material_loses(here, output):
    lit = block("pass", "polygon_mode wireframe", block("vertex_program_ref V"))
    script = block("material Stone", block("technique", lit), block("technique")) + material("Unused", "max_lights 1")
    assert [each.partition("left out: ")[2] for each in losses_of(here, script, output)] == [
        "1 material setting (polygon_mode in pass 1 of 'Stone')",
        "1 GPU program (vertex_program_ref in pass 1 of 'Stone')",
        "1 further technique (2 of 'Stone')",
    ]


def test_defaults_and_a_script_that_stays_in_use_are_no_loss(here):
    assert not losses_of(here, material("Stone", "shading gouraud", own="receive_shadows true"), "out/a.glb")
    assert not losses_of(here, material("Stone", "polygon_mode wireframe"), "out/a.bscene")
