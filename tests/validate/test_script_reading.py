import json
import re
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from ogretool.core.errors import AssetError, LimitError
from ogretool.core.limits import Limits, use_limits
from ogretool.formats.context import ReadContext
from ogretool.formats.material_script import reader
from ogretool.formats.material_script.writer import write_materials
from ogretool.model.material import ADD, ALPHA_BLEND, REPLACE, Combine, Material, Pass, TextureUnit, WaveTransform
from tests.validate.assets import block, entity, image, material, mesh, scene, textured, unit, write


def read(text, **files):
    context = ReadContext("test.material", open=lambda name: files[name].encode() if name in files else None)
    script = reader.read(text if isinstance(text, bytes) else text.encode(), context)
    return script, context.report.findings


def images_of(script, name="M"):
    found = next((each for each in script.materials if each.name == name), None)
    return found and [image for each in found.passes for layer in each.units for image in layer.images]


def passes(header, **textures):
    """A material with named passes."""
    body = (block(f"pass {name.replace('_', '*')}", unit(f"texture {file}")) for name, file in textures.items())
    return block(f"material {header}", block("technique", *body))


BASE = textured("B", "a.png")
ALIASED = material("B", unit("texture_alias D", "texture a.png"))
ABSTRACT = material("abstract material B", unit("texture $t"), own="set $t a.png")

# Each script, and the images that OGRE gives its material M.
SCRIPTS = {
    "one line": ("material M { technique { pass { texture_unit { texture a.png } } } }", ["a.png"]),
    "no spaces": ("material M{technique{pass{texture_unit{texture a.png}}}}", ["a.png"]),
    "brace starts a word": ("material M {technique {pass {texture_unit {texture a.png}}}}", None),
    "comments": ("/* material X {\n */ // {\n" + textured("M /* c */", "a.png // b.png"), ["a.png"]),
    "two words": (textured("M N", "a.png"), ["a.png"]),
    "unclosed": (textured("M", "a.png")[:-2], None),
    "closed twice": (BASE + "}\n" + textured("M", "a.png"), None),
    "heir": (BASE + block("material M : B"), ["a.png"]),
    "colon ends a word": (BASE + block("material M:B"), ["a.png"]),
    "colon starts a word": (BASE + block("material M :B"), []),
    "quoted base": (BASE + block('material M : "B"'), []),
    "override by position": (BASE + textured("M : B", "b.png"), ["b.png"]),
    "override by name": (passes("B", p="a.png", q="b.png") + passes("M : B", q="c.png"), ["a.png", "c.png"]),
    "no override of a named pass": (passes("B", p="a.png") + textured("M : B", "b.png"), ["a.png", "b.png"]),
    "wildcard": (
        passes("B", p1="a.png", q="b.png", p2="a.png") + passes("M : B", p_="c.png"),
        ["c.png", "b.png", "c.png"],
    ),
    "two bases": (
        BASE + material("C", unit("texture b.png"), unit("texture c.png")) + block("material M : B C"),
        ["a.png", "c.png"],
    ),
    "later base": (block("material M : B") + BASE, ["a.png"]),
    "later base that inherits": (BASE + block("material M : C") + block("material C : B"), []),
    "variable of the base": (ABSTRACT + block("material M : B"), ["a.png"]),
    "variable of the heir": (ABSTRACT + block("material M : B", 'set $t "b.png 2d"'), ["b.png"]),
    "variable in a variable": (ABSTRACT + block("material M : B", 'set $t "$u"', "set $u c.png"), ["c.png"]),
    "first global variable": ("set $t a.png\nset $t b.png\n" + textured("M", "$t"), ["a.png"]),
    "pass as a base": (
        block("abstract pass P", "set $t a.png", unit("texture $t"))
        + block("material M", "set $t b.png", block("technique", block("pass : P"))),
        ["b.png"],
    ),
    "alias": (ALIASED + block("material M : B", "set_texture_alias D b.png"), ["b.png"]),
    "first alias": (
        ALIASED
        + block("material C : B", "set_texture_alias D b.png")
        + block("material M : C", "set_texture_alias D c.png"),
        ["b.png"],
    ),
    "unit name as alias": (material("M", unit("texture a.png", name="D"), own="set_texture_alias D c.png"), ["c.png"]),
}


@pytest.mark.parametrize(("text", "expected"), SCRIPTS.values(), ids=SCRIPTS)
def test_script(text, expected):
    assert images_of(read(text)[0]) == expected


