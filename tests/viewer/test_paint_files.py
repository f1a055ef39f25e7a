"""What saving does to an image file and to a material script, with no browser."""

import contextlib
import io
import random
import struct

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from ogretool.core.errors import JobError, OgretoolError
from ogretool.formats.images import read_image
from ogretool.formats.material_script.texturing import with_texture
from ogretool.formats.repainting import encoding_of, new_image, repainted
from tests.hostile.damage import damaged
from tests.viewer.studio import RED, noise, script


def file_of(kind, mode, size=(24, 20), **settings):
    output = io.BytesIO()
    Image.fromarray(noise(*size)).convert(mode).save(output, kind, **settings)
    return output.getvalue()


def with_mipmap(mode, **settings):
    """A DDS of 16 by 16 with a second level, and that level as a file of its own."""
    first, second = (file_of("DDS", mode, (side, side), **settings) for side in (16, 8))
    return first[:28] + struct.pack("<I", 2) + first[32:] + second[128:], second


def painted(data, colour=RED):
    pixels = read_image(data).copy()
    pixels[4:8, 8:12] = (*colour, 7)
    return pixels


LOSSLESS = [
    ("PNG", "RGB", {}),
    ("PNG", "RGBA", {}),
    ("PNG", "LA", {}),
    ("PNG", "P", {"transparency": 3}),
    ("TGA", "RGB", {"rle": True}),
    ("TGA", "RGBA", {"orientation": 1}),
    ("BMP", "RGB", {}),
    ("WEBP", "RGBA", {"lossless": True, "exact": True}),
    ("DDS", "RGB", {}),
    ("DDS", "RGBA", {}),
    ("DDS", "L", {}),
]


@pytest.mark.parametrize(("kind", "mode", "settings"), LOSSLESS)
def test_a_lossless_file_keeps_its_type_its_alpha_and_every_other_texel(kind, mode, settings):
    data = file_of(kind, mode, **settings)
    colour = (9, 9, 9) if encoding_of(data).is_grey else RED
    expected = read_image(data).copy()
    expected[4:8, 8:12, :3] = colour
    saved = repainted(data, painted(data, colour))
    assert np.array_equal(read_image(saved), expected)
    with Image.open(io.BytesIO(saved)) as image, Image.open(io.BytesIO(data)) as original:
        assert (image.format, image.mode) == (kind, "RGBA" if mode == "P" else mode)
        assert image.info.get("compression") == original.info.get("compression")
    assert (encoding_of(data).remark is None) == (mode != "P")
    assert repainted(data, read_image(data)) == data


def test_a_png_keeps_its_licence_and_its_gamma():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Copyright", "CC BY")
    notes.add(b"gAMA", struct.pack(">I", 100_000))
    data = file_of("PNG", "RGB", pnginfo=notes)
    assert Image.open(io.BytesIO(repainted(data, painted(data)))).info == {"Copyright": "CC BY", "gamma": 1}


@pytest.mark.parametrize(("mode", "compression"), [("RGB", "DXT1"), ("RGBA", "DXT3"), ("RGBA", "DXT5"), ("RGBA", None)])
def test_a_dds_changes_only_where_it_is_painted_in_each_mipmap(mode, compression):
    data, second = with_mipmap(mode, pixel_format=compression)
    saved = repainted(data, painted(data))
    assert len(saved) == len(data) and saved[:128] == data[:128]
    assert ("encoded anew" in (encoding_of(data).remark or "")) == bool(compression)
    before, after = read_image(data), read_image(saved)
    assert np.array_equal(after[..., 3], before[..., 3]) and (after[4:8, 8:12, :3] == RED).all()
    assert (after != before).any(axis=2).sum() == 16
    before, after = read_image(second), read_image(second[:128] + saved[128 - len(second) :])
    red, green, _, _ = after[2:4, 4:6].mean(axis=(0, 1))
    assert red > 200 and green < 50
    assert np.array_equal(after[4:], before[4:]) and np.array_equal(after[:, :4], before[:, :4])


