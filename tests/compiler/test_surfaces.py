import math

import numpy as np
import pytest

from ogretool.compiler.faces import surfaces
from ogretool.core.errors import AssetError
from ogretool.formats.images import read_image
from ogretool.formats.quake_shader import parse_shader, split_script
from ogretool.geometry.arrays import area_normals, unit_vectors
from ogretool.model.level.records import NO_LIGHTMAP, VERTEX_LIT, FaceType, Surface
from ogretool.model.material import ADD, ALPHA_BLEND, MODULATE, OPAQUE, Material, Pass, TextureUnit
from ogretool.model.material.quake_shader import LIGHTMAP
from ogretool.model.scene import Camera, SkyBox
from tests.compiler.building import ball, box, compiled, floor, image_bytes, lamp, marker, room, start, terrain, thing
from tests.compiler.judges import drawn_faces
from tests.compiler.outdoors import ground

PIXELS = np.full((4, 4, 4), (200, 100, 50, 128))
FILES = {"a.png": image_bytes(PIXELS), "a.jpg": image_bytes(PIXELS[..., :3], "JPEG"), "bad.png": b"\x89PNG no"}
FILES["wide.png"] = image_bytes(np.zeros((2, 5000, 3)))
UVS = floor()[..., :2] / 512


def shaders_of(bundle):
    definitions = split_script(bundle.generated.files["scripts/asset.shader"], "asset.shader")
    return {definition.name: parse_shader(definition) for definition in definitions}


def floor_with(first_pass, name="m", **arrays):
    """The bundle, the floor's shader and its image."""
    node = thing(floor(), material=name, uvs=[UVS], **arrays)
    bundle = compiled(node, start(), materials=[Material(name, [first_pass])], files=FILES)
    shader = shaders_of(bundle)[bundle.root.shader_names[bundle.root.faces["shader"][0]]]
    assert shader.fault is None
    return bundle, shader, read_image(bundle.generated.files[shader.images[0]])


@pytest.mark.parametrize("lamps", [[], [lamp((0, 0, 500))]])
def test_faces_keep_the_surface_and_obey_both_engines(lamps):
    shapes = terrain(20), ball((0, 0, 300), 50), (floor(2000, -200), None)
    level = compiled(*(thing(*shape) for shape in shapes), *lamps, start((0, 0, 200))).root
    faces = level.faces[drawn_faces(level)]
    assert (faces["type"] == FaceType.POLYGON).all()
    assert faces["vertex_count"].max() <= 64
    assert (faces["lightmap"] % 2).any()
    assert level.faces["index_count"].sum() == len(level.indices)
    triangles, owners = level.face_triangles(drawn_faces(level))
    corners = level.vertices["position"][triangles].astype(float)
    given = area_normals(np.concatenate([shape[0] for shape in shapes]))
    assert -area_normals(corners).sum(axis=0) == pytest.approx(given.sum(axis=0), abs=5)
    normals = level.faces["vectors"][owners, 2]
    flat = normals.any(axis=1)
    assert np.allclose(normals[flat], -unit_vectors(area_normals(corners[flat])), atol=0.02)
    assert np.abs(((corners[:, 0] - level.faces["origin"][owners]) * normals).sum(axis=1)).max() < 0.11


def test_very_many_facets_share_faces():
    corners = terrain(100, 16)[0]
    level = compiled(thing(corners, solid=False), start((0, 0, 300))).root
    assert len(level.faces) < len(corners) / 4


def test_the_image_takes_the_diffuse_colour_under_a_lightmap():
    _, shader, image = floor_with(Pass([TextureUnit(["a.png"])], diffuse=(0.5, 1, 1, 1)))
    assert [(stage.images, stage.blend) for stage in shader.stages] == [
        (["textures/asset/m.tga"], OPAQUE),
        ([LIGHTMAP], MODULATE),
    ]
    assert image[0, 0].tolist() == [100, 100, 50, 255]


def test_an_image_too_wide_for_the_engine_is_reduced():
    bundle, _, image = floor_with(Pass([TextureUnit(["wide.png"])]))
    assert image.shape[:2] == (2, 2048)
    assert "2048 x 2" in bundle.report.findings[0].message


def test_a_jpeg_is_copied_and_other_generated_files_are_not():
    bundle, _, _ = floor_with(Pass([TextureUnit(["a.jpg"])]))
    assert bundle.generated.files["textures/asset/m.jpg"] == FILES["a.jpg"]
    assert all(name.startswith(("textures/asset/", "scripts/")) for name in bundle.generated.files)
    assert not bundle.generated.materials


@pytest.mark.parametrize("blend", [ALPHA_BLEND, ADD, MODULATE])
def test_blended_surfaces_are_lit_by_vertex(blend):
    bundle, shader, image = floor_with(Pass([TextureUnit(["a.png"])], blend=blend, cull="none"))
    assert [(stage.blend, stage.colour.kind) for stage in shader.stages] == [(blend, "exactvertex")]
    assert (shader.cull, image[0, 0, 3], bundle.root.vertices["colour"][0, 0]) == ("none", 128, 51)
    assert bundle.root.faces["lightmap"][0] == VERTEX_LIT


@pytest.mark.parametrize(("threshold", "shows"), [(100, True), (150, False)])
def test_an_alpha_test_moves_to_the_engines_threshold(threshold, shows):
    _, shader, image = floor_with(Pass([TextureUnit(["a.png"])], alpha_test=("greater", threshold)))
    assert (shader.stages[0].alpha_test, shader.stages[1].depth_equal) == ("ge128", True)
    assert (image[0, 0, 3] >= 128) == shows