def test_ogre_reads_each_script_so(probe, here):
    names = [f"M{number}" for number in range(len(SCRIPTS))]
    files = {"wall.mesh": mesh("BaseWhite"), "a.png": image(), "b.png": image(), "c.png": image()}
    for number, (text, _) in enumerate(SCRIPTS.values()):
        files[f"{number}.material"] = re.sub(r"\b([MBC])\b", rf"\g<1>{number}", text)
    files["all.scene"] = scene(*(entity(name=name, extra=f'material="{name}"') for name in names))
    loaded = probe("scene", write(here, files) / "all.scene")["materials"]
    seen = [re.findall(r"\w\.png", json.dumps(loaded[name])) if name in loaded else None for name in names]
    assert dict(zip(SCRIPTS, seen, strict=True)) == {title: expected for title, (_, expected) in SCRIPTS.items()}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('texture "my file.png"', [("texture", "my file.png")]),
        ("texture my file.png", [("texture", "my file.png")]),
        ("texture a//b.png 2d 0 gamma PF_A8", [("texture", "a//b.png")]),
        ("texture sky.jpg cubic", [("cube-map", "sky.jpg")]),
        ("cubic_texture sky.jpg combinedUVW", [("cube-map", "sky.jpg")]),
        ("cubic_texture a b c d e f separateUV", [("texture", name) for name in "abcdef"]),
        ("anim_texture f.png 2 1.5", [("texture", "f_0.png"), ("texture", "f_1.png")]),
        ("anim_texture a.png b.png 1.5", [("texture", "a.png"), ("texture", "b.png")]),
        ("texture a.png\ncontent_type shadow", []),
        ("sampler_ref Sharp", [("sampler", "Sharp")]),
    ],
)
def test_ways_to_name_a_texture(lines, expected):
    (found,) = read(material("M", unit(lines)))[0].materials
    assert [(each.kind, each.name) for each in found.references] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("lighting_stage normal_map n.png tangent_space", [("texture", "n.png")]),
        ("lighting_stage metal_roughness texture m.png", [("texture", "m.png")]),
        ("image_based_lighting texture e.ktx luminance 4", [("cube-map", "e.ktx")]),
        ("triplanarTexturing 1 2 3 x y z", [("texture", name) for name in "xyz"]),
        ("lighting_stage per_pixel", []),
    ],
)
def test_textures_of_the_shader_generator(line, expected):
    (found,) = read(material("M", block("rtshader_system", line)))[0].materials
    assert [(each.kind, each.name) for each in found.references] == expected


def test_other_definitions_and_what_they_name():
    text = (
        block("vertex_program V glsl", "source v.vert", block("default_params", "shared_params_ref Wind"))
        + block("particle_system Smoke", "material Puff", block("emitter Point", "angle 10"))
        + block(
            "material M",
            block("technique"),
            block("technique", "shadow_caster_material S", block("pass", block("vertex_program_ref V"))),
        )
    )
    script, findings = read(text)
    assert not findings
    assert {each.name: [used.name for used in each.references] for each in script.definitions} == {
        "V": ["v.vert", "Wind"],
        "Smoke": ["Puff"],
        "M": ["S", "V"],
    }


def test_properties_fill_the_model():
    lines = ["ambient 0.5 0.25 1.0f", "specular 1 1 0 12", "separate_scene_blend add modulate", "depth_check off"]
    script, findings = read(material("M", *lines, unit("colour_op alpha_blend", "env_map off")))
    layer = TextureUnit(colour=Combine("blend_texture_alpha"))
    expected = Pass(
        [layer], ambient=(0.5, 0.25, 1, 1), specular=(1, 1, 0, 1), shininess=12, blend=ADD, depth_function="always_pass"
    )
    assert (script.materials[0].passes, findings) == ([expected], [])


numbers = st.floats(-100, 100, width=32)
pairs, colours = st.tuples(numbers, numbers), st.tuples(numbers, numbers, numbers, numbers)
names = st.text('ab $"{}:/*é', min_size=1, max_size=6)
units = (
    st.builds(
        TextureUnit,
        images=st.lists(names, max_size=1),
        uv_set=st.integers(0, 2),
        address_mode=st.sampled_from(["wrap", "clamp"]),
        colour=st.sampled_from([Combine(), REPLACE, Combine("modulate", "src_texture", "src_manual", (0.5, 0.25, 1))]),
        environment_map=st.sampled_from([None, "spherical"]),
        scroll=pairs,
        scale=pairs,
        rotate=numbers,
        scroll_speed=pairs,
        turns_per_second=numbers,
        waves=st.lists(st.builds(WaveTransform, st.just("rotate"), st.just("sine"), *[numbers] * 4), max_size=1),
    )
    | st.builds(TextureUnit, st.just(["a.png"]), cubic=st.booleans(), mipmaps=st.booleans())
    | st.builds(TextureUnit, st.just(["a.png", "b c.png"]), numbers)
)
some_pass = st.builds(
    Pass,
    st.lists(units, max_size=2),
    ambient=colours,
    diffuse=colours,
    emissive=colours,
    blend=st.sampled_from([ADD, ALPHA_BLEND]),
    alpha_test=st.none() | st.just(("greater", 128)),
    cull=st.sampled_from(["none", "clockwise"]),
    depth_write=st.booleans(),
    depth_bias=numbers,
) | st.sampled_from([Pass(lighting=False), Pass(vertex_colour=True), Pass(specular=(1, 0, 1, 1), shininess=8)])


@given(st.builds(Material, names, st.lists(some_pass, min_size=1, max_size=2)))
def test_what_is_written_reads_back(written):
    script, findings = read(write_materials([written]))
    assert (script.materials, findings) == ([written], [])


