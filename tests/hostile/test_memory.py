"""What would not fit in memory is refused before any is taken."""

import re

import numpy as np
import pytest

import ogretool
from ogretool.shading import textures
from ogretool.shading.textures import Texture

SMALL = "memory=251M"  # a megabyte more than the libraries take


def plane_scene(folder, segments, material="BaseWhite"):
    size = f'width="4000" height="4000" xSegments="{segments}" ySegments="{segments}"'
    looks = f'material="{material}" hasNormals="true" numTexCoordSets="1" uTile="1" vTile="1"'
    plane = f'<plane name="p" {size} {looks}><normal x="0" y="1" z="0"/><upVector x="0" y="0" z="1"/></plane>'
    lamp = '<node name="l"><position x="0" y="100" z="0"/><light name="l" type="point"/></node>'
    path = folder / "plane.scene"
    path.write_text(f'<scene formatVersion="1.1"><nodes><node name="p">{plane}</node>{lamp}</nodes></scene>')
    return path


@pytest.mark.parametrize("output", ["a.png", "a.bsp", "a.stl", "a.mesh", "a.glb"])
def test_geometry_is_weighed_first(cli, tmp_path, output):
    verb = "render" if output == "a.png" else "convert"
    result = cli(verb, plane_scene(tmp_path, 100), tmp_path / output, "--max", SMALL)
    assert (result.exit_code, (tmp_path / output).exists()) == (1, False)
    assert re.search(r"20,000 triangles would take about .* --max memory=1G", result.stderr)


def test_files_and_scenes_are_weighed_too(cli, tmp_path):
    ogretool.convert(plane_scene(tmp_path, 40), tmp_path / "a.stl")
    assert "bytes of this format" in cli("inspect", tmp_path / "a.stl", "--max", SMALL).stderr
    (tmp_path / "a.scene").write_text(f'<scene formatVersion="1.1"><nodes>{"<node/>" * 1000}</nodes></scene>')
    for words in (("convert", tmp_path / "a.scene", tmp_path / "a.glb"), ("diff", *[tmp_path / "a.scene"] * 2)):
        assert "nodes and objects would take" in cli(*words, "--max", SMALL).stderr


def test_a_raised_limit_brings_its_memory(cli, tmp_path):
    words = ["convert", plane_scene(tmp_path, 100), tmp_path / "a.mesh", "--max", SMALL]
    assert [cli(*words, *more).exit_code for more in ([], ["--max", "triangles=20M"])] == [1, 0]


@pytest.mark.parametrize("address_mode", ["wrap", "clamp"])
def test_a_texture_that_passes_through_the_disk_in_bands_is_the_same(monkeypatch, address_mode):
    random = np.random.default_rng(0)
    pixels, uvs = random.integers(0, 256, (37, 21, 4), np.uint8), random.uniform(-1, 2, (2, 500)).astype(np.float32)
    steps = random.uniform(0, 1, 500).astype(np.float32) ** 3
    whole = Texture([pixels], address_mode, mipmaps=True).sample(uvs, steps)
    monkeypatch.setattr(textures, "_BYTES_HELD_TWICE", 100)
    monkeypatch.setattr(textures, "_BAND_ROWS", 4)
    assert np.array_equal(Texture(np.array_split(pixels, 5), address_mode, mipmaps=True).sample(uvs, steps), whole)


@pytest.mark.parametrize("operation", ["--weld", "--tangents", "--normals=30", "--lod=50", "--edge-lists"])
def test_an_operation_is_weighed_by_its_own_cost(cli, tmp_path, operation):
    mesh = ogretool.convert(plane_scene(tmp_path, 47), tmp_path / "a.mesh").output
    words = ["convert", mesh, tmp_path / "b.mesh", "--max", SMALL]
    assert [cli(*words, *more).exit_code for more in ([], [operation])] == [0, 1]
