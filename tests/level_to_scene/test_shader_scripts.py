import zipfile

import pytest

from ogretool.core.errors import AssetError
from ogretool.formats.quake_shader import parse_shader, split_script, write_shaders
from ogretool.model.material.quake_shader import FogParameters, Setting, Wave
from ogretool.resources.library import PlaceCache, Resources

SCRIPT = b"""// a comment with a { brace
textures/a /* and
another */
{
\tqer_editorimage textures/{odd.tga
\tsurfaceparm Trans
\tCULL disable
\tpolygonOffset
\tnomipmaps
\tnopicmip
\tsort additive
\tskyparms env/box 256 -
\t{
\t\tclampMap "textures/b.tga" // why
\t\tblendfunc GL_SRC_ALPHA gl_one
\t\trgbGen wave sin .5 1 0 2
\t\talphaGen const 0.5
\t\talphaFunc GT0
\t\ttcGen vector ( 1 0 0 ) ( 0 2 0 )
\t\ttcMod scale 2 3
\t\tdepthFunc equal
\t\tdepthWrite
\t\tdetail
\t}
\t{ animMap 2 a.tga b.tga
\t}
\t{
\t\tmap $LightMap
\t\trgbGen const ( 1 0.5 0 )
\t}
}
textures/fog { fogparms ( 1 0 0.5 ) 300 }
"""


def shaders_in(data):
    return [parse_shader(definition) for definition in split_script(data, "a.shader")]


def test_a_script_is_read_as_the_engine_reads_it():
    shader, fog = shaders_in(SCRIPT)
    assert (shader.name, shader.line, shader.cull, shader.fault) == ("textures/a", 2, "none", None)
    first = shader.stages[0]
    assert (first.clamp, first.blend, first.alpha_test) == (True, ("src_alpha", "one"), "gt0")
    assert first.colour.wave == Wave("sin", 0.5, 1, 0, 2)
    assert first.uv_source == Setting("vector", (1, 0, 0, 0, 2, 0))
    assert shader.images[:4] == ["textures/b.tga", "a.tga", "b.tga", "env/box_rt.tga"]
    assert (fog.line, fog.fog) == (32, FogParameters((1, 0, 0.5), 300))


@pytest.mark.parametrize(
    "saved",
    [SCRIPT.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + SCRIPT, SCRIPT.decode().encode("utf-16"), SCRIPT.rstrip()],
)
def test_it_reads_the_same_however_an_editor_saved_it(saved):
    assert shaders_in(saved) == shaders_in(SCRIPT)


LIVELY = b"""textures/lively
{
\tportal
\tdeformVertexes wave 100 sin 0 3 0.5 0.25
\tdeformVertexes move 0 0 2 triangle 0 1 0 1
\tdeformVertexes autosprite
\tq3map_surfacelight 300
\tq3map_lightRGB 1 0.5 0
\tq3map_lightimage textures/glow.tga
\tq3map_skylight 80 3
\tq3map_sun 1 1 0.5 100 30 60
\t{ videoMap intro.roq
\t}
}
"""


def test_what_is_written_reads_back():
    shaders = [shaders_in(SCRIPT)[0], *shaders_in(LIVELY)]
    assert shaders_in(write_shaders(shaders)) == shaders


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (b"a { }\n\nb {\n{ }", 3, "no closing"),
        (b"a { }\nb", 2, "no opening"),
        (b"a b { }", 1, "name"),
        (b"\n}", 2, "name"),
    ],
)
def test_unbalanced_braces_discard_the_file(text, line, cause):
    with pytest.raises(AssetError, match=cause) as caught:
        split_script(text, "a.shader")
    assert (caught.value.path, caught.value.line) == ("a.shader", line)


@pytest.mark.parametrize(("body", "fault"), [("{ map a }\n" * 9, "more than 8"), ("{ glow }", "'glow'")])
def test_a_shader_that_the_engine_rejects_says_why(body, fault):
    assert fault in shaders_in(f"a {{\n{body}\n}}".encode())[0].fault


def test_a_later_pk3_replaces_a_file_but_not_a_name_in_another_file(tmp_path):
    paks = {
        "pak0": {"scripts/a.shader": "x { sort 1 }", "scripts/b.shader": "y { sort 1 }"},
        "pak1": {"scripts/A.shader": "x { sort 2 }", "scripts/c.shader": "y { sort 2 }", "scripts/d.shader": "z {"},
    }
    for name, files in paks.items():
        with zipfile.ZipFile(tmp_path / f"{name}.pk3", "w") as archive:
            for member, text in files.items():
                archive.writestr(member, text)
    game = Resources(PlaceCache().game(tmp_path)).game
    assert (game.shader("X.tga").sort, game.shader("y").sort, game.shader("z")) == ("2", "1", None)
    assert [finding.path.rpartition("/")[2] for finding in game.discarded_with(["z"])] == ["d.shader"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_no_break_spaces_are_spaces(encoding):
    (shader,) = shaders_in("a\n{\n\xa0\xa0cull\xa0none\n}".encode(encoding))
    assert (shader.cull, shader.fault) == ("none", None)