def test_imports_reach_through_other_imports():
    middle = 'import B from "base"\n' + block("material C : B")
    script, findings = read(
        "import * from middle\n" + block("material M : C") + block("material N : B"), base=BASE, middle=middle
    )
    assert ([each.name for each in script.materials], findings) == (["M", "N"], [])
    assert images_of(script, "M") == images_of(script, "N") == ["a.png"]


def test_a_texture_from_a_variable_is_placed_where_it_is_set():
    script, _ = read("import * from base\n" + block("material M : B", "set $t b.png"), base=ABSTRACT)
    (reference,) = script.materials[0].references
    assert (reference.name, reference.path, reference.line) == ("b.png", "test.material", 4)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
    ],
)
def test_as_editors_save_it(encode):
    (found,) = read(encode(textured("Mé")))[0].materials
    assert (found.name, found.references[0].line) == ("Mé", 10)


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        (material("M", "lighting maybe"), "script/bad-value", 8),
        (material("M", "diffuse red green blue"), "script/bad-value", 8),
        (material("M", "specular 1 1 1"), "script/bad-value", 8),
        (material("M", unit("cubic_texture a")), "script/bad-value", 10),
        (material("M", unit("anim_texture a.png 5000 1")), "script/bad-value", 10),
        (textured("M", "$unset"), "script/variable", 10),
        (material("abstract material A", "diffuse $unset") + block("material M : A"), "script/variable", 14),
        ('\nmaterial "open', "script/syntax", 2),
        ("\nmaterial\n{\n}", "script/syntax", 2),
        ("import Absent from base", "script/missing-base", 1),
        ("import * from loop", "script/import-cycle", 1),
    ],
)
def test_a_fault_has_its_line(text, rule, line):
    _, findings = read(text, base=BASE, loop=text)
    assert [(each.rule, each.line) for each in findings] == [(rule, line)]


def test_binary_data_is_refused():
    with pytest.raises(AssetError, match="binary"):
        read(b"material A\n\0\0")


def test_a_long_line_of_heirs_takes_linear_work():
    text = textured("M0") + "".join(textured(f"M{number + 1} : M{number}", f"{number}.png") for number in range(300))
    with use_limits(Limits(objects=20_000)):
        assert images_of(read(text)[0], "M300") == ["299.png"]


def test_inheritance_that_multiplies_is_refused():
    def fan(kind, name, inner, base):
        return block(f"{kind} {name}", *(block(f"{inner} n{number} : {base}") for number in range(200)))

    text = block("abstract texture_unit U", "texture a.png") + fan("abstract pass", "P", "texture_unit", "U")
    with pytest.raises(LimitError, match="after inheritance"):
        read(text + fan("abstract technique", "T", "pass", "P") + fan("material", "M", "technique", "T"))


def test_variables_that_multiply_are_cut_short():
    doubling = "".join(f'set $v{number} "$v{number + 1} $v{number + 1}"\n' for number in range(60))
    _, findings = read(doubling + "set $v60 x\n" + textured("M", "$v0"))
    assert [each.rule for each in findings] == ["script/variable"]


def test_depth_is_bounded():
    assert read("material M {\n" + "technique {\n" * 1500 + "}\n" * 1501)[0].materials
    nested = "".join(f"abstract pass P{number + 1} {{ pass : P{number} {{ }} }}\n" for number in range(1200))
    assert read(block("abstract pass P0") + nested + block("material M : P1200"))[0].materials
    with pytest.raises(LimitError):
        read("a {\n" * 3000)
    chain = {f"f{number}": f"import * from f{number + 1}\n" for number in range(3000)}
    with pytest.raises(LimitError, match="nested imports"):
        read("import * from f0", **chain)


def test_inspect_lists_materials(cli, here):
    write(here, {"a.material": 'import * from "b.material"\n' + textured() + block("particle_system Smoke", "quota")})
    data = json.loads(cli("inspect", "a.material", "--json").stdout)
    assert data["counts"] == {"materials": 1, "textures": 1, "programs": 0, "particle_systems": 1}
    assert data["materials"] == [{"name": "Stone", "line": 2, "passes": 1, "textures": ["stone.png"], "programs": []}]
    result = cli("inspect", "a.material")
    assert re.search(r"Stone +2 +1 +stone.png", result.stdout)
    assert "quota has no value" in result.stderr and "'b.material' is missing" in result.stderr


def test_real_scripts_have_no_syntax_error(corpus):
    scripts = sorted(Path(corpus).rglob("*.material"))
    findings = [each for path in scripts for each in read(path.read_bytes())[1]]
    assert scripts and [each for each in findings if each.rule == "script/syntax"] == []


def test_an_heirs_shader_stages_replace_those_that_it_inherits():
    def stages(name):
        lines = f"lighting_stage normal_map {name}_n.png", f"lighting_stage metal_roughness texture {name}_mr.png"
        return block("rtshader_system", *lines)

    _, heir = read(material("Old", stages("old")) + material("New : Old", stages("new")))[0].materials
    assert (heir.pbr.normal_map.image, heir.pbr.metal_roughness_map.image) == ("new_n.png", "new_mr.png")
    assert (heir.passes[0].units, heir.unread) == ([], [])
