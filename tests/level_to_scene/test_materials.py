import pytest

from ogretool.formats.images import image_info, read_image
from ogretool.model.level.records import Surface
from ogretool.model.material import ADD, ALPHA_BLEND, OPAQUE
from ogretool.model.scene import SkyBox, SkyDome
from tests.level_to_scene.game import CRATE, convert, crate, crate_material, mesh_on, picture
from tests.levels.building import WALL, room


def stage(*lines, image=f"{CRATE}.tga"):
    return "\n".join(["{", f"map {image}", *lines, "}\n"])


def test_a_lightmap_and_its_texture_are_one_pass_and_a_glow_another(tmp_path):
    body = stage(image="$lightmap") + stage("blendFunc filter") + stage("blendFunc add", image=WALL)
    material, messages = crate_material(tmp_path, body)
    lit, glow = material.passes
    assert [(unit.images, unit.uv_set) for unit in lit.units] == [(["test_crate.tga"], 0), (["test_lightmap.png"], 1)]
    assert (lit.blend, lit.depth_write, glow.blend, glow.depth_write) == (OPAQUE, True, ADD, False)
    assert messages == ""


def test_a_grate_is_cut_out_by_its_texture_and_seen_from_both_sides(tmp_path):
    light = stage("blendFunc filter", "depthFunc equal", image="$lightmap")
    (only,) = crate_material(tmp_path, "cull none\n" + stage("alphaFunc GE128") + light)[0].passes
    assert (only.alpha_test, only.cull, len(only.units)) == (("greater_equal", 128), "none", 2)


def test_a_decal_is_biased_and_keeps_its_tint_and_alpha(tmp_path):
    body = "polygonOffset\n" + stage("blendFunc blend", "rgbGen const ( 1 0.5 0 )", "alphaGen const 0.25")
    (decal,) = crate_material(tmp_path, body)[0].passes
    assert (decal.blend, decal.depth_bias > 0) == (ALPHA_BLEND, True)
    assert (decal.units[0].colour.manual, decal.units[0].alpha.manual) == ((1, 0.5, 0), (0.25,))


def test_a_scale_after_a_scroll_speeds_it_up_and_is_taken_about_the_corner(tmp_path):
    body = stage("tcMod scroll 0.5 0", "tcMod scale 4 2", "tcMod rotate 90")
    (unit,) = crate_material(tmp_path, body)[0].passes[0].units
    assert (unit.scale, unit.scroll) == ((0.25, 0.5), (1.5, 0.5))
    assert (unit.scroll_speed, unit.turns_per_second) == ((-2, 0), 0.25)


def test_frames_reflections_and_stretching(tmp_path):
    body = f"{{\nanimMap 4 {CRATE} {WALL}\n}}\n" + stage(
        "tcGen environment", "tcMod stretch sin 1 0.25 0 2", "blendFunc add"
    )
    frames, shine = (each.units[0] for each in crate_material(tmp_path, body)[0].passes)
    assert (frames.images, frames.duration) == (["test_crate.tga", "test_wall.tga"], 0.5)
    assert shine.environment_map == "spherical"
    assert [(wave.target, wave.base, wave.amplitude) for wave in shine.waves] == [
        ("scale_x", 0.75, 0.5),
        ("scale_y", 0.75, 0.5),
    ]


def test_projected_uvs_get_a_set_of_their_own(tmp_path):
    _, bundle = convert(tmp_path, room(crate()), f"{CRATE}\n{{\n{stage('tcGen vector ( 0.5 0 0 ) ( 0 0 2 )')}}}")
    box = mesh_on(bundle, "worldspawn").submeshes[1]
    assert bundle.material(box.material).passes[0].units[0].uv_set == 2
    assert (box.vertices.uvs[2] == box.vertices.positions[:, :2] * (0.5, 2)).all()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (stage("rgbGen wave sin 0.5 0.5 0 1"), "held at its mean"),
        (stage("tcMod turb 0 0.1 0 1"), "tcMod turb"),
        (stage("tcMod transform 0 1 -1 0 0 0"), "tcMod transform"),
        (stage("blendFunc blend", "alphaGen lightingSpecular"), "follows the viewer"),
        ("deformVertexes autosprite\n" + stage(), "sprite"),
        ("portal\n" + stage(), "portal"),
        ("{\nvideoMap intro.roq\n}", "videoMap"),
        ("shiny\n" + stage(), "unknown keyword 'shiny'"),
    ],
)
def test_what_ogre_cannot_express_is_said(tmp_path, body, said):
    material, messages = crate_material(tmp_path, body)
    assert material.passes[0].units[0].images
    assert said in messages


def sky_scene(tmp_path, body, files=None):
    return convert(tmp_path, room(crate(surface_flags=Surface.SKY)), f"{CRATE}\n{{\n{body}\n}}", files)