@pytest.mark.parametrize("colour", [(0, 0, 255), (140, 255, 0), (0, 0, 0)])
def test_a_thin_stroke_keeps_its_hue_in_a_dxt1_block_and_a_cut_out_stays(colour):
    wood = np.dstack([(140, 90, 40) + noise(6, 10, 3) // 16, np.full((6, 10), 255)]).astype(np.uint8)
    wood[:2, :3, 3] = 0
    output = io.BytesIO()
    Image.fromarray(wood).save(output, "DDS", pixel_format="DXT1")
    pixels = read_image(output.getvalue()).copy()
    pixels[:, [3, 9], :3] = colour
    after = read_image(repainted(output.getvalue(), pixels)).astype(int)
    assert np.array_equal(after[..., 3], wood[..., 3])
    assert abs(after - pixels)[:, [3, 9]].max() <= 4 and abs(after - pixels)[wood[..., 3] > 0].max() <= 20


def test_what_cannot_be_saved_in_its_place_says_why():
    deep = io.BytesIO()
    Image.fromarray(np.zeros((4, 4), np.uint16)).save(deep, "PNG")
    frames = file_of("PNG", "RGB", save_all=True, append_images=[Image.new("RGB", (20, 24))])
    cube = bytearray(file_of("DDS", "RGBA"))
    struct.pack_into("<I", cube, 112, 0xFE00)
    for data, cause in [(deep.getvalue(), "16 bits"), (frames, "frames"), (file_of("GIF", "P"), "GIF"), (cube, "DDS")]:
        assert cause in encoding_of(bytes(data)).obstacle
    for name, cause in [("a.jpg", "alpha"), ("a.material", "must end in")]:
        with pytest.raises(JobError, match=cause):
            new_image(noise(), name)


@pytest.mark.parametrize(
    "data",
    [with_mipmap("RGBA", pixel_format="DXT5")[0], with_mipmap("RGB")[0], file_of("BMP", "P"), file_of("TGA", "RGBA")],
    ids=["dxt5", "dds", "bmp", "tga"],
)
def test_a_damaged_image_is_saved_at_its_size_or_refused_clearly(data):
    chance, saved = random.Random(1), 0
    for _ in range(150):
        variant = damaged(data[:140], chance) + data[140:]
        with contextlib.suppress(OgretoolError):
            if not encoding_of(variant).obstacle and (pixels := read_image(variant)).size < 1 << 20:
                assert read_image(repainted(variant, np.full_like(pixels, 77))).shape == pixels.shape
                saved += 1
    assert saved > 5


def textured(text, name="Skin", files=None):
    return with_texture(text.encode(), "a.material", name, "new one.png", (files or {}).get)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_texture_adds_four_lines_in_the_scripts_own_style(line_end):
    before = (script("First") + "// a } in a comment\n" + script()).replace("    ", "\t").replace("\n", line_end)
    unit = '\t\t\ttexture_unit\n\t\t\t{\n\t\t\t\ttexture "new one.png"\n\t\t\t}\n'.replace("\n", line_end)
    start, _, end = before.rpartition(f"off{line_end}")
    assert textured(before) == (f"{start}off{line_end}{unit}{end}".encode(), [])


@pytest.mark.parametrize(
    "before",
    [
        "material Skin {}",
        "material Skin { technique { pass { lighting off } } }",
        "material Base { technique main { pass one { lighting off } } }\nmaterial Skin : Base\n{\n}\n",
        'import * from "base.material"\nmaterial Skin : Base\n{\n}\n',
    ],
)
def test_blocks_that_are_missing_or_inherited_are_added(before):
    after, heirs = textured(before, files={"base.material": script("Base").encode()})
    remaining = iter(after.decode())
    assert all(letter in remaining for letter in before)
    assert after.count(b'texture "new one.png"') == 1 and not heirs


def test_a_material_that_inherits_the_new_texture_is_named():
    assert textured(script() + "material Heir : Skin\n{\n}\n" + script("Other")).heirs == ["Heir"]


@pytest.mark.parametrize(
    ("before", "cause"),
    [(script("Skin", "old.png"), "already"), (script("Other"), "does not define"), (script()[:-3], "mend this first")],
)
def test_a_script_that_cannot_take_a_texture_is_refused(before, cause):
    with pytest.raises(JobError, match=cause):
        textured(before)


def test_a_damaged_script_only_gains_text_or_is_refused_clearly():
    chance, edited = random.Random(1), 0
    data = (script("Base") + "material Skin : Base\n{\n technique\n {\n }\n}\n").encode()
    for variant in (damaged(data, chance) for _ in range(300)):
        with contextlib.suppress(OgretoolError):
            remaining = iter(with_texture(variant, "a.material", "Skin", "a.png", {}.get).script)
            assert all(byte in remaining for byte in variant)
            edited += 1
    assert edited > 20
