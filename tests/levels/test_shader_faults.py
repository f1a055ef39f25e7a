"""What makes ioquake3 stop a map or drop a shader."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import ogretool
from tests.levels.building import WALL, Box, level_bytes, room
from tests.levels.editing import game, image, pk3

CUBE = Box((0, 0, 0), (64, 64, 64))
MAP = f"map {WALL}.tga\n"
STAGE = f"{{\n{MAP}}}\n"
LONG = "textures/test/" + "n" * 46 + ".tga"
DROPPED = {
    "light-prefix": "lightmapsamplesize 8\n" + STAGE,
    "tess-prefix": "tessSizes 8\n" + STAGE,
    "clamp-prefix": "clampTimes 8\n" + STAGE,
    "two-lights": "light 1 2\n" + STAGE,
    "surplus-cull": "cull none back\n" + STAGE,
    "surplus-sky": "skyParms - 512 - -\n",
    "surplus-deform": "deformVertexes wave 1 sin 0 1 0 1 9\n" + STAGE,
    "surplus-wave": f"{{\n{MAP}rgbGen wave sin 0 1 0 1 9\n}}",
    "surplus-blend": f"{{\n{MAP}blendFunc add gl_one\n}}",
    "tight-colour": f"{{\n{MAP}rgbGen const (1 1 1)\n}}",
    "bare-colour": f"{{\n{MAP}rgbGen const 1 1 1\n}}",
    "alpha-vector": f"{{\n{MAP}alphaGen const ( 1 1 1 )\n}}",
    "tight-fog": "surfaceparm fog\nfogParms (1 1 1) 256",
    "no-map": "{\nmap\n}",
    "no-test": f"{{\n{MAP}alphaFunc\n}}",
    "brace-after-tcmod": f"{{\n{MAP}tcMod scroll 1 1 }}\n" + STAGE,
    "brace-after-frames": f"{{\nanimMap 1 {WALL}.tga }}\n" + STAGE,
    "nine-stages": STAGE * 9,
    "long-image": f"{{\nmap {LONG}\n}}",
}
STAGELESS = {"no-stage": "surfaceparm nolightmap", "short-sky": "skyParms - 512"}
TAKEN = {
    "prefixes": "qer_anything a b\nq3map_lightimage a b\nlight 1\ntessSize 1 2\nclampTime 1\n" + STAGE,
    "one-line": f"cull none {{ map {WALL}.tga blendFunc add rgbGen const ( 1 1 1 ) }}",
    "four-tcmods": "{\n" + MAP + "tcMod scroll 1 1 1 1\n" * 4 + "}",
    "rgb-noise": f"{{\n{MAP}rgbGen wave noise 0 1 0 1\n}}",
    "unknown-values": f"surfaceparm odd\n{{\n{MAP}rgbGen odd\ntcMod odd 1\nblendFunc odd odd\n}}",
    "vectors": f"{{\n{MAP}tcGen vector ( 1 0 0 ) ( 0 1 0 )\n}}",
    "fog": "surfaceparm fog\nfogParms ( 1 1 1 ) 256 256",
    "sky": "skyParms - 512 -",
    "name-of-63": f"{{\nmap {LONG[:-5]}.tga\n}}",
}
FATAL = {
    "five-tcmods": "{\n" + MAP + "tcMod scroll 1 1\n" * 5 + "}",
    "alpha-noise": f"{{\n{MAP}alphaGen wave noise 0 1 0 1\n}}",
    "stretch-noise": f"{{\n{MAP}tcMod stretch noise 1 1 0 1\n}}",
    "deform-noise": "deformVertexes wave 100 noise 0 1 0 1\n" + STAGE,
    "no-wave": f"{{\n{MAP}rgbGen wave\n}}",
}
LONG_IMAGES = {LONG: image(), f"{LONG[:-5]}.tga": image()}


def saved(mode, kind, size=(8, 8), **options):
    pixels = np.random.default_rng(1).integers(0, 256, (size[1], size[0], 3), np.uint8)
    output = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(output, kind, **options)
    return output.getvalue()


FOOTER = 26
IMAGES = {
    "palette.tga": (saved("P", "TGA"), "fatal-image"),
    "packed-grey.tga": (saved("L", "TGA", rle=True), "fatal-image"),
    "grey-alpha.tga": (saved("LA", "TGA"), "fatal-image"),
    "16-bit.tga": (saved("RGB", "TGA")[:16] + b"\x10" + saved("RGB", "TGA")[17:], "fatal-image"),
    "cut.tga": (saved("RGB", "TGA")[: -FOOTER - 1], "fatal-image"),
    "packed-cut.tga": (saved("RGB", "TGA", rle=True)[: -FOOTER - 1], "fatal-image"),
    "empty.tga": (b"\0\0\2", "fatal-image"),
    "jpeg.tga": (saved("RGB", "JPEG"), "fatal-image"),
    "wide.png": (saved("RGB", "PNG", (4096, 3)), "fatal-image"),
    "1-bit.bmp": (saved("1", "BMP"), "fatal-image"),
    "cmyk.jpg": (saved("CMYK", "JPEG"), "unloadable-image"),
    "png.jpg": (saved("RGB", "PNG"), "unloadable-image"),
    "jpeg.png": (saved("RGB", "JPEG"), "unloadable-image"),
    "grey.tga": (saved("L", "TGA"), None),
    "packed.tga": (saved("RGBA", "TGA", rle=True)[:-FOOTER], None),
    "grey.jpg": (saved("L", "JPEG"), None),
    "progressive.jpg": (saved("RGB", "JPEG", progressive=True, comment=b"c" * 3000), None),
    "palette.png": (saved("P", "PNG"), None),
    "wide.jpg": (saved("RGB", "JPEG", (4095, 3)), None),
    "plain.bmp": (saved("RGB", "BMP"), None),
}


def packed(folder, shaders, files=None):
    """A map with a box for each shader. One whose script is None is an image's name."""
    level = level_bytes(room(*(replace(CUBE, shader=name) for name in shaders)))
    script = "".join(f"{name}\n{{\n{body}\n}}\n" for name, body in shaders.items() if body is not None)
    content = {"maps/test.bsp": level, f"{WALL}.tga": image(), "scripts/test.shader": script, **LONG_IMAGES}
    return pk3(folder / "test.pk3", content | (files or {}))