def test_sky_faces_become_a_box_with_quakes_sides_in_ogres_places(tmp_path):
    sides = ("rt", "bk", "lf", "ft", "up", "dn")
    files = {f"env/night_{side}.tga": picture((number, 0, 0)) for number, side in enumerate(sides)}
    _, bundle = sky_scene(tmp_path, "skyParms env/night - -", files)
    assert isinstance(bundle.root.skies[0], SkyBox)
    assert len(mesh_on(bundle, "worldspawn").submeshes) == 1
    assert bundle.file("test_sky_fr.tga") == files["env/night_rt.tga"]
    assert bundle.file("test_sky_rt.tga") == files["env/night_ft.tga"]


def test_sky_sides_that_differ_are_made_alike(tmp_path):
    result, bundle = sky_scene(tmp_path, "skyParms env/night - -", {"env/night_rt.tga": picture(size=32)})
    assert len({image_info(bundle.file(f"test_sky_{side}.png")) for side in ("fr", "dn")}) == 1
    assert sum(finding.rule == "convert/missing-image" for finding in result.findings) == 5


def test_clouds_become_a_dome_that_moves(tmp_path):
    result, bundle = sky_scene(tmp_path, "skyParms full 512 -\n" + stage("tcMod scroll 0.1 0"))
    (dome,) = bundle.root.skies
    assert isinstance(dome, SkyDome)
    assert bundle.material(dome.material).passes[0].units[0].scroll_speed[0] == pytest.approx(-0.1)
    assert not result.findings


def test_clouds_before_a_box_are_painted_onto_all_but_its_bottom(tmp_path):
    files = {f"env/night_{side}.tga": picture((0, 0, 100)) for side in ("rt", "bk", "lf", "ft", "up", "dn")}
    result, bundle = sky_scene(tmp_path, "skyParms env/night 512 -\n" + stage("blendFunc add"), files)
    top, bottom = (read_image(bundle.file(f"test_sky_{side}.png"))[9, 9, :3].tolist() for side in ("up", "dn"))
    assert (top, bottom) == ([10, 200, 110], [0, 0, 100])
    assert "test_crate.tga" not in [path.name for path in result.files]


@pytest.mark.parametrize(
    ("line", "blend", "alpha_test", "images"),
    [
        ("implicitMap -", OPAQUE, None, ["test_crate.tga", "test_lightmap.png"]),
        (f"implicitMask {WALL}.tga", OPAQUE, ("greater_equal", 128), ["test_wall.tga", "test_lightmap.png"]),
        ("implicitBlend -", ALPHA_BLEND, None, ["test_crate.tga"]),
        (
            "{\nlightmap $lightmap\n}\n" + stage("blendFunc filter"),
            OPAQUE,
            None,
            ["test_crate.tga", "test_lightmap.png"],
        ),
    ],
)
def test_wolfensteins_shaders_are_drawn(tmp_path, line, blend, alpha_test, images):
    material, messages = crate_material(tmp_path, line)
    (only,) = material.passes
    assert (only.blend, only.alpha_test, [unit.images[0] for unit in only.units]) == (blend, alpha_test, images)
    assert "Quake 3 would draw its default shader" in messages


def test_faces_that_a_shader_without_images_hides_are_reported(tmp_path):
    material, messages = crate_material(tmp_path, "surfaceparm metalsteps")
    assert (material, f"names no image: 1 shader ({CRATE})" in messages) == (None, True)


def test_a_broken_script_is_reported_only_to_the_levels_that_need_it(tmp_path):
    files = {"scripts/other.shader": b"textures/other/thing {"}
    result, _ = convert(tmp_path, room(crate()), f"\n{CRATE}\n{{\n{stage()}", files)
    (finding,) = result.findings
    assert (finding.rule, finding.path[-11:], finding.line) == ("convert/unread-file", "test.shader", 2)


def test_light_styles_keep_their_places_although_the_pages_share_an_atlas(tmp_path):
    level = room(crate())
    level.faces["lightmap"] = level.faces["shader"] % 2
    stages = (
        stage(image="$lightmap"),
        stage("blendFunc add", "tcMod transform 1 0 0 1 0.5 0.25", image="$lightmap"),
        stage("blendFunc add", "tcGen lightmap", image=WALL),
    )
    _, bundle = convert(tmp_path, level, f"{CRATE}\n{{\n{''.join(stages)}}}")
    _, shifted, external = (each.units[0] for each in bundle.material(f"test/{CRATE}").passes)
    assert shifted.scroll == (0.25, 0.25)
    (submesh,) = (each for each in mesh_on(bundle, "worldspawn").submeshes if each.material.endswith(CRATE))
    original = level.vertices["lightmap_uv"][level.faces["first_vertex"][-1]]
    assert external.uv_set == 2
    assert original.tolist() in submesh.vertices.uvs[2].tolist()