def test_an_unlit_material_shows_its_vertex_colours():
    bundle, shader, _ = floor_with(Pass(lighting=False), colours=np.tile((1, 0.5, 0, 1), (6, 1)))
    assert (len(shader.stages), bundle.root.faces["lightmap"][0]) == (1, NO_LIGHTMAP)
    assert bundle.root.vertices["colour"][0].tolist() == [64, 32, 0, 255]


def test_texture_scale_goes_into_the_uvs_and_motion_into_the_shader():
    unit = TextureUnit(["a.png"], scale=(0.5, 0.5), scroll_speed=(0.25, 0), address_mode="clamp")
    bundle, shader, _ = floor_with(Pass([unit]))
    assert bundle.root.vertices["uv"][0].tolist() == [-2.5, -2.5]
    assert (shader.stages[0].clamp, shader.stages[0].uv_changes[0].numbers) == (True, (-0.25, 0))


@pytest.mark.parametrize(
    ("units", "words"),
    [
        ([TextureUnit(["gone.png"])], "'gone.png' was not found"),
        ([TextureUnit(["bad.png"])], "'bad.png' is damaged"),
        ([TextureUnit(["a.png"]), TextureUnit(["a.jpg"])], "only the main image of 1 material"),
        ([TextureUnit(["a.png", "a.jpg"], 1.0)], "only the first frame of 1 material"),
    ],
)
def test_what_a_material_loses_is_said(units, words):
    assert any(words in finding.message for finding in floor_with(Pass(units))[0].report.findings)


@pytest.mark.parametrize("name", ["../../x y{", "a" * 200, "кирпич\udcff", "nul", "sky"])
def test_any_material_name_gives_a_safe_short_one(name):
    bundle, shader, _ = floor_with(Pass(), name)
    assert all(len(path) <= 63 and path.isascii() and ".." not in path for path in bundle.generated.files)
    assert shader.sky is None


def test_without_material_or_light_a_grid_shows_the_shapes():
    bundle = compiled(thing(floor(), material="nowhere"), start())
    assert np.ptp(read_image(bundle.generated.files["textures/asset/grid.tga"])[..., 0]) > 20
    assert np.ptp(bundle.root.vertices["uv"][:4], axis=0).tolist() == [16, 16]
    assert [finding.rule for finding in bundle.report.findings] == ["convert/missing-material"]


def test_only_an_open_scene_gets_a_sky_and_every_leaf_lists_it():
    closed = compiled(thing(room((-200, -200, 0), (200, 200, 200))), start()).root
    assert len(drawn_faces(closed)) == len(closed.faces) == 6
    level = compiled(thing(room((-200, -200, 0), (200, 200, 200))[:-1]), start()).root
    sky = set(np.flatnonzero(level.shaders["surface_flags"][level.faces["shader"]] & Surface.SKY))
    assert len(sky) == 6
    for leaf in level.leaves[level.leaves["cluster"] >= 0]:
        assert sky <= set(level.leaf_faces[leaf["first_face"] :][: leaf["face_count"]])


@pytest.mark.parametrize(("lamps", "blue"), [([], 204), ([lamp((0, 0, 99))], 0)])
def test_a_black_background_is_night_only_in_a_scene_with_lights(lamps, blue):
    bundle = compiled(thing(floor()), start(), *lamps, environment={"background": (0, 0, 0, 1)})
    assert read_image(bundle.generated.files["textures/asset/sky.tga"])[0, 0, 2] == blue


def test_a_sky_box_keeps_its_images():
    files = {
        f"s_{side}.png": image_bytes(np.full((2, 2, 3), 10 * n)) for n, side in enumerate(("fr", "bk", "lf", "rt"))
    }
    sky = Material("s", [Pass([TextureUnit(["s.png"], cubic=True)])])
    bundle = compiled(thing(floor()), start(), materials=[sky], files=files, environment={"skies": [SkyBox("s")]})
    shades = [read_image(bundle.generated.files[f"textures/asset/sky_{side}.tga"])[0, 0, 0] for side in ("bk", "rt")]
    assert shades == [0, 30]


def test_what_a_level_cannot_hold_is_counted():
    node = marker((0, 0, 0))
    node.objects += [Camera(), Camera()]
    broken = np.array([[(0, 0, 0), (1, 1, 1), (2, 2, 2)], [(0, 0, 0), (1, 0, 0), (0, math.nan, 0)]])
    messages = " ".join(each.message for each in compiled(thing(floor()), thing(broken), node, start()).report.findings)
    assert all(words in messages for words in ("2 cameras", "1 triangle without area", "1 triangle whose corners"))


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([], "no triangles"),
        ([lamp(), start()], "no triangles"),
        ([thing(np.zeros((3, 3, 3)))], "3 triangles, degenerate"),
    ],
)
def test_nothing_to_build_from_is_an_error(nodes, cause):
    with pytest.raises(AssetError, match=cause):
        compiled(*nodes)


def test_dense_flat_shading_shares_vertices_but_keeps_sharp_edges(monkeypatch):
    nodes = thing(ground(16)), thing(box((0, 0, 300), (9, 9, 309))), start((0, 0, 200))
    flat = compiled(*nodes)
    monkeypatch.setattr(surfaces, "_MANY_VERTICES", 1000)
    smoothed = compiled(*nodes)
    assert len(smoothed.root.indices) == len(flat.root.indices)
    assert len(smoothed.root.vertices) < len(flat.root.vertices) / 3
    of_the_box = smoothed.root.vertices[abs(smoothed.root.vertices["position"][:, 2] - 305) < 6]
    assert np.abs(of_the_box["normal"]).max(axis=1).tolist() == [1] * 24
    assert {each.rule for each in smoothed.report.findings} - {each.rule for each in flat.report.findings} == {
        "convert/smoothed"
    }