def with_image(folder, name):
    return packed(folder, {"textures/test/a": None}, {f"textures/test/a.{name[-3:]}": IMAGES[name][0]})


def rules_in(path):
    found = ogretool.validate(path, select="level", ignore=["level/ogre-plugin-fails"]).findings
    return {each.rule.removeprefix("level/") for each in found if each.severity != "note"}


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        pytest.param(body, rules, id=name)
        for cases, rules in ((DROPPED | STAGELESS, {"bad-shader"}), (TAKEN, set()), (FATAL, {"fatal-shader"}))
        for name, body in cases.items()
    ],
)
def test_shaders(tmp_path, body, rules):
    assert rules_in(packed(tmp_path, {"textures/test/a": body})) == rules


@pytest.mark.parametrize("name", IMAGES)
def test_images(tmp_path, name):
    assert rules_in(with_image(tmp_path, name)) == {IMAGES[name][1]} - {None}


def test_the_engine_goes_on_from_a_bad_jpeg_to_another_suffix(tmp_path):
    files = {"textures/test/a.jpg": IMAGES["cmyk.jpg"][0], "textures/test/a.png": image(kind="PNG")}
    assert not rules_in(packed(tmp_path, {"textures/test/a": None}, files))


def test_a_script_by_itself_gives_the_line_and_spares_shaders_without_stages(tmp_path):
    script = f"clip\n{{\n}}\na\n\n{{\n{DROPPED['surplus-blend']}\n}}\n{'n' * 64}\n{{\n{FATAL['five-tcmods']}\n}}"
    game(tmp_path, b"", {"scripts/a.shader": script})
    found = ogretool.validate(tmp_path / "scripts" / "a.shader").findings
    assert [(each.rule, each.line) for each in found] == [
        ("level/bad-shader", 9), ("level/long-name", 12), ("level/fatal-shader", 20),
    ]  # fmt: skip
    assert "'gl_one' is left over after 'blendfunc'" in found[0].message


def dropped_by_engine(report):
    gives_up = r"unknown (general shader )?parameter|missing parameter for|could not find|too many stages|parenthesis"
    messages = [each["message"] for each in report["warnings"] if re.search(gives_up, each["message"])]
    return {name for message in messages for name in re.findall(r"textures/case/([\w-]+)", message)}


def test_ioquake3_drops_the_same_shaders(tmp_path, probe):
    shaders = {f"textures/case/{name}": body for name, body in (DROPPED | TAKEN).items()}
    report = probe("q3-shot", packed(tmp_path, shaders), "--spawn", 0, "-o", tmp_path / "shot.png")
    assert report["loaded"]
    assert dropped_by_engine(report) == set(DROPPED)


def test_ioquake3_stops_at_a_tga_with_a_palette(tmp_path, probe):
    report = probe("q3-shot", with_image(tmp_path, "palette.tga"), "-o", tmp_path / "shot.png")
    assert "LoadTGA" in report["errors"][0]["message"]
