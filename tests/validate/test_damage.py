"""Damaged scripts, images and settings never end in a traceback."""

import random

import pytest

from tests.validate.assets import block, image, material, project, unit, write

SCRIPT = (
    'import * from "other.material"\nset $global 1\n'
    + block("vertex_program V glsl", "source v.vert")
    + material(
        "abstract material Base",
        "diffuse 1 1 1 $global",
        "specular 1 1 1 9",
        "alpha_rejection greater 9",
        block("vertex_program_ref V"),
        unit(
            "texture $t 2d 0",
            "colour_op_ex add src_texture src_manual 1 1 1",
            "wave_xform rotate sine 0 1 0 1",
            name="*",
        ),
        unit("anim_texture a.png 2 1", "texture_alias A", block("rtshader_system", "lighting_stage normal_map n.png")),
    )
    + material("Stone : Base Other", "scene_blend one one", own='set $t "stone.png"\nset_texture_alias A b.png')
)
SAMPLES = {
    "stone.material": SCRIPT,
    "stone.png": image(),
    "a.dds": image(4, "DDS"),
    "resources.cfg": "[General]\nFileSystem=.\nZip=a.zip\n",
    "ogretool.toml": 'exclude = ["a/*"]\n[budgets]\ntexture-memory = "1M"\n[severities]\nfile = "note"\n',
}
COMMANDS = [
    ("validate", "level.scene", "-r", "resources.cfg"),
    ("inspect", "level.scene", "--deps"),
    ("convert", "level.scene", ".out/level.scene", "--bundle"),
]
SPLINTERS = [
    b"{",
    b"}",
    b":",
    b'"',
    b"$",
    b"\n",
    b" ",
    b"/*",
    b"\\",
    b"*",
    b"\0",
    b"\xff",
    b"1e999",
    b"-1",
    b"set ",
    b"../",
]


def damaged(data, generator):
    for _ in range(generator.randint(1, 4)):
        at, other = generator.randrange(len(data) + 1), generator.randrange(len(data) + 1)
        insert = generator.choice([b"", generator.choice(SPLINTERS), data[other : other + 30], generator.randbytes(1)])
        data = data[:at] + insert + data[at + generator.choice([0, 0, 1, 1, 8, 8, len(data)]) :]
    return data


def shake(cli, folder, name, rounds):
    generator = random.Random(name)
    write(folder, project({**SAMPLES, "ogretool.toml": None, "other.material": material("Other")}))
    sample = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    own = [] if name.endswith((".cfg", ".toml")) else [("validate", name)]
    for _ in range(rounds):
        data = damaged(sample, generator)
        write(folder, {name: data})
        for command in COMMANDS + own:
            result = cli(*command)
            assert result.exit_code in (0, 1, 2) and "a bug" not in result.stderr, (command, data, result.stderr)


@pytest.mark.parametrize("name", SAMPLES)
def test_damage(cli, here, name):
    shake(cli, here, name, 10)
